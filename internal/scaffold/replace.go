package scaffold

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lotse-mcp/lotse/internal/importer/merge"
)

// staged is an edit whose contents, new and old, wait beside its file under hidden names.
type staged struct {
	merge.Edit
	path, next, previous string
}

// Write makes all edits in dir or, if one fails, none. Each file is whole at any moment.
func (r *Revision) Write(dir string) error {
	var folders writer
	var all []*staged
	defer func() {
		for _, s := range all {
			_, _ = os.Remove(s.next), os.Remove(s.previous)
		}
		for _, made := range slices.Backward(folders.made) {
			_ = os.Remove(made) // only if it is empty
		}
	}()
	for _, edit := range r.Edits {
		s := &staged{Edit: edit, path: filepath.Join(dir, filepath.FromSlash(edit.Name))}
		all = append(all, s)
		folders.mkdir(filepath.Dir(s.path))
		if err := errors.Join(folders.err, s.stage()); err != nil {
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	for _, s := range all {
		if now, err := os.ReadFile(s.path); !bytes.Equal(now, s.Old) || (err == nil) != (s.Old != nil) {
			return fmt.Errorf("%s changed during the update; nothing was written", s.path)
		}
	}
	for i, s := range all {
		if err := put(s.next, s.path); err != nil {
			for _, done := range slices.Backward(all[:i]) {
				err = errors.Join(err, put(done.previous, done.path))
			}
			return fmt.Errorf("the update was taken back: %w", err)
		}
	}
	return nil
}

// put moves a staged file into its place or, without one, empties the place.
func put(staged, path string) error {
	if staged == "" {
		return os.Remove(path)
	}
	return os.Rename(staged, path)
}

func (s *staged) stage() (err error) {
	var old fs.FileInfo
	if s.Old != nil {
		if s.New != nil { // a link stays a link
			if s.path, err = filepath.EvalSymlinks(s.path); err != nil {
				return err
			}
		}
		if old, err = os.Stat(s.path); err != nil {
			return err
		}
		if s.previous, err = writeBeside(s.path, s.Old, old); err != nil {
			return err
		}
	}
	if s.New != nil {
		s.next, err = writeBeside(s.path, s.New, old)
	}
	return err
}

// writeBeside gives the new file the permissions of the old one, if there is one.
func writeBeside(path string, data []byte, old fs.FileInfo) (string, error) {
	name := filepath.Join(filepath.Dir(path), ".lotse-update-"+rand.Text())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	_, writeErr := file.Write(data)
	return name, errors.Join(err, writeErr, file.Sync(), file.Close())
}
