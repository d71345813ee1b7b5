package files

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Open opens a regular file for reading. It refuses anything else without blocking, and its errors are faults.
func (p Path) Open() (*os.File, error) {
	file, _, err := p.open(os.O_RDONLY)
	return file, Explain(p, err)
}

func (p Path) open(flag int) (*os.File, fs.FileInfo, error) {
	// Merely opening a device can set it off, so look first.
	info, err := p.Root.Stat(p.Rel)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, notAFile(p, info.Mode())
	}
	// A pipe may have taken its place since.
	file, err := p.Root.OpenFile(p.Rel, flag|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	if info, err = file.Stat(); err == nil && !info.Mode().IsRegular() {
		err = notAFile(p, info.Mode())
	}
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, nil, err
	}
	return file, info, nil
}

// ReadDir describes what a folder holds, sorted by name. It follows no link among the entries.
func (p Path) ReadDir() ([]fs.FileInfo, error) {
	dir, err := p.openFolder()
	if err != nil {
		return nil, Explain(p, err)
	}
	defer dir.Close()
	infos, err := dir.Readdir(-1)
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return infos, Explain(p, err)
}

func (p Path) openFolder() (*os.File, error) {
	return p.Root.OpenFile(p.Rel, os.O_RDONLY|onlyFolder, 0)
}
