package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/lotse-mcp/lotse/fault"
)

const (
	// MaxRewrite is the size of the largest file that [Roots.Rewrite] reads.
	MaxRewrite = 64 << 20
	// maxRewriteTotal bounds the memory of one call.
	maxRewriteTotal = 4 * MaxRewrite
)

// Content is a file as [Roots.Rewrite] finds it, and as it is to be.
type Content struct {
	Path Path
	Data []byte
	// Exists set to true creates the file with its missing folders, and set to false deletes it.
	Exists bool
	// Mode comes as the file's permissions, or as 0 if there is no file. 0 keeps them.
	Mode fs.FileMode
}

// Rewrite locks the paths against all other writes, reads them, and stores what change makes of them.
//
// change edits the slice in place, and must not write through any Roots. Entries that it leaves equal are
// not written, and its error is returned as it is. Either every file is stored or none is. After a crash,
// each file is old or new by itself, and none is deleted before all others are stored.
//
// Rewrite refuses a file over [MaxRewrite], four times as much in all, one file named twice, and
// to store anything if another program has changed one of the files since it was read.
func (r *Roots) Rewrite(ctx context.Context, paths []Path, change func([]Content) error) error {
	unlock, err := lock(ctx, paths...)
	if err != nil {
		return err
	}
	defer unlock()
	return r.rewrite(ctx, paths, change)
}

func (r *Roots) rewrite(ctx context.Context, paths []Path, change func([]Content) error) error {
	versions, err := r.versionsOf(paths)
	if err != nil {
		return err
	}
	contents := make([]Content, len(paths))
	for i := range versions {
		if contents[i], err = versions[i].read(); err != nil {
			return Explain(paths[i], err)
		}
	}
	if err := change(contents); err != nil {
		return err
	}
	var writes []*write
	for i, v := range versions {
		if w := v.writeFor(contents[i]); w != nil {
			writes = append(writes, w)
		}
	}
	if len(writes) == 0 {
		return nil
	}
	return store(ctx, writes, func() error {
		for _, v := range versions {
			if !v.isCurrent() {
				return changed(v.path)
			}
		}
		return nil
	})
}

// version is a file as it was read.
type version struct {
	path Path
	info fs.FileInfo // nil if there was none
	sum  [sha256.Size]byte
}

// versionsOf makes all checks that need no content.
func (r *Roots) versionsOf(paths []Path) ([]version, error) {
	var versions []version
	var total int64
	for _, p := range paths {
		if err := r.allow(p, false); err != nil {
			return nil, err
		}
		info, err := p.look()
		if err != nil {
			return nil, err
		}
		for _, earlier := range versions {
			if earlier.path.Abs() == p.Abs() || os.SameFile(earlier.info, info) {
				return nil, sameFile(earlier.path, p).WithRecovery("Name it once, with all of its changes.")
			}
		}
		versions = append(versions, version{path: p, info: info})
		if info == nil {
			continue
		}
		switch total += info.Size(); {
		case !info.Mode().IsRegular():
			return nil, notAFile(p, info.Mode())
		case info.Size() > MaxRewrite:
			return nil, fault.New(CodeTooLarge, "%s has %d bytes, and only a file of up to %d MiB can be rewritten.", p.quoted(), info.Size(), MaxRewrite>>20).
				WithRecovery("Append to it, or remove it and write it anew.")
		case total > maxRewriteTotal:
			return nil, fault.New(CodeTooLarge, "The files have more than %d MiB together.", maxRewriteTotal>>20).
				WithRecovery("Change fewer at a time.")
		}
	}
	return versions, nil
}

func sameFile(a, b Path) *fault.Error {
	return fault.New(CodeSameFile, "%s and %s are one and the same.", a.quoted(), b.quoted())
}

func (v *version) read() (Content, error) {
	if v.info == nil {
		return Content{Path: v.path}, nil
	}
	file, _, err := v.path.open(os.O_RDONLY)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	data := make([]byte, v.info.Size())
	if _, err := io.ReadFull(file, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Content{}, changed(v.path)
	} else if err != nil {
		return Content{}, err
	}
	v.sum = sha256.Sum256(data)
	return Content{Path: v.path, Data: data, Exists: true, Mode: v.info.Mode().Perm()}, nil
}

// writeFor returns nil if the file is as wanted already.
func (v version) writeFor(wanted Content) *write {
	w := &write{path: v.path, old: v.info, perm: wanted.Mode.Perm()}
	if !wanted.Exists {
		if v.info == nil {
			return nil
		}
		return w
	}
	if v.info != nil && w.mode().Perm() == v.info.Mode().Perm() && sha256.Sum256(wanted.Data) == v.sum {
		return nil
	}
	w.content = bytes.NewReader(wanted.Data)
	return w
}

// isCurrent compares the content too, because a file's time moves in coarse steps.
func (v version) isCurrent() bool {
	if v.info != nil {
		file, _, err := v.path.open(os.O_RDONLY)
		if err != nil {
			return false
		}
		defer file.Close()
		sum := sha256.New()
		if _, err := io.CopyN(sum, file, v.info.Size()); err != nil || !bytes.Equal(sum.Sum(nil), v.sum[:]) {
			return false
		}
	}
	return v.path.isStill(v.info)
}

// isStill says whether p looks as it did. A nil stands for nothing.
func (p Path) isStill(then fs.FileInfo) bool {
	now, err := p.look()
	if now == nil || then == nil {
		return err == nil && now == nil && then == nil
	}
	return os.SameFile(now, then) && now.Mode() == then.Mode() && now.Size() == then.Size() && now.ModTime().Equal(then.ModTime())
}
