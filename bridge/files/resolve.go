package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

const (
	maxPath   = 4096
	maxLinks  = 40
	onWindows = runtime.GOOS == "windows"
)

// Resolve follows every link in a path, which is absolute, relative to the first root, or starts with "~/".
// Where roots are nested, the path belongs to the earliest that holds it.
func (r *Roots) Resolve(name string) (Path, error) { return r.resolve(name, true) }

// ResolveLink is [Roots.Resolve] for a path that means a link itself, if it ends in one.
// A slash after the link's name makes no difference.
func (r *Roots) ResolveLink(name string) (Path, error) { return r.resolve(name, false) }

func (r *Roots) resolve(name string, followLast bool) (Path, error) {
	switch {
	case strings.ContainsRune(name, 0):
		return Path{}, fault.New(fault.CodeInvalidArguments, "A path cannot hold a NUL character.")
	case len(name) > maxPath:
		return Path{}, fault.New(fault.CodeInvalidArguments, "A path has at most %d bytes, and this one has %d.", maxPath, len(name))
	}
	full := name
	if startsAtHome(filepath.ToSlash(name)) {
		home, err := os.UserHomeDir()
		if err != nil {
			return Path{}, r.outside(name)
		}
		full = home + name[1:]
	}
	at, ahead := split(r.roots[0].Name(), full)
	for links := 0; len(ahead) > 0; {
		if r.isForeignShare(at) {
			return Path{}, r.outside(name)
		}
		// No link is left in at, so a ".." can be taken literally.
		next := filepath.Join(at, ahead[0])
		ahead = ahead[1:]
		target, err := os.Readlink(next)
		if err != nil || len(ahead) == 0 && !followLast {
			at = next // whoever uses the path learns what else is wrong with it
			continue
		}
		if links++; links > maxLinks {
			return Path{}, r.loop(name, next)
		}
		var first []string
		at, first = split(at, target)
		ahead = append(first, ahead...)
	}
	if p, ok := r.locate(at); ok {
		return p, nil
	}
	return Path{}, r.outside(name)
}

// split returns the folder that a path starts from, which is dir if it is relative, and the names that follow.
func split(dir, path string) (start string, names []string) {
	path = filepath.FromSlash(path)
	if onWindows {
		path = filepath.Clean(path) // it drops "link\.." before it looks at the link
	}
	const separator = string(filepath.Separator)
	if volume := filepath.VolumeName(path); volume != "" {
		dir, path = volume+separator, path[len(volume):]
	} else if strings.HasPrefix(path, separator) {
		dir = filepath.VolumeName(dir) + separator
	}
	return dir, slices.DeleteFunc(strings.Split(path, separator), func(name string) bool { return name == "" || name == "." })
}

// isForeignShare tells the paths at which Windows must not even look, as it would log in to their host.
func (r *Roots) isForeignShare(abs string) bool {
	volume := filepath.VolumeName(abs)
	return len(volume) > len("C:") && !slices.ContainsFunc(r.roots, func(root *os.Root) bool {
		return strings.EqualFold(filepath.VolumeName(root.Name()), volume)
	})
}

// locate finds the root of an absolute path that leads through no link.
func (r *Roots) locate(abs string) (Path, bool) {
	if r.isForeignShare(abs) {
		return Path{}, false
	}
	for _, root := range r.All() {
		if rel, err := filepath.Rel(root.Abs(), abs); err == nil && filepath.IsLocal(rel) {
			return root.Join(rel), true
		}
	}
	for _, root := range r.All() {
		if info, err := root.Root.Stat("."); err == nil {
			if rel, ok := below(info, abs); ok && filepath.IsLocal(rel) {
				return root.Join(rel), true
			}
		}
	}
	return Path{}, false
}

func (r *Roots) outside(name string) error {
	var names []string
	for _, root := range r.roots {
		names = append(names, filepath.ToSlash(root.Name()))
	}
	return fault.New(CodeOutsideRoots, "%s does not lead to a place within the allowed folders.", fault.Quote(name)).
		WithRecovery("Use a path within " + strings.Join(names, " or ") + ".")
}

func (r *Roots) loop(name, link string) error {
	p, ok := r.locate(link)
	if !ok {
		return r.outside(name)
	}
	return fault.New(CodeLinkLoop, "The link %s leads in a circle.", p.quoted()).WithRecovery("Remove the link, or use another path.")
}

// stillResolved fails if a link has taken the place of a folder on the way to p.
// Such a link cannot lead out of the root, but it could lead past a guard or a lock.
func (p Path) stillResolved() error {
	for dir := p.parent(); dir.Rel != "."; dir = dir.parent() {
		if _, err := dir.Root.Readlink(dir.Rel); err == nil {
			return changed(dir)
		}
	}
	return nil
}

// look returns what is at p, be it a link, or nil if nothing is.
func (p Path) look() (fs.FileInfo, error) {
	info, err := p.Root.Lstat(p.Rel)
	if os.IsNotExist(err) {
		return nil, nil
	}
	return info, Explain(p, err)
}
