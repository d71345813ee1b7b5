package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/lotse-mcp/lotse/fault"
)

// MaxRewrite is the size of the largest file that [Roots.Rewrite] reads.
const MaxRewrite = 64 << 20

// Content is a file as [Roots.Rewrite] finds it, and as it is to be.
type Content struct {
	Path Path
	Data []byte
	// Exists set to true creates the file with its missing folders, and set to false deletes it.
	Exists bool
	// Mode comes as the file's permissions, or as 0 if there is no file. 0 keeps them.
	Mode fs.FileMode
}

var writing sync.Mutex

// Rewrite locks the paths against all other writes, reads them, and stores what change makes of them.
func (r *Roots) Rewrite(_ context.Context, paths []Path, change func([]Content) error) error {
	writing.Lock()
	defer writing.Unlock()
	old, contents := make([]Content, len(paths)), make([]Content, len(paths))
	for i, p := range paths {
		if err := r.allow(p); err != nil {
			return err
		}
		for _, earlier := range paths[:i] {
			if earlier.Abs() == p.Abs() {
				return fault.New(CodeSameFile, "%s is named twice.", p.quoted())
			}
		}
		old[i].Path = p
		file, info, err := p.open(os.O_RDONLY)
		if err == nil {
			old[i].Exists, old[i].Mode = true, info.Mode().Perm()
			old[i].Data, err = io.ReadAll(io.LimitReader(file, MaxRewrite+1))
			_ = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Explain(p, err)
		}
		if len(old[i].Data) > MaxRewrite {
			return fault.New(CodeTooLarge, "%s is over 64 MiB.", p.quoted())
		}
		contents[i] = old[i]
		contents[i].Data = bytes.Clone(old[i].Data)
	}
	if err := change(contents); err != nil {
		return err
	}
	for i, c := range contents {
		p := paths[i]
		var err error
		switch {
		case !c.Exists && old[i].Exists:
			err = p.Root.Remove(p.Rel)
		case c.Exists && (!old[i].Exists || !bytes.Equal(c.Data, old[i].Data)):
			err = cmp.Or(p.Root.MkdirAll(filepath.Dir(p.Rel), 0o777), p.Root.WriteFile(p.Rel, c.Data, 0o666))
		}
		if err == nil && c.Exists && c.Mode != 0 && c.Mode != old[i].Mode {
			err = p.Root.Chmod(p.Rel, c.Mode)
		}
		if err != nil {
			return Explain(p, err)
		}
	}
	return nil
}

// Append adds to a file of any size, which it creates if need be.
func (r *Roots) Append(ctx context.Context, p Path, data []byte) error {
	return r.Rewrite(ctx, []Path{p}, func(c []Content) error {
		c[0].Data, c[0].Exists = append(c[0].Data, data...), true
		return nil
	})
}
