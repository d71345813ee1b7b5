package walk

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/files"
)

// Start is where one of a search's walks begins.
type Start struct {
	files.Path
	inner []string // the other starts below it, as in a [File.Name]
}

// Starts returns the path or, without one, every root. A root within another
// has a walk of its own, since the outer one may ignore it.
func Starts(roots *files.Roots, path string) ([]Start, error) {
	if path != "" {
		p, err := roots.Resolve(path)
		return []Start{{Path: p}}, err
	}
	var starts []Start
	for _, root := range roots.All() {
		p, err := roots.Resolve(root.Abs()) // to name its files as the other tools do
		if err != nil {
			return nil, err
		}
		start := Start{Path: p}
		for _, other := range roots.All() {
			if rel, err := filepath.Rel(root.Abs(), other.Abs()); err == nil && rel != "." && filepath.IsLocal(rel) {
				start.inner = append(start.inner, filepath.ToSlash(rel)+"/")
			}
		}
		starts = append(starts, start)
	}
	return starts, nil
}

// Own narrows an [Options.Keep] to the files that no other start yields.
func (s Start) Own(keep func(name string) bool) func(name string) bool {
	return func(name string) bool {
		return keep(name) && !slices.ContainsFunc(s.inner, func(folder string) bool { return strings.HasPrefix(name, folder) })
	}
}
