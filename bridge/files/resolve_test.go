//go:build unix

package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/fault"
)

func TestResolve(t *testing.T) {
	base := plant(t, t.TempDir(), tree{
		"root/a/b/file": "", "root/deep": "-> a/b", "root/chain": "-> deep/../b/file", "root/dangling": "-> a/new",
		"root/out": "-> ../outside", "root/dangling-out": "-> ../outside/new", "root/loop": "-> loop", "root/~/x": "",
		"outside/secret": "", "outside/loop": "-> loop", "alias": "-> root", "root-sibling/x": "", "second/x": "",
	})
	f := openFixture(t, base+"/root", base+"/second")
	check(t, os.Symlink(f.abs("a"), f.abs("absolute")))
	t.Setenv("HOME", base)
	for _, c := range []struct{ name, followed, itself string }{
		{"", ".", "."},
		{"a//b/./file", "a/b/file", "a/b/file"},
		{"a/missing/deeper", "a/missing/deeper", "a/missing/deeper"},
		{"deep", "a/b", "deep"},
		{"deep/", "a/b", "deep"},
		{"deep/.", "a/b", "deep"},
		{"deep/..", "a", "a"},
		{"deep/../new", "a/new", "a/new"},
		{"missing/../deep/file", "a/b/file", "a/b/file"},
		{"chain", "a/b/file", "chain"},
		{"dangling", "a/new", "dangling"},
		{"absolute/b", "a/b", "a/b"},
		{base + "/alias/a", "a", "a"},
		{"../root/a", "a", "a"},
		{"../second/x", base + "/second/x", base + "/second/x"},
		{"~/root/a", "a", "a"},
		{"./~/x", "./~/x", "./~/x"},
		{"~", CodeOutsideRoots, CodeOutsideRoots},
		{"..", CodeOutsideRoots, CodeOutsideRoots},
		{"../root-sibling/x", CodeOutsideRoots, CodeOutsideRoots},
		{"out", CodeOutsideRoots, "out"},
		{"out/..", CodeOutsideRoots, CodeOutsideRoots},
		{"out/secret", CodeOutsideRoots, CodeOutsideRoots},
		{"missing/../out/secret", CodeOutsideRoots, CodeOutsideRoots},
		{"dangling-out", CodeOutsideRoots, "dangling-out"},
		{"out/loop", CodeOutsideRoots, CodeOutsideRoots},
		{"loop", CodeLinkLoop, "loop"},
		{"a\x00", fault.CodeInvalidArguments, fault.CodeInvalidArguments},
		{strings.Repeat("a/", maxPath), fault.CodeInvalidArguments, fault.CodeInvalidArguments},
	} {
		for followLast, want := range map[bool]string{true: c.followed, false: c.itself} {
			p, err := f.resolve(c.name, followLast)
			if err != nil {
				wantCode(t, err, want)
			} else if p.String() != want || f.link(p.String()) != p {
				t.Errorf("resolve(%q, %v) = %s, want %s", c.name, followLast, p, want)
			}
		}
	}
}

func TestNestedRoots(t *testing.T) {
	outer := plant(t, t.TempDir(), tree{"a/inner/x": "x"})
	inner := filepath.Join(outer, "a/inner")
	for _, f := range []fixture{openFixture(t, outer, inner), openFixture(t, inner, outer)} {
		if p := f.path(inner + "/x"); !p.first {
			t.Errorf("%s is not in the first root", p)
		}
		for _, name := range []string{outer, outer + "/a", inner} {
			wantCode(t, f.remove(name, true), CodeProtected)
			wantCode(t, f.move(name, outer+"/b", true), CodeProtected)
		}
		wantCode(t, f.copy(outer+"/a", inner+"/copy", false), CodeSameFile)
		check(t, f.move(inner+"/x", outer+"/x", false))
		check(t, f.move(outer+"/x", inner+"/x", false))
	}
	wantTree(t, outer, tree{"a/inner/x": "x"})
}

// A renamed root stands for one whose name is spelled in another letter case.
func TestARootIsKnownByItsIdentity(t *testing.T) {
	base := plant(t, t.TempDir(), tree{"Project/x": ""})
	f := openFixture(t, base+"/Project")
	check(t, os.Rename(base+"/Project", base+"/PROJECT"))
	if p := f.path(base + "/PROJECT/x"); p.String() != "x" {
		t.Errorf("got %s", p)
	}
}

func TestALinkThatComesAfterResolvingLeadsNowhere(t *testing.T) {
	outside := plant(t, t.TempDir(), tree{"x": "secret"})
	f := newFixture(t, tree{".git/x": "git"})
	for _, target := range []string{outside, ".git"} {
		p := f.path("dir/x")
		check(t, os.Symlink(target, f.abs("dir")))
		wantCode(t, f.Append(t.Context(), p, []byte("!")), CodeChanged)
		if _, err := p.Open(); target == outside && err == nil {
			t.Error("a file outside was opened")
		}
		check(t, os.Remove(f.abs("dir")))
	}
	wantTree(t, outside, tree{"x": "secret"})
	wantTree(t, f.dir, tree{".git/x": "git"})
}

func TestOnlyRegularFilesAreUsed(t *testing.T) {
	content := tree{"dir/pipe": "|", "file": "x"}
	f := newFixture(t, content)
	for name, code := range map[string]string{"dir/pipe": CodeNotAFile, "dir": CodeNotAFile, "file/x": CodeNotAFolder, "dir/pipe/x": CodeNotAFolder, strings.Repeat("n", 300): CodeFailed} {
		_, err := f.path(name).Open()
		wantCode(t, err, code)
		wantCode(t, f.put(tree{name: "new"}), code)
		wantCode(t, f.add(name, "new"), code)
	}
	_, err := f.path("missing").Open()
	wantCode(t, err, CodeNotFound)
	_, err = f.path("dir/pipe").ReadDir()
	wantCode(t, err, CodeNotAFolder)
	wantCode(t, f.copy("dir", "new/copy", false), CodeNotAFile)
	wantCode(t, f.copy("dir/pipe", "file", true), CodeNotAFile)
	wantCode(t, f.copy("file", "dir/pipe", true), CodeNotAFile)
	for _, dirs := range [][]string{nil, {f.abs("dir/pipe")}, {f.dir, f.abs("missing")}} {
		if _, err := Open(dirs...); err == nil {
			t.Errorf("%q were opened", dirs)
		}
	}
	wantTree(t, f.dir, content)
}
