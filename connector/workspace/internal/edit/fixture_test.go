package edit_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/edit"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/read"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
)

type (
	args = lotsetest.Args
	// tree holds the content of files by their paths.
	tree = map[string]string
)

// folder is a temporary root with the tools on it.
type folder struct {
	*lotsetest.Server
	t   *testing.T
	dir string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T, content tree) folder {
	f := folder{t: t, dir: t.TempDir()}
	f.put(content)
	roots, err := files.Open(f.dir)
	must(t, err)
	t.Cleanup(func() { must(t, roots.Close()) })
	roots.Protect(files.GitFolders)
	app := lotse.New("workspace", "1")
	read.Declare(app, files.Fixed(roots))
	edit.Declare(app, files.Fixed(roots))
	f.Server = lotsetest.New(t, app)
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) put(content tree) {
	for name, data := range content {
		must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
		must(f.t, os.WriteFile(f.path(name), []byte(data), 0o644))
	}
}

func (f folder) content(name string) string {
	data, err := os.ReadFile(f.path(name))
	must(f.t, err)
	return string(data)
}

// holds checks all regular files of the folder.
func (f folder) holds(want tree) {
	f.t.Helper()
	got := tree{}
	must(f.t, fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			got[name] = f.content(name)
		}
		return err
	}))
	for name, data := range want {
		if held, exists := got[name]; !exists || held != data {
			f.t.Errorf("%s holds\n%.500q, not\n%.500q (exists: %t)", name, held, data, exists)
		}
		delete(got, name)
	}
	if len(got) > 0 {
		f.t.Errorf("the folder also holds %.500q", got)
	}
}

// refuses checks that a write fails, says that it was not applied, and mentions each of the words.
func (f folder) refuses(code, tool string, in args, words ...string) {
	f.t.Helper()
	got := f.Fails(code, tool, in)
	for _, word := range words {
		if !strings.Contains(got.Message+got.Details+got.Recovery, word) {
			f.t.Errorf("%q is not in %s", word, got.Text)
		}
	}
	if got.Applied != "no" {
		f.t.Error(got.Text)
	}
}

func TestTheToolsCostFewTokens(t *testing.T) {
	surface := newFolder(t, nil).Surface()
	if n := tokens.OfTools(t, surface); n > 1000 {
		t.Errorf("they take %d tokens", n)
	} else {
		t.Log(n, "tokens")
	}
}
