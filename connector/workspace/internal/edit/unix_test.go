//go:build unix

package edit_test

import (
	"io/fs"
	"os"
	"syscall"
	"testing"
)

// writesTo are all the ways to turn the line "a" of a file into something else.
func writesTo(path string) []call {
	return []call{
		{"edit", args{"path": path, "find": "a", "replace": "b"}},
		{"apply_patch", args{"patch": "--- " + path + "\n+++ " + path + "\n@@\n-b\n+c\n"}},
		{"write", args{"path": path, "content": "d\n", "overwrite": true}},
		{"write", args{"path": path, "content": "e\n", "append": true}},
	}
}

type call struct {
	tool string
	in   args
}

func TestLinksOutOfTheRootAndPipesAreRefused(t *testing.T) {
	f, other := newFolder(t, nil), newFolder(t, tree{"kept": "a\n"})
	must(t, os.Symlink(other.path("kept"), f.path("link")))
	must(t, os.Symlink(other.path("missing"), f.path("dangling")))
	must(t, syscall.Mkfifo(f.path("pipe"), 0o644))
	for path, code := range map[string]string{"link": "OutsideRoots", "dangling": "OutsideRoots", "pipe": "NotAFile"} {
		f.Fails(code, "read", args{"path": path})
		for _, c := range writesTo(path) {
			f.refuses(code, c.tool, c.in)
		}
	}
	other.holds(tree{"kept": "a\n"})
}

func TestWritesKeepOwnerModeAndLinks(t *testing.T) {
	for _, hardLink := range []bool{false, true} {
		f, want := newFolder(t, tree{"f": "a\n"}), tree{"f": "d\ne\n"}
		if os.Getuid() == 0 {
			must(t, os.Chown(f.path("f"), 1234, 1234))
		}
		must(t, os.Chmod(f.path("f"), 0o750|fs.ModeSetgid))
		must(t, os.Symlink("f", f.path("soft")))
		if hardLink {
			must(t, os.Link(f.path("f"), f.path("hard")))
			want["hard"] = want["f"]
		}
		before, err := os.Stat(f.path("f"))
		must(t, err)
		for _, c := range writesTo("soft") {
			f.OK(c.tool, c.in)
		}
		f.holds(want)
		after, err := os.Stat(f.path("f"))
		must(t, err)
		was, is := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t)
		if after.Mode() != before.Mode() || is.Uid != was.Uid || is.Gid != was.Gid {
			t.Errorf("%v of %d:%d became %v of %d:%d", before.Mode(), was.Uid, was.Gid, after.Mode(), is.Uid, is.Gid)
		}
	}
}

func TestAPatchNeverDeletesWhatALinkLeadsTo(t *testing.T) {
	f := newFolder(t, tree{"f": "a\n"})
	must(t, os.Symlink("f", f.path("link")))
	f.refuses("NotAFile", "apply_patch", args{"patch": "--- a/link\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"}, "is a link")
	f.refuses("NotAFile", "apply_patch", args{"patch": "diff --git a/link b/to\nrename from link\nrename to to\n"})
	f.holds(tree{"f": "a\n"})
}

func TestAPatchSetsAndCarriesModes(t *testing.T) {
	f := newFolder(t, tree{"on": "a\n", "off": "a\n", "private": "a\n"})
	must(t, os.Chmod(f.path("on"), 0o640))
	must(t, os.Chmod(f.path("off"), 0o755))
	must(t, os.Chmod(f.path("private"), 0o700))
	f.OK("apply_patch", args{"patch": `diff --git a/on b/on
old mode 100644
new mode 100755
diff --git a/off b/off
old mode 100755
new mode 100644
diff --git a/private b/moved
rename from private
rename to moved
diff --git a/new b/new
new file mode 100755
`})
	for name, want := range map[string]fs.FileMode{"on": 0o750, "off": 0o644, "moved": 0o700, "new": 0o755} {
		info, err := os.Stat(f.path(name))
		if must(t, err); info.Mode() != want {
			t.Errorf("%s is %v", name, info.Mode())
		}
	}
}

func TestADryRunKnowsThatAFileIsReadOnly(t *testing.T) {
	f := newFolder(t, tree{"f": "a\n"})
	must(t, os.Chmod(f.path("f"), 0o444))
	f.refuses("ReadOnly", "edit", args{"path": "f", "find": "a", "replace": "b", "dry_run": true})
	f.refuses("ReadOnly", "apply_patch", args{"patch": "*** Delete File: f", "dry_run": true})
	f.OK("apply_patch", args{"patch": "diff --git a/f b/g\ncopy from f\ncopy to g\n", "dry_run": true})
}
