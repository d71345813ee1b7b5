package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lotse-mcp/lotse/fault"
)

const nobody, stranger = 65534, 12345

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make files of other users")
	}
}

// asNobody gives up root's rights for a while.
func (f fixture) asNobody(do func()) {
	check(f.t, os.Chmod(filepath.Dir(f.dir), 0o755))
	check(f.t, os.Chmod(f.dir, 0o777))
	check(f.t, syscall.Setresgid(nobody, nobody, 0))
	check(f.t, syscall.Setresuid(nobody, nobody, 0))
	defer func() {
		check(f.t, syscall.Setresuid(0, 0, 0))
		check(f.t, syscall.Setresgid(0, 0, 0))
	}()
	do()
}

func (f fixture) own(name string, id int, mode fs.FileMode) {
	check(f.t, os.Chown(f.abs(name), id, id))
	check(f.t, os.Chmod(f.abs(name), mode))
}

func (f fixture) wantOwner(name string, id uint32, mode fs.FileMode) {
	f.t.Helper()
	if info := f.stat(name); statOf(info).Uid != id || statOf(info).Gid != id || info.Mode() != mode {
		f.t.Errorf("%s belongs to %d:%d with %v", name, statOf(info).Uid, statOf(info).Gid, info.Mode())
	}
}

func TestRootKeepsTheOwner(t *testing.T) {
	needRoot(t)
	everyWrite(t, func(t *testing.T, f fixture, write func() error, want string) {
		f.own("file", stranger, 0o750|fs.ModeSetgid|fs.ModeSetuid)
		check(t, write())
		wantTree(t, f.dir, tree{"file": want})
		f.wantOwner("file", stranger, 0o750|fs.ModeSetgid|fs.ModeSetuid)
	})
}

func TestAUserKeepsAnotherUsersOwnership(t *testing.T) {
	needRoot(t)
	everyWrite(t, func(t *testing.T, f fixture, write func() error, want string) {
		f.own("file", stranger, 0o666)
		f.own("source", nobody, 0o644)
		f.asNobody(func() { check(t, write()) })
		wantTree(t, f.dir, tree{"file": want})
		f.wantOwner("file", stranger, 0o666)
	})
}

func TestAUserKeepsSetgid(t *testing.T) {
	needRoot(t)
	everyWrite(t, func(t *testing.T, f fixture, write func() error, _ string) {
		f.own("file", nobody, 0o775|fs.ModeSetgid)
		f.own("source", nobody, 0o644)
		check(t, os.Link(f.abs("file"), f.abs("twin")))
		f.asNobody(func() { check(t, write()) })
		f.wantOwner("file", nobody, 0o775|fs.ModeSetgid)
	})
}

func TestMissingRightsLoseNothing(t *testing.T) {
	needRoot(t)
	content := tree{"mine": "old", "theirs": "old", "closed/mine": "old", "sticky/theirs": "old", "dir/a/x": "x", "dir/z/secret": "x"}
	f := newFixture(t, content)
	f.own("mine", nobody, 0o644)
	f.own("closed/mine", nobody, 0o644)
	f.own("sticky", 0, 0o777|fs.ModeSticky)
	f.own("sticky/theirs", stranger, 0o666)
	f.own("dir/z/secret", stranger, 0o600)
	f.asNobody(func() {
		wantCode(t, f.put(tree{"mine": "new", "theirs": "new"}), CodeReadOnly)
		wantCode(t, f.put(tree{"mine": "new", "closed/mine": "new"}), CodePermissionDenied)
		wantCode(t, f.put(tree{"mine": "new", "sticky/theirs": "new"}), CodePermissionDenied)
		wantCode(t, f.put(tree{"mine": "new", "sticky/theirs": gone}), CodePermissionDenied)
		wantCode(t, f.copy("dir", "new/dir", false), CodePermissionDenied)
		wantCode(t, f.move("mine", "closed/new", false), CodePermissionDenied)
		wantCode(t, f.remove("dir", true), CodePermissionDenied)
	})
	wantTree(t, f.dir, content)
}

func TestAPartialRemovalSaysSo(t *testing.T) {
	needRoot(t)
	f := newFixture(t, tree{"dir/a/x": "x", "dir/b/x": "x"})
	f.own("dir/b", nobody, 0o755)
	f.asNobody(func() {
		err := f.remove("dir", true)
		if f, _ := errors.AsType[*fault.Error](err); f == nil || f.Applied != fault.AppliedUnknown || !strings.Contains(f.Message, "1 of the 5") {
			t.Errorf("got %v", err)
		}
	})
}

func (f fixture) setAttribute(name string) {
	if err := unix.Setxattr(f.abs(name), "user.tag", []byte("red"), 0); err != nil {
		f.t.Skipf("the file system has no attributes: %v", err)
	}
}

func TestWritesKeepAttributes(t *testing.T) {
	everyWrite(t, func(t *testing.T, f fixture, write func() error, _ string) {
		f.setAttribute("file")
		check(t, write())
		if value, err := sized(func(b []byte) (int, error) { return unix.Getxattr(f.abs("file"), "user.tag", b) }); value != "red" {
			t.Errorf("got %q, %v", value, err)
		}
	})
}

func TestAFullDiskLosesNothing(t *testing.T) {
	const room = 1 << 20
	content := tree{"a": "old", "full": strings.Repeat("x", room-1), "dir/large": strings.Repeat("x", room+1)}
	f := newFixture(t, content)
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	wantCode(t, f.put(tree{"a": "new", "new/b": content["dir/large"]}), CodeFailed)
	wantCode(t, f.add("full", "more"), CodeFailed)
	wantCode(t, f.copy("dir/large", "a", true), CodeFailed)
	wantCode(t, f.copy("dir", "new/dir", false), CodeFailed)
	wantTree(t, f.dir, content)
}

func TestMoveToAnotherDevice(t *testing.T) {
	far, err := os.MkdirTemp("/dev/shm", "lotse-test")
	if err != nil {
		t.Skipf("there is no second device: %v", err)
	}
	t.Cleanup(func() { check(t, os.RemoveAll(far)) })
	f := newFixture(t, tree{"dir/sub/a": "a", "dir/link": "-> sub/a", "dir/empty/": "", "file": "new", "odd/pipe": "|", "odd/a": "a"}, far)
	there := openFixture(t, plant(t, far, tree{"file": "old"}))
	if statOf(f.stat(".")).Dev == statOf(there.stat(".")).Dev {
		t.Skip("there is no second device")
	}
	then := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	check(t, os.Link(f.abs("dir/sub/a"), f.abs("dir/twin")))
	for _, name := range []string{"dir/sub/a", "dir/sub"} {
		check(t, os.Chmod(f.abs(name), 0o770|fs.ModeSetgid))
		check(t, os.Chtimes(f.abs(name), then, then))
	}

	wantCode(t, f.move("file", far+"/file", false), CodeExists)
	wantCode(t, f.move("odd", far+"/never/odd", false), CodeNotAFile)
	check(t, f.move("file", far+"/file", true))
	check(t, f.move("dir", far+"/new/dir", false))

	wantTree(t, f.dir, tree{"odd/pipe": "|", "odd/a": "a"})
	wantTree(t, there.dir, tree{"file": "new", "new/dir/sub/a": "a", "new/dir/twin": "a", "new/dir/link": "-> sub/a", "new/dir/empty/": ""})
	for _, name := range []string{"new/dir/sub/a", "new/dir/sub"} {
		if info := there.stat(name); info.Mode()&^fs.ModeDir != 0o770|fs.ModeSetgid || !info.ModTime().Equal(then) {
			t.Errorf("%s has %v and %v", name, info.Mode(), info.ModTime())
		}
	}
	if !os.SameFile(there.stat("new/dir/sub/a"), there.stat("new/dir/twin")) {
		t.Error("the hard link is broken")
	}
}
