package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"
)

// useCopyOfIndex keeps git diff from locking and rewriting the repository's index, which it does
// whatever GIT_OPTIONAL_LOCKS says, and which would make a commit fail that runs at the same time.
func (r *Repository) useCopyOfIndex(ctx context.Context) (discard func(), err error) {
	gitDir, err := r.gitDir(ctx)
	if err != nil {
		return nil, err
	}
	original := filepath.Join(gitDir, "index")
	if info, _ := os.Stat(original); info == nil || !info.Mode().IsRegular() {
		return func() {}, nil // there is nothing to refresh, or git will say what is wrong
	}
	dir, err := os.MkdirTemp("", "lotse-index-")
	if err != nil {
		return func() {}, nil //nolint:nilerr // without a temporary folder, the real index gives the same answer
	}
	discard = func() { _ = os.RemoveAll(dir) }
	index := filepath.Join(dir, "index")
	if err := copyWithTime(original, index); err != nil {
		discard()
		return nil, err
	}
	r.env = append(r.env, "GIT_INDEX_FILE="+index)
	return discard, nil
}

// copyWithTime keeps the time, by which git tells the files that may have changed as the index was written.
func copyWithTime(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
