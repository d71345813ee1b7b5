package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"github.com/lotse-mcp/lotse/fault"
)

// scratch remembers what a write makes on its way, so that a failure leaves none of it.
type scratch struct {
	temporary []Path
	folders   []Path // new ones, outermost first
}

// beside returns an unused name in the folder of p. It is of fixed length, as that of p may be the longest possible.
func (s *scratch) beside(p Path) Path {
	name := p.parent().Join(".lotse-" + rand.Text()[:16] + ".tmp")
	s.temporary = append(s.temporary, name)
	return name
}

// keep saves a temporary file from being cleared.
func (s *scratch) keep(p Path) {
	s.temporary = slices.DeleteFunc(s.temporary, func(other Path) bool { return other == p })
}

// makeFolders makes a folder and those above it, as far as they are missing.
func (s *scratch) makeFolders(dir Path) error {
	info, err := dir.look()
	switch {
	case err != nil || info != nil && info.IsDir():
		return err
	case info != nil:
		return syscall.ENOTDIR
	case dir.Rel == ".":
		return fs.ErrNotExist
	}
	if err := s.makeFolders(dir.parent()); err != nil {
		return err
	}
	err = dir.Root.Mkdir(dir.Rel, 0o777)
	if err == nil {
		s.folders = append(s.folders, dir)
	} else if errors.Is(err, fs.ErrExist) {
		return nil // by a write of another file in it
	}
	return err
}

// commit keeps the new folders, and brings them and the entries of the changed paths to the disk.
func (s *scratch) commit(changed ...Path) error {
	changed, s.folders = slices.Concat(changed, s.folders), nil
	s.clear()
	synced := map[Path]bool{}
	for _, p := range changed {
		if dir := p.parent(); !synced[dir] {
			synced[dir] = true
			if err := syncFolder(dir); err != nil {
				return fault.New(CodeFailed, "%s was changed, but the disk did not confirm it: %v.", p.quoted(), reason(err)).
					WithRecovery("Tell the user, and do not repeat the call.").WithApplied(fault.AppliedYes)
			}
		}
	}
	return nil
}

// clear removes what it can. The write's own outcome matters more than a failure here.
func (s *scratch) clear() {
	for _, p := range s.temporary {
		if p.Root.RemoveAll(p.Rel) != nil {
			unlockFolders(p)
			_ = p.Root.RemoveAll(p.Rel)
		}
	}
	for _, dir := range slices.Backward(s.folders) {
		if info, _ := dir.look(); info != nil && info.IsDir() {
			_ = dir.Root.Remove(dir.Rel) // it stays if another write has put something in it
		}
	}
	*s = scratch{}
}

// unlockFolders lets the copy of a read-only folder be emptied.
func unlockFolders(p Path) {
	if info, _ := p.look(); info == nil || !info.IsDir() {
		return
	}
	_ = p.Root.Chmod(p.Rel, 0o700)
	infos, _ := p.ReadDir()
	for _, info := range infos {
		unlockFolders(p.Join(info.Name()))
	}
}
