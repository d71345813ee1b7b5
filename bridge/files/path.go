package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// CodeOutsideRoots is the error for a path that leads out of the roots.
const CodeOutsideRoots = "OutsideRoots"

// Path is a place within one root. It need not exist.
type Path struct {
	Root *os.Root
	// Rel is for the methods of Root. It is "." for the root itself.
	Rel string

	first bool
}

// Abs is for another program. Lotse itself goes through Root.
func (p Path) Abs() string { return filepath.Join(p.Root.Name(), p.Rel) }

// String is how an answer names the path: relative in the first root, and else absolute.
func (p Path) String() string {
	if p.first {
		return filepath.ToSlash(p.Rel)
	}
	return filepath.ToSlash(p.Abs())
}

// Join returns a path below p, for names that were read from its folder.
func (p Path) Join(names ...string) Path {
	p.Rel = filepath.Join(p.Rel, filepath.Join(names...))
	return p
}

// Resolve follows every link in a path, which is absolute or relative to the first root.
func (r *Roots) Resolve(name string) (Path, error) { return r.resolve(name, true) }

// ResolveLink is [Roots.Resolve] for a path that means a link itself, if it ends in one.
func (r *Roots) ResolveLink(name string) (Path, error) { return r.resolve(name, false) }

func (r *Roots) resolve(name string, followLast bool) (Path, error) {
	if strings.ContainsRune(name, 0) {
		return Path{}, fault.New(fault.CodeInvalidArguments, "A path cannot hold a NUL character.")
	}
	full := filepath.FromSlash(name)
	if !filepath.IsAbs(full) {
		full = filepath.Join(r.roots[0].Name(), full)
	}
	full, last := filepath.Clean(full), ""
	if !followLast {
		full, last = filepath.Split(full)
	}
	if actual, err := followLinks(filepath.Clean(full), maxLinks); err == nil {
		for _, p := range r.All() {
			if rel, err := filepath.Rel(p.Root.Name(), filepath.Join(actual, last)); err == nil && filepath.IsLocal(rel) {
				return p.Join(rel), nil
			}
		}
	}
	var names []string
	for _, root := range r.roots {
		names = append(names, filepath.ToSlash(root.Name()))
	}
	return Path{}, fault.New(CodeOutsideRoots, "%s does not lead to a place within the allowed folders.", fault.Quote(name)).
		WithRecovery("Use a path within " + strings.Join(names, " or ") + ".")
}

const maxLinks = 40

// followLinks is [filepath.EvalSymlinks] for a path whose end may be missing, or be a link to what is.
func followLinks(path string, links int) (string, error) {
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual, nil
	}
	dir, name := filepath.Split(path)
	if name == "" {
		return "", fs.ErrNotExist
	}
	dir, err := followLinks(filepath.Clean(dir), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path, nil //nolint:nilerr // it is no link, and whoever uses it learns what else is wrong
	case links == 0:
		return "", errors.New("too many links")
	case !filepath.IsAbs(target):
		target = filepath.Join(dir, target)
	}
	return followLinks(filepath.Clean(target), links-1)
}

// quoted is for a message. A resolved path is short enough to be shown whole.
func (p Path) quoted() string { return strconv.Quote(p.String()) }
