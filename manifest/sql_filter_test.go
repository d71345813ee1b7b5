package manifest_test

import (
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/manifest"
)

func TestAFilterThatIsLeftOutMustNotEmptyTheList(t *testing.T) {
	where := func(condition string) string {
		return folder(t, "lotse.yaml", strings.Replace(notes, "update: [title]", "filter: [title]", 1)+`  list:
    verb: query
    description: List notes.
    profile: filter
    returns: note
    list: true
    sql: SELECT * FROM notes WHERE `+condition+" ORDER BY id\n")
	}
	for _, condition := range []string{"title = :title", "title like :title AND id > 0", "title >= :title"} {
		wantIn(t, mistakes(t, where(condition)), "lotse.yaml:29: tool list finds nothing when title is left out")
	}
	for _, condition := range []string{":title IS NULL OR title = :title", "title = coalesce(:title, title)", "NOT :given.title OR title = :title"} {
		if items := serve(t, where(condition), manifest.Options{}).OK("list", nil).Items(); len(items) != 2 {
			t.Errorf("%s: %v", condition, items)
		}
	}
}
