//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// onlyFolder keeps an open from blocking on a pipe.
const onlyFolder = unix.O_DIRECTORY

func statOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func hasOtherNames(file *os.File) bool {
	info, err := file.Stat()
	return err != nil || statOf(info).Nlink > 1
}

// imitate gives a new file the owner and attributes of the original, and a mode. It says whether all of that worked.
func imitate(file, original *os.File, mode fs.FileMode) bool {
	want, err := original.Stat()
	if err != nil {
		return false
	}
	have, err := file.Stat()
	if err != nil {
		return false
	}
	uid, gid := statOf(want).Uid, statOf(want).Gid
	sameGroup := statOf(have).Gid == gid || file.Chown(-1, int(gid)) == nil
	sameOwner := statOf(have).Uid == uid || file.Chown(int(uid), -1) == nil
	// What was granted to one user or group must not pass to another.
	if !sameOwner {
		mode &^= fs.ModeSetuid
	}
	if !sameGroup {
		mode = mode&^(fs.ModeSetgid|0o070) | mode&0o007<<3
	}
	sameAttributes := copyAttributes(file, original)
	_ = file.Chmod(mode) // it may also drop setgid in silence, so only the outcome tells
	have, err = file.Stat()
	return err == nil && have.Mode() == mode && sameOwner && sameGroup && sameAttributes
}

func imitateLink(link Path, original fs.FileInfo) {
	_ = link.Root.Lchown(link.Rel, int(statOf(original).Uid), int(statOf(original).Gid)) // few users can
}

// mayWrite only foresees a refusal. It grants nothing, so it need not go through the root.
func mayWrite(p Path) bool { return !errors.Is(unix.Access(p.Abs(), unix.W_OK), fs.ErrPermission) }

// mayRename is false for another user's file in a folder such as /tmp.
func mayRename(p Path, info fs.FileInfo) bool {
	dir, _ := p.parent().look()
	me := uint32(os.Geteuid())
	return dir == nil || dir.Mode()&fs.ModeSticky == 0 || me == 0 || me == statOf(info).Uid || me == statOf(dir).Uid
}

func syncFolder(p Path) error {
	dir, err := p.openFolder()
	if err == nil {
		defer dir.Close()
		err = dir.Sync()
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) {
		return nil // there is no way to ask for it here
	}
	return err
}

func isOtherDevice(err error) bool { return errors.Is(err, unix.EXDEV) }

// rename also works between two roots, which [os.Root.Rename] does not.
func rename(from, to Path, replace bool) error {
	fromDir, err := from.parent().openFolder()
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := to.parent().openFolder()
	if err != nil {
		return err
	}
	defer toDir.Close()
	fromFD, fromName, toFD, toName := int(fromDir.Fd()), filepath.Base(from.Rel), int(toDir.Fd()), filepath.Base(to.Rel)
	if !replace {
		err := renameExclusive(fromFD, fromName, toFD, toName)
		if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, unix.EINVAL) {
			return err
		}
		if !to.isStill(nil) {
			return fs.ErrExist
		}
	}
	return unix.Renameat(fromFD, fromName, toFD, toName)
}
