//go:build !unix

package walk

import (
	"errors"
	"io/fs"
	"os"

	"github.com/lotse-mcp/lotse/bridge/files"
)

// handle is an open folder.
type handle struct{ root *os.Root }

func openFolder(dir files.Path) (handle, error) { return handle{dir.Root}.enter(dir.Rel) }

func (h handle) close() { _ = h.root.Close() } // it was only read

func (h handle) entries() ([]fs.DirEntry, error) {
	dir, err := h.root.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

func (h handle) enter(name string) (handle, error) {
	root, err := h.root.OpenRoot(name)
	return handle{root}, err
}

func (h handle) open(name string) (*Reader, error) {
	file, err := h.root.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Reader{file: file, size: info.Size()}, nil
}

// Reader reads one file.
type Reader struct {
	file         *os.File
	offset, size int64
}

// Close must be called once.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) readAt(p []byte, offset int64) (int, error) { return r.file.ReadAt(p, offset) }
