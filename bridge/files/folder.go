package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/lotse-mcp/lotse/fault"
)

// Mkdir makes a folder and those above it, and says whether it was missing.
func (r *Roots) Mkdir(ctx context.Context, p Path) (created bool, err error) {
	unlock, err := lock(ctx, p)
	if err != nil {
		return false, err
	}
	defer unlock()
	if err := r.allow(p, true); err != nil {
		return false, err
	}
	switch info, err := p.look(); {
	case err != nil || info != nil && info.IsDir():
		return false, err
	case info != nil:
		return false, fault.New(CodeExists, "%s exists already, and is no folder.", p.quoted()).WithRecovery("Choose another name.")
	}
	var s scratch
	defer s.clear()
	if err := s.makeFolders(p); err != nil {
		return false, Explain(p, err)
	}
	return true, s.commit()
}

// Remove removes a file, a link itself, or a folder, which must be empty unless recursive is set.
// It returns how many of these are gone. Nothing is removed if the folder holds a root or a protected path.
func (r *Roots) Remove(ctx context.Context, p Path, recursive bool) (int, error) {
	unlock, err := lock(ctx, p)
	if err != nil {
		return 0, err
	}
	defer unlock()
	info, err := r.detachable(p)
	if err != nil {
		return 0, err
	}
	if info.IsDir() && !recursive {
		if held, _ := p.ReadDir(); len(held) > 0 {
			return 0, fault.New(CodeNotEmpty, "The folder %s is not empty.", p.quoted()).
				WithRecovery("Set recursive to remove it with all that it holds.")
		}
	}
	entries := []entry{{".", info}}
	if recursive {
		if entries, err = survey(ctx, p, info); err != nil {
			return 0, err
		}
	}
	if err := r.allowAll(ctx, p, entries); err != nil {
		return 0, err
	}
	removed, err := removeEntries(ctx, p, entries, false)
	switch {
	case err == nil:
		return removed, new(scratch).commit(p)
	case removed == 0:
		return 0, err
	}
	return removed, fault.New(CodeFailed, "Only %d of the %d entries of %s were removed. %v", removed, len(entries), p.quoted(), err).
		WithRecovery("Look at what is left.").WithApplied(fault.AppliedUnknown)
}

// detachable describes a path that may be taken from its place: it exists, and neither is nor holds a root.
func (r *Roots) detachable(p Path) (fs.FileInfo, error) {
	info, err := p.Root.Lstat(p.Rel)
	if err != nil {
		return nil, Explain(p, err)
	}
	for _, root := range r.roots {
		if _, holds := below(info, root.Name()); holds || p.Rel == "." {
			return nil, fault.New(CodeProtected, "%s is or holds one of the allowed folders, which must stay in place.", p.quoted()).
				WithRecovery("Name something within it.")
		}
	}
	return info, r.allow(p, info.IsDir())
}

// entry is a part of a tree.
type entry struct {
	rel  string // from the top of the tree, which is "."
	info fs.FileInfo
}

// survey lists a tree with each folder before its content. It follows no link.
func survey(ctx context.Context, top Path, info fs.FileInfo) ([]entry, error) {
	entries := []entry{{".", info}}
	for i := 0; i < len(entries); i++ {
		dir := entries[i]
		if !dir.info.IsDir() {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		infos, err := top.Join(dir.rel).ReadDir()
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			rel := filepath.Join(dir.rel, info.Name())
			if onWindows { // its folders hold sizes and times that may be out of date
				if info, err = top.Root.Lstat(top.Join(rel).Rel); err != nil {
					return nil, Explain(top.Join(rel), err)
				}
			}
			entries = append(entries, entry{rel, info})
		}
	}
	return entries, nil
}

// allowAll asks the guards about a tree that is, or will be, at top.
func (r *Roots) allowAll(ctx context.Context, top Path, entries []entry) error {
	for _, e := range entries {
		if err := cmp.Or(ctx.Err(), r.allow(top.Join(e.rel), e.info.IsDir())); err != nil {
			return err
		}
	}
	return nil
}

// removeEntries removes only what was surveyed, so what has come since is not lost.
// With onlyUnchanged, it also stops at a file that has been written since.
func removeEntries(ctx context.Context, top Path, entries []entry, onlyUnchanged bool) (removed int, err error) {
	for _, e := range slices.Backward(entries) {
		p := top.Join(e.rel)
		if err := ctx.Err(); err != nil {
			return removed, err
		}
		if onlyUnchanged && !e.info.IsDir() && !p.isStill(e.info) {
			return removed, changed(p)
		}
		if err := p.Root.Remove(p.Rel); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, Explain(p, err)
		}
		removed++
	}
	return removed, nil
}
