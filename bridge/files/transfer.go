package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lotse-mcp/lotse/fault"
)

// CopyOptions say what [Roots.Copy] may do.
type CopyOptions struct {
	Overwrite bool // a file
	Recursive bool // copy a folder
}

// Copy copies a file or folder to the path to, making the folders above that, and returns how many
// files, links and folders it copied. The copy appears whole or not at all. Links within a folder are
// copied as links. A file that is overwritten keeps its mode, owner and links; a folder never is.
func (r *Roots) Copy(ctx context.Context, from, to Path, options CopyOptions) (int, error) {
	unlock, err := lock(ctx, from, to)
	if err != nil {
		return 0, err
	}
	defer unlock()
	source, err := from.Root.Lstat(from.Rel)
	if err != nil {
		return 0, Explain(from, err)
	}
	if source.IsDir() && !options.Recursive {
		return 0, fault.New(CodeNotAFile, "%s is a folder.", from.quoted()).WithRecovery("Set recursive to copy it with all that it holds.")
	}
	target, err := r.checkTarget(from, source, to, options.Overwrite)
	if err != nil {
		return 0, err
	}
	if target != nil {
		return 1, copyOver(ctx, from, to, target)
	}
	entries, err := survey(ctx, from, source)
	if err != nil {
		return 0, err
	}
	if err := r.allowAll(ctx, to, entries); err != nil {
		return 0, err
	}
	var s scratch
	defer s.clear()
	if err := s.makeFolders(to.parent()); err != nil {
		return 0, Explain(to, err)
	}
	if err := (&replica{from: from, entries: entries}).place(ctx, &s, to, false); err != nil {
		return 0, err
	}
	return len(entries), s.commit(to)
}

func copyOver(ctx context.Context, from, to Path, target fs.FileInfo) error {
	file, source, err := from.open(os.O_RDONLY)
	if err != nil {
		return Explain(from, err)
	}
	defer file.Close()
	return store(ctx, []*write{{path: to, old: target, content: file}}, func() error {
		switch {
		case !from.isStill(source):
			return changed(from)
		case !to.isStill(target):
			return changed(to)
		}
		return nil
	})
}

// Move gives a file, a link itself or a folder the path to, making the folders above that.
// With overwrite it replaces a file or link, but never a folder. Between two devices it copies,
// and removes the source once the whole copy is on the disk.
func (r *Roots) Move(ctx context.Context, from, to Path, overwrite bool) error {
	unlock, err := lock(ctx, from, to)
	if err != nil {
		return err
	}
	defer unlock()
	source, err := r.detachable(from)
	if err != nil {
		return err
	}
	replace := isRespelling(from, source, to)
	if !replace {
		target, err := r.checkTarget(from, source, to, overwrite)
		if err != nil {
			return err
		}
		replace = target != nil
	}
	if len(r.guards) > 0 {
		entries, err := survey(ctx, from, source)
		if err != nil {
			return err
		}
		if err := cmp.Or(r.allowAll(ctx, from, entries), r.allowAll(ctx, to, entries)); err != nil {
			return err
		}
	}
	var s scratch
	defer s.clear()
	if err := s.makeFolders(to.parent()); err != nil {
		return Explain(to, err)
	}
	switch err := rename(from, to, replace); {
	case err == nil:
		return s.commit(to, from)
	case isOtherDevice(err):
		return moveByCopy(ctx, &s, from, source, to, replace)
	case errors.Is(err, fs.ErrExist) || mayWrite(from.parent()) && !mayWrite(to.parent()):
		return Explain(to, err)
	default:
		return Explain(from, err)
	}
}

func moveByCopy(ctx context.Context, s *scratch, from Path, source fs.FileInfo, to Path, replace bool) error {
	entries, err := survey(ctx, from, source)
	if err != nil {
		return err
	}
	// Find out now what would leave the move half done.
	for _, e := range entries {
		if p := from.Join(e.rel); !mayWrite(p.parent()) || !mayRename(p, e.info) {
			return Explain(p, fs.ErrPermission)
		}
	}
	if err := (&replica{from: from, entries: entries, exact: true}).place(ctx, s, to, replace); err != nil {
		return err
	}
	if err := s.commit(to); err != nil {
		return err
	}
	if _, err := removeEntries(context.WithoutCancel(ctx), from, entries, true); err != nil {
		return fault.New(CodeFailed, "%s was copied to %s, but could not be removed in full. %v", from.quoted(), to.quoted(), err).
			WithRecovery("Compare what is left with the copy.").WithApplied(fault.AppliedUnknown)
	}
	return s.commit(from)
}

// checkTarget returns what would be overwritten, or nil.
func (r *Roots) checkTarget(from Path, source fs.FileInfo, to Path, overwrite bool) (fs.FileInfo, error) {
	if err := r.allow(to, source.IsDir()); err != nil {
		return nil, err
	}
	target, err := to.look()
	if err != nil {
		return nil, err
	}
	// A link that replaced its own target would be all that is left of it.
	behindLink, _ := os.Stat(from.Abs())
	if os.SameFile(source, target) || os.SameFile(behindLink, target) && !target.IsDir() {
		return nil, sameFile(from, to).WithRecovery("Choose another destination.")
	}
	if _, within := below(source, to.Abs()); within {
		return nil, fault.New(CodeSameFile, "%s lies within %s itself.", to.quoted(), from.quoted()).WithRecovery("Choose a destination outside of it.")
	}
	switch {
	case target == nil:
		return nil, nil
	case target.IsDir():
		return nil, fault.New(CodeExists, "%s is a folder, and a folder is never overwritten.", to.quoted()).
			WithRecovery("Give the whole new path, such as " + to.Join(filepath.Base(from.Abs())).quoted() + ", or remove the folder first.")
	case source.IsDir():
		return nil, fault.New(CodeExists, "%s exists already, and a folder cannot replace it.", to.quoted()).
			WithRecovery("Choose another name, or remove it first.")
	case !overwrite:
		return nil, fault.New(CodeExists, "%s exists already.", to.quoted()).WithRecovery("Choose another name, or set overwrite to replace it.")
	case target.Mode()&fs.ModeSymlink != 0:
		return target, nil
	}
	return target, to.checkWritable(target)
}

// isRespelling tells a change of letter case, on a file system that takes the new name for the old.
func isRespelling(from Path, source fs.FileInfo, to Path) bool {
	name := filepath.Base(to.Rel)
	if target, _ := to.look(); !os.SameFile(source, target) || fold(from.Abs()) != fold(to.Abs()) {
		return false
	}
	siblings, err := to.parent().ReadDir()
	return err == nil && !slices.ContainsFunc(siblings, func(info fs.FileInfo) bool { return info.Name() == name })
}
