package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"
	"time"
)

// replica builds the copy of a surveyed tree.
type replica struct {
	from    Path
	entries []entry
	// exact keeps owners, times, attributes and the hard links within the tree, as a move must.
	exact bool

	top    Path
	linked map[int64][]entry // the files so far that have other names, by their time
}

// place builds the copy beside to, and then renames it.
func (c *replica) place(ctx context.Context, s *scratch, to Path, replace bool) error {
	for _, e := range c.entries {
		if mode := e.info.Mode(); mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return notAFile(c.from.Join(e.rel), mode)
		}
	}
	c.top, c.linked = s.beside(to), map[int64][]entry{}
	for _, e := range c.entries {
		if err := cmp.Or(ctx.Err(), c.add(ctx, e)); err != nil {
			return Explain(to.Join(e.rel), err)
		}
	}
	// A folder gets its mode and time last: the one may forbid filling it, and that would change the other.
	for _, e := range slices.Backward(c.entries) {
		if e.info.IsDir() {
			if err := c.finishFolder(e); err != nil {
				return Explain(to.Join(e.rel), err)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return Explain(to, rename(c.top, to, replace))
}

func (c *replica) add(ctx context.Context, e entry) error {
	source, p := c.from.Join(e.rel), c.top.Join(e.rel)
	switch {
	case e.info.IsDir():
		return p.Root.Mkdir(p.Rel, 0o700)
	case e.info.Mode().IsRegular():
		return c.addFile(ctx, e)
	}
	target, err := source.Root.Readlink(source.Rel)
	if err != nil {
		return Explain(source, err)
	}
	if err := p.Root.Symlink(target, p.Rel); err != nil {
		return err
	}
	if c.exact {
		imitateLink(p, e.info)
	}
	return nil
}

func (c *replica) addFile(ctx context.Context, e entry) error {
	source, p := c.from.Join(e.rel), c.top.Join(e.rel)
	original, _, err := source.open(os.O_RDONLY)
	if err != nil {
		return Explain(source, err)
	}
	defer original.Close()
	if c.exact && hasOtherNames(original) {
		key := e.info.ModTime().UnixNano()
		for _, earlier := range c.linked[key] {
			if os.SameFile(earlier.info, e.info) && p.Root.Link(c.top.Join(earlier.rel).Rel, p.Rel) == nil {
				return nil
			}
		}
		c.linked[key] = append(c.linked[key], e)
	}
	err = createFile(ctx, p, original, private, func(file *os.File) { c.finish(file, original, e, 0) })
	if err == nil && !source.isStill(e.info) {
		return changed(source)
	}
	return err
}

func (c *replica) finishFolder(e entry) error {
	source, p := c.from.Join(e.rel), c.top.Join(e.rel)
	original, err := source.openFolder()
	if err != nil {
		return Explain(source, err)
	}
	defer original.Close()
	dir, err := p.openFolder()
	if err != nil {
		return err
	}
	defer dir.Close()
	info, err := dir.Stat()
	if err != nil {
		return err
	}
	c.finish(dir, original, e, info.Mode()&fs.ModeSetgid)
	return syncFolder(p)
}

// finish does what the file system and the user's rights allow. A plain copy keeps the bits that it has inherited.
func (c *replica) finish(file, original *os.File, e entry, inherited fs.FileMode) {
	if !c.exact {
		_ = file.Chmod(e.info.Mode().Perm() | inherited)
		return
	}
	imitate(file, original, e.info.Mode())
	_ = c.top.Root.Chtimes(c.top.Join(e.rel).Rel, time.Time{}, e.info.ModTime())
}
