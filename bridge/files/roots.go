// Package files reads and writes files within a few folders, and nowhere else.
//
// [Roots.Resolve] turns an agent's path into a [Path]. All access through that
// goes by [os.Root], so a link that is swapped in afterwards cannot lead out either.
//
// # Writes
//
// A write is on the disk when it returns. It is prepared in a file named
// .lotse-*.tmp and then renamed, so that a reader, or a crash, finds the old
// content or the new. Only a crash leaves such a file behind. Mode, owner,
// extended attributes and links are kept, and a read-only file is refused.
//
// Writes that touch the same file, by whatever name and through whichever
// [Roots] of this process, take turns. Errors are faults, which mean that
// nothing was changed unless their Applied says otherwise.
package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Roots are the folders within reach. They are safe for concurrent use.
type Roots struct {
	roots  []*os.Root // each named by its real, absolute path
	guards []func(Path) error
}

// RootsOf gives the roots of the call that ctx belongs to.
type RootsOf func(ctx context.Context) (*Roots, error)

// Fixed gives every call the same roots.
func Fixed(roots *Roots) RootsOf {
	return func(context.Context) (*Roots, error) { return roots, nil }
}

// Open opens one folder or more. Relative paths start from the first.
func Open(dirs ...string) (*Roots, error) {
	if len(dirs) == 0 {
		return nil, errors.New("no folder is given")
	}
	r := &Roots{}
	for _, dir := range dirs {
		root, err := openRoot(dir)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("the folder %s cannot be opened: %w", dir, err), r.Close())
		}
		if slices.ContainsFunc(r.roots, func(known *os.Root) bool { return known.Name() == root.Name() }) {
			_ = root.Close() // nothing was done with it
			continue
		}
		r.roots = append(r.roots, root)
	}
	return r, nil
}

func openRoot(dir string) (*os.Root, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, errors.New("it is not a folder") // and opening a pipe would block
	}
	return os.OpenRoot(dir)
}

// Close ends all access.
func (r *Roots) Close() error {
	var failures []error
	for _, root := range r.roots {
		failures = append(failures, root.Close())
	}
	return errors.Join(failures...)
}

// All returns the roots themselves, in their order.
func (r *Roots) All() []Path {
	paths := make([]Path, len(r.roots))
	for i, root := range r.roots {
		paths[i] = Path{Root: root, Rel: ".", first: i == 0}
	}
	return paths
}
