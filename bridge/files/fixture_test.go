//go:build unix

package files

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lotse-mcp/lotse/fault"
)

// tree maps a path to a file's content, to "-> target" for a link, or to "|" for a pipe.
// A path that ends in a slash is an empty folder.
type tree map[string]string

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plant(t testing.TB, dir string, content tree) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	check(t, err)
	for name, text := range content {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch target, isLink := strings.CutPrefix(text, "-> "); {
		case strings.HasSuffix(name, "/"):
			check(t, os.MkdirAll(path, 0o755))
		case isLink:
			check(t, os.Symlink(target, path))
		case text == "|":
			check(t, syscall.Mkfifo(path, 0o644))
		default:
			check(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	return dir
}

// wantTree compares all that is in a folder, so it also finds temporary files.
func wantTree(t *testing.T, dir string, want tree) {
	t.Helper()
	got := tree{}
	check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		name := path[len(dir)+1:]
		delete(got, filepath.Dir(name)+"/")
		switch d.Type() {
		case fs.ModeDir:
			got[name+"/"] = ""
		case fs.ModeNamedPipe:
			got[name] = "|"
		case fs.ModeSymlink:
			target, err := os.Readlink(path)
			got[name] = "-> " + target
			return err
		default:
			data, err := os.ReadFile(path)
			got[name] = string(data)
			return err
		}
		return nil
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds\n%.60q, want\n%.60q", got, want)
	}
}

// wantCode expects a fault that says that nothing was changed.
func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || f.Code != code || f.Applied != "" || f.Cause != nil || strings.Contains(f.Error(), ".lotse-") {
		t.Errorf("got %v, want %s", err, code)
	}
}

type fixture struct {
	*Roots
	t   *testing.T
	dir string
}

func newFixture(t *testing.T, content tree, more ...string) fixture {
	return openFixture(t, append([]string{plant(t, t.TempDir(), content)}, more...)...)
}

func openFixture(t *testing.T, dirs ...string) fixture {
	roots, err := Open(dirs...)
	check(t, err)
	t.Cleanup(func() { check(t, roots.Close()) })
	return fixture{roots, t, dirs[0]}
}

func (f fixture) abs(name string) string { return filepath.Join(f.dir, name) }

func (f fixture) stat(name string) fs.FileInfo {
	f.t.Helper()
	info, err := os.Lstat(f.abs(name))
	check(f.t, err)
	return info
}

func (f fixture) path(name string) Path {
	f.t.Helper()
	p, err := f.Resolve(name)
	check(f.t, err)
	return p
}

func (f fixture) link(name string) Path {
	f.t.Helper()
	p, err := f.ResolveLink(name)
	check(f.t, err)
	return p
}

const gone = "(gone)"

// put writes all files in one Rewrite.
func (f fixture) put(content tree) error { return f.putDuring(content, func() {}) }

func (f fixture) putDuring(content tree, meanwhile func()) error {
	names := slices.Sorted(maps.Keys(content))
	var paths []Path
	for _, name := range names {
		paths = append(paths, f.path(name))
	}
	return f.Rewrite(context.Background(), paths, func(c []Content) error {
		for i, name := range names {
			c[i].Data, c[i].Exists = []byte(content[name]), content[name] != gone
		}
		meanwhile()
		return nil
	})
}

func (f fixture) add(name, text string) error {
	return f.Append(f.t.Context(), f.path(name), []byte(text))
}

func (f fixture) move(from, to string, overwrite bool) error {
	return f.Move(f.t.Context(), f.link(from), f.link(to), overwrite)
}

func (f fixture) copy(from, to string, overwrite bool) error {
	_, err := f.Copy(f.t.Context(), f.path(from), f.path(to), CopyOptions{Overwrite: overwrite, Recursive: true})
	return err
}

func (f fixture) remove(name string, recursive bool) error {
	_, err := f.Remove(f.t.Context(), f.link(name), recursive)
	return err
}

func (f fixture) mkdir(name string) error {
	_, err := f.Mkdir(f.t.Context(), f.path(name))
	return err
}
