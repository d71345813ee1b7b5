package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/lotse-mcp/lotse/fault"
)

// write is the change of one file, in steps that can be undone.
//
// Mostly a new file takes the place of the original. But a new file has none of the
// original's hard links, and may be denied its owner. Then it only stands in, while
// the original is overwritten under a temporary name, and at last put back. So the
// path never shows half a write, though the file's other names may.
type write struct {
	path    Path
	old     fs.FileInfo // nil creates the file
	content io.Reader   // nil deletes it
	perm    fs.FileMode // 0 keeps it

	fresh    Path // the new content
	original Path // a second name for the old file, if that may have to come back
	backup   Path // the old content, if the original will be overwritten

	swapped, overwritten, reinstated bool
}

func (w *write) deletes() bool  { return w.content == nil }
func (w *write) standsIn() bool { return w.backup.Root != nil }

// mode is what a file that exists already shall have.
func (w *write) mode() fs.FileMode {
	if w.perm == 0 {
		return w.old.Mode()
	}
	return w.old.Mode()&^fs.ModePerm | w.perm
}

// prepare changes nothing at the path itself.
func (w *write) prepare(ctx context.Context, s *scratch, undoable bool) error {
	if w.old == nil {
		if err := s.makeFolders(w.path.parent()); err != nil {
			return err
		}
		w.fresh = s.beside(w.path)
		return createFile(ctx, w.fresh, w.content, w.perm, nil)
	}
	if err := w.path.checkWritable(w.old); err != nil {
		return err
	}
	if w.deletes() {
		w.original = s.beside(w.path)
		return nil
	}
	old, _, err := w.path.open(os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return changed(w.path)
	} else if err != nil {
		return err
	}
	defer old.Close()
	var alike bool
	w.fresh = s.beside(w.path)
	if err := createFile(ctx, w.fresh, w.content, private, func(file *os.File) { alike = imitate(file, old, w.mode()) }); err != nil {
		return err
	}
	if !alike || hasOtherNames(old) {
		return w.prepareStandIn(ctx, s, old)
	}
	if !undoable {
		return nil
	}
	w.original = s.beside(w.path)
	if w.path.Root.Link(w.path.Rel, w.original.Rel) == nil {
		return nil
	}
	// Not every file system has hard links.
	return createFile(ctx, w.original, old, private, func(file *os.File) { imitate(file, old, w.old.Mode()) })
}

func (w *write) prepareStandIn(ctx context.Context, s *scratch, old *os.File) error {
	// A name that cannot be renamed could not be removed again either.
	if !mayRename(w.path, w.old) {
		return fs.ErrPermission
	}
	w.original, w.backup = s.beside(w.path), s.beside(w.path)
	if err := w.path.Root.Link(w.path.Rel, w.original.Rel); err != nil {
		return fault.New(CodeFailed, "%s cannot be written safely without losing its owner, attributes or links: %v.", w.path.quoted(), reason(err)).
			WithRecovery("Write to another path, or tell the user.")
	}
	return createFile(ctx, w.backup, old, private, nil)
}

// swap makes the change visible.
func (w *write) swap() (err error) {
	if w.deletes() {
		err = rename(w.path, w.original, false)
	} else {
		err = rename(w.fresh, w.path, w.old != nil)
	}
	w.swapped = err == nil
	return err
}

func (w *write) updateOriginal() error {
	if !w.standsIn() {
		return nil
	}
	// The stand-in must be on the disk before the original is touched.
	if err := syncFolder(w.path.parent()); err != nil {
		return err
	}
	return w.overwrite(w.original, w.path, w.mode())
}

func (w *write) reinstate() error {
	if !w.standsIn() {
		return nil
	}
	err := rename(w.original, w.path, true)
	w.reinstated = err == nil
	return err
}

func (w *write) undo() error {
	switch {
	case !w.swapped:
		return nil
	case w.old == nil:
		return w.path.Root.Remove(w.path.Rel)
	}
	original := w.original
	if w.reinstated {
		original = w.path
	}
	if w.overwritten {
		if err := w.overwrite(original, w.backup, w.old.Mode()); err != nil {
			return err
		}
		_ = original.Root.Chtimes(original.Rel, time.Time{}, w.old.ModTime()) // only its owner can
	}
	if w.reinstated {
		return nil
	}
	return rename(original, w.path, true)
}

func (w *write) overwrite(original, with Path, mode fs.FileMode) error {
	source, _, err := with.open(os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	file, info, err := original.open(os.O_WRONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.Mode().Perm() != mode.Perm() {
		if err := file.Chmod(mode); err != nil {
			return err
		}
	}
	w.overwritten = true
	// It is cut only afterwards, so that it keeps the room which an undo needs.
	size, err := io.Copy(file, source)
	if err != nil {
		return err
	}
	if err := file.Truncate(size); err != nil {
		return err
	}
	restoreMode(file, mode)
	return file.Sync()
}

// CheckWritable returns the error with which a write would refuse the file that is at p. It is for a dry run.
func (p Path) CheckWritable() error {
	info, err := p.look()
	if info == nil {
		return err
	}
	return p.checkWritable(info)
}

// checkWritable respects the file's own permissions, which a rename would not ask for.
func (p Path) checkWritable(info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return notAFile(p, info.Mode())
	}
	if info.Mode()&0o222 == 0 || !mayWrite(p) {
		return fault.New(CodeReadOnly, "%s is read-only.", p.quoted()).WithRecovery("Ask the user whether it may be made writable.")
	}
	return nil
}

// private are the permissions of a file whose own are not set yet.
const private = 0o600

// createFile writes a new file through to the disk. A perm of 0 leaves the permissions to
// the umask. finish, which may be nil, gets the file once it has its content.
func createFile(ctx context.Context, p Path, content io.Reader, perm fs.FileMode, finish func(*os.File)) (err error) {
	file, err := p.Root.OpenFile(p.Rel, os.O_RDWR|os.O_CREATE|os.O_EXCL, cmp.Or(perm, 0o666))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	const stretch = 16 << 20 // between two looks at ctx
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(file, content, stretch)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if perm != 0 {
		_ = file.Chmod(perm) // undoes the umask; some file systems have no modes
	}
	if finish != nil {
		finish(file)
	}
	return file.Sync()
}
