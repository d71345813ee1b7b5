package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/importer/merge"
	"github.com/lotse-mcp/lotse/internal/scaffold"
)

func TestRevisionSparesWhatWasEditedMeanwhile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"), []byte("old"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "b"), []byte("just edited"), 0o600))
	revision := scaffold.Revision{Edits: []merge.Edit{
		{Name: "a", Old: []byte("old"), New: []byte("new")}, {Name: "more/c", New: []byte("new")}, {Name: "b", Old: []byte("old")},
	}}
	if err := revision.Write(dir); err == nil || !strings.Contains(err.Error(), "changed during the update") {
		t.Fatalf("got %v", err)
	}
	entries, _ := os.ReadDir(dir)
	if a, _ := os.ReadFile(filepath.Join(dir, "a")); string(a) != "old" || len(entries) != 2 {
		t.Errorf("a holds %q, and the folder %v", a, entries)
	}
}

func TestRevisionIsTakenBackIfAStepFails(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"), []byte("old"), 0o600))
	// The first file's folder stands where the last one is to go.
	revision := scaffold.Revision{Edits: []merge.Edit{
		{Name: "more/c", New: []byte("new")}, {Name: "a", Old: []byte("old"), New: []byte("new")}, {Name: "more", New: []byte("new")},
	}}
	if err := revision.Write(dir); err == nil || !strings.Contains(err.Error(), "taken back") {
		t.Fatalf("got %v", err)
	}
	entries, _ := os.ReadDir(dir)
	if a, _ := os.ReadFile(filepath.Join(dir, "a")); string(a) != "old" || len(entries) != 1 {
		t.Errorf("a holds %q, and the folder %v", a, entries)
	}
}

func TestRevisionKeepsLinksAndPermissions(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "target")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	if err := os.Symlink(target, filepath.Join(dir, "a")); err != nil {
		t.Skip(err)
	}
	before, err := os.Stat(target)
	must(t, err)
	must(t, (&scaffold.Revision{Edits: []merge.Edit{{Name: "a", Old: []byte("old"), New: []byte("new")}}}).Write(dir))
	after, err := os.Stat(target)
	must(t, err)
	if data, _ := os.ReadFile(target); string(data) != "new" || after.Mode() != before.Mode() {
		t.Errorf("the target holds %q with mode %v", data, after.Mode())
	}
}
