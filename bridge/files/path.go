package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Path is a place within one root. It need not exist.
type Path struct {
	Root *os.Root
	// Rel is for the methods of Root. It is "." for the root itself.
	Rel string

	first  bool
	folder bool // only for a guard: a folder is, or will be, at this place
}

// Abs is for another program. Lotse itself goes through Root.
func (p Path) Abs() string { return filepath.Join(p.Root.Name(), p.Rel) }

// String is how an answer names the path: relative in the first root, and else absolute.
func (p Path) String() string {
	if !p.first {
		return filepath.ToSlash(p.Abs())
	}
	name := filepath.ToSlash(p.Rel)
	if startsAtHome(name) {
		return "./" + name
	}
	return name
}

// Join returns a path below p, for names that were read from its folder.
func (p Path) Join(names ...string) Path {
	p.Rel = filepath.Join(p.Rel, filepath.Join(names...))
	return p
}

// parent of a root is the root.
func (p Path) parent() Path {
	p.Rel = filepath.Dir(p.Rel)
	return p
}

// quoted is for a message. A resolved path is short enough to be shown whole.
func (p Path) quoted() string { return strconv.Quote(p.String()) }

func startsAtHome(name string) bool { return name == "~" || strings.HasPrefix(name, "~/") }

// below returns the way from a folder to a path within it. It goes by the
// folder's identity, which no letter case or other spelling of its name can hide.
func below(folder fs.FileInfo, abs string) (rel string, ok bool) {
	for at := abs; ; at = filepath.Dir(at) {
		if info, err := os.Lstat(at); err == nil && os.SameFile(info, folder) {
			rel, err = filepath.Rel(at, abs)
			return rel, err == nil
		}
		if at == filepath.Dir(at) {
			return "", false
		}
	}
}
