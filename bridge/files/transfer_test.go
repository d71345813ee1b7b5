//go:build unix

package files

import (
	"io/fs"
	"os"
	"testing"
)

func TestMoveAndCopyRefusals(t *testing.T) {
	content := tree{"a": "a", "b": "b", "link": "-> a", "dir/sub/x": "x", "alias": "-> dir", "empty/": "", "locked": "locked"}
	f := newFixture(t, content)
	check(t, os.Link(f.abs("a"), f.abs("A twin")))
	check(t, os.Chmod(f.abs("locked"), 0o444))
	content["A twin"] = "a"
	for _, transfer := range []func(string, string, bool) error{f.move, f.copy} {
		wantCode(t, transfer("a", "b", false), CodeExists)
		for _, c := range [][3]string{
			{"a", "a", CodeSameFile}, {"a", "A twin", CodeSameFile}, {"link", "a", CodeSameFile},
			{"dir", "dir", CodeSameFile}, {"dir", "dir/sub/new/y", CodeSameFile}, {"dir", "alias/y", CodeSameFile},
			{"a", "empty", CodeExists}, {"dir", "empty", CodeExists}, {"dir", "a", CodeExists}, {"dir/sub", ".", CodeExists},
			{"a", "locked", CodeReadOnly}, {"missing", "new/x", CodeNotFound}, {"a", "b/x", CodeNotAFolder},
		} {
			wantCode(t, transfer(c[0], c[1], true), c[2])
		}
	}
	wantCode(t, f.copy("a", "link", true), CodeSameFile)
	wantTree(t, f.dir, content)
}

func TestMove(t *testing.T) {
	second := plant(t, t.TempDir(), nil)
	f := newFixture(t, tree{"a": "a", "b": "b", "target": "t", "link": "-> target", "old link": "-> target", "dir/pipe": "|", "case": "c"}, second)
	dir := f.stat("dir")
	check(t, f.move("link", "new/link", false))
	check(t, f.move("a", "b", true))
	check(t, f.move("b", "old link", true))
	check(t, f.move("case", "CASE", false))
	check(t, f.move("dir", second+"/dir", false))
	wantTree(t, f.dir, tree{"target": "t", "new/link": "-> target", "old link": "a", "CASE": "c"})
	if moved, _ := f.path(second + "/dir").look(); !os.SameFile(dir, moved) {
		t.Error("a move between two roots of one device was no rename")
	}
}

func TestCopyAFolder(t *testing.T) {
	outside := plant(t, t.TempDir(), tree{"secret": "secret"})
	f := newFixture(t, tree{"a/run": "x", "a/empty/": "", "a/sub/out": "-> " + outside})
	check(t, os.Chmod(f.abs("a/run"), 0o775|fs.ModeSetuid))
	check(t, os.Chmod(f.abs("a/sub"), 0o750))
	if n, err := f.Copy(t.Context(), f.path("a"), f.path("new/b"), CopyOptions{Recursive: true}); n != 5 || err != nil {
		t.Fatal(n, err)
	}
	wantTree(t, f.abs("new"), tree{"b/run": "x", "b/empty/": "", "b/sub/out": "-> " + outside})
	if run, sub := f.stat("new/b/run").Mode(), f.stat("new/b/sub").Mode().Perm(); run != 0o775 || sub != 0o750 {
		t.Errorf("the modes are %v and %v", run, sub)
	}
}

func TestRemove(t *testing.T) {
	f := newFixture(t, tree{"kept/x": "x", "link": "-> kept", "dir/sub/link": "-> ../../kept", "dir/pipe": "|", "empty/": ""})
	wantCode(t, f.remove("dir", false), CodeNotEmpty)
	wantCode(t, f.remove("missing", true), CodeNotFound)
	check(t, f.remove("link/", true))
	check(t, f.remove("empty", false))
	if n, err := f.Remove(t.Context(), f.link("dir"), true); n != 4 || err != nil {
		t.Error(n, err)
	}
	wantTree(t, f.dir, tree{"kept/x": "x"})
}

func TestTheEndOfAMoveSparesWhatWasNotCopied(t *testing.T) {
	for _, late := range []tree{{"dir/a": "written since"}, {"dir/new": "made since"}} {
		f := newFixture(t, tree{"dir/a": "a"})
		entries, err := survey(t.Context(), f.path("dir"), f.stat("dir"))
		check(t, err)
		plant(t, f.dir, late)
		if _, err := removeEntries(t.Context(), f.path("dir"), entries, true); err == nil {
			t.Error("all is said to be removed")
		}
		wantTree(t, f.dir, late)
	}
}
