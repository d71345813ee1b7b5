package lock_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lotse-mcp/lotse/check/lock"
)

// The committed file also shows that no folder or machine bears on a lock.
func TestTheFormatStaysAsItIs(t *testing.T) {
	want := strings.ReplaceAll(string(must(os.ReadFile("testdata/shop.lock"))(t)), "\r\n", "\n")
	if got := string(shop(t).Bytes()); got != want {
		t.Errorf("a lock that users have committed would no longer match; got\n%s", got)
	}
}

func TestALockAsEditorsSaveIt(t *testing.T) {
	current := shop(t)
	text := string(current.Bytes())
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, variant := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": crlf, "no last line end": strings.TrimSpace(text), "trailing space": strings.ReplaceAll(text, "\n", " \n"),
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf))(t),
	} {
		path := filepath.Join(t.TempDir(), lock.FileName)
		write(t, path, variant)
		report := must(lock.Update(path, current))(t)
		if report.Outcome != lock.Checked || string(must(os.ReadFile(path))(t)) != variant {
			t.Errorf("%s: %s", name, report.Text())
		}
	}
}

func TestUpdateReplacesOnlyWhatItMay(t *testing.T) {
	current := shop(t)
	text := string(current.Bytes())
	for _, c := range []struct {
		content, says string
		damaged       bool
	}{
		{"name: my manifest\n", "no lock", false},
		{"lotse-lock: 2\n{anything}", "needs a newer Lotse", false},
		{"lotse-lock: 1\nserver: other\n", "pins a command or URL", false},
		{"", "empty", true},
		{strings.Replace(text, "connector:", "<<<<<<< HEAD\nconnector:", 1), "line 3 belongs to a merge conflict", true},
		{text + "tool peek\n", "repeats a fact", true},
		{text + "tool x\n      verb: query\n", "wrongly indented", true},
		{text + "tool x: \"open\n", "badly quoted", true},
	} {
		path := filepath.Join(t.TempDir(), lock.FileName)
		write(t, path, c.content)
		if _, err := lock.Check(path, current); err == nil || !strings.Contains(err.Error(), c.says) || errors.Is(err, lock.ErrDamaged) != c.damaged {
			t.Errorf("want %q, got %v", c.says, err)
		}
		want := c.content
		if c.damaged {
			want = text
		}
		_, err := lock.Update(path, current)
		if got := string(must(os.ReadFile(path))(t)); got != want || (err == nil) != c.damaged || len(must(os.ReadDir(filepath.Dir(path)))(t)) != 1 {
			t.Errorf("%s: error %v, file %.40q", c.says, err, got)
		}
	}
}

func TestUpdateKeepsALink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(lock.Update(target, shop(t)))(t)
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	changed := shop(t, "Be brief.", "Be bold.")
	report := must(lock.Update(link, changed))(t)
	if report.Outcome != lock.Updated || len(report.Changes) != 1 || must(lock.Check(target, changed))(t).Changes != nil {
		t.Error(report.Text())
	}
}

func TestReports(t *testing.T) {
	changed := shop(t, "{mask: email}", "string", "List orders.", "'`x` <b>'", "No returns.", "```\\n# Free")
	report := &lock.Report{File: "lotse.lock", Outcome: lock.Checked, Changes: lock.Diff(shop(t), changed)}
	for _, c := range []struct{ got, want string }{
		{report.Text(), "risky     presenter order > field customer.email > mask: removed (email)  [widens exposure]\n            in list_orders\n"},
		{report.Text(), "\n\nChanges since lotse.lock: 3 risky, 1 cosmetic; 2 widen exposure.\n"},
		{report.Markdown(), "### Risky\n\n- **Widens exposure:** `presenter order > field customer.email > mask` removed: `email`, in `list_orders`\n"},
		{report.Markdown(), "  ```diff\n  - No returns.\n  + ```\n  + # Free\n  ```\n"},
		{report.Markdown(), "changed: `List orders.` → `` `x` <b> ``\n"},
		{report.JSON(), `"widens": true`},
		{(&lock.Report{}).JSON(), `"changes": []`},
	} {
		if !strings.Contains(c.got, c.want) {
			t.Errorf("want %q in\n%s", c.want, c.got)
		}
	}
	if !report.Fails(lock.Risky) || report.Fails(lock.Breaking) {
		t.Error("the report should fail from risky on")
	}
}
