package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// store carries out all writes or none. All that is slow, or likely to fail, comes
// before anything is visible. check has the last word at that point.
func store(ctx context.Context, writes []*write, check func() error) error {
	// A file that is moved by a write and a deletion must exist somewhere at all times.
	writes = slices.Concat(
		slices.DeleteFunc(slices.Clone(writes), (*write).deletes),
		slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return !w.deletes() }))
	if err := checkNesting(writes); err != nil {
		return err
	}
	var s scratch
	defer s.clear()
	for _, w := range writes {
		if err := w.prepare(ctx, &s, len(writes) > 1); err != nil {
			return Explain(w.path, err)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	for _, step := range []func(*write) error{(*write).swap, (*write).updateOriginal, (*write).reinstate} {
		for _, w := range writes {
			if err := step(w); err != nil {
				return rollBack(writes, &s, Explain(w.path, err))
			}
		}
	}
	paths := make([]Path, len(writes))
	for i, w := range writes {
		paths[i] = w.path
	}
	return s.commit(paths...)
}

// checkNesting refuses a new file that another would need as its folder.
func checkNesting(writes []*write) error {
	for _, outer := range writes {
		folder := outer.path.Abs() + string(filepath.Separator)
		if outer.old == nil && slices.ContainsFunc(writes, func(w *write) bool { return strings.HasPrefix(w.path.Abs(), folder) }) {
			return fault.New(CodeNotAFolder, "%s cannot be both a file and a folder.", outer.path.quoted()).WithRecovery("Choose another name for one.")
		}
	}
	return nil
}

// rollBack returns cause, or a graver error if a file cannot be restored.
func rollBack(writes []*write, s *scratch, cause error) error {
	var details []string
	for _, w := range slices.Backward(writes) {
		if err := w.undo(); err != nil {
			detail := w.path.quoted() + " could not be restored: " + reason(err).Error() + "."
			if old := cmp.Or(w.backup, w.original); old.Root != nil {
				s.keep(old)
				detail += " Its old content is in " + old.quoted() + "."
			}
			details = append(details, detail)
		}
	}
	if details == nil {
		return cause
	}
	return fault.New(CodeFailed, "The write failed halfway. %v", cause).WithDetails(details...).
		WithRecovery("Check these files before going on.").WithApplied(fault.AppliedUnknown)
}
