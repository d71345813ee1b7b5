package search

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/fault"
)

// globFilter keeps the files that match any plain glob, if there is one, and
// no glob with "!". The latter also leave out whole folders.
//
// A glob without a slash is for a name at any depth. One with a slash may start
// from the searched folder or from its root, or be absolute: agents write all three,
// and a wrong guess would look like a search without hits.
func globFilter(list string, start files.Path) (func(name string) bool, error) {
	var wanted, unwanted []string
	for _, given := range splitGlobs(list) {
		glob, negated := strings.CutPrefix(given, "!")
		if !doublestar.ValidatePattern(glob) {
			return nil, fault.New(fault.CodeInvalidArguments, "The glob %s is malformed.", fault.Quote(given)).
				WithRecovery(`Close each [ and {, or put \ before it.`)
		}
		switch {
		case glob == "":
		case negated:
			unwanted = append(unwanted, strings.TrimSuffix(glob, "/"))
		case strings.HasSuffix(glob, "/"):
			wanted = append(wanted, glob+"**")
		case !strings.ContainsAny(glob, "*?[{"): // a plain name may be a folder's
			wanted = append(wanted, glob, glob+"/**")
		default:
			wanted = append(wanted, glob)
		}
	}
	if info, err := start.Root.Lstat(start.Rel); err == nil && !info.IsDir() {
		start.Rel = filepath.Dir(start.Rel)
	}
	root, folder := filepath.ToSlash(start.Root.Name())+"/", filepath.ToSlash(start.Rel)
	anyMatches := func(globs []string, name string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			if !strings.Contains(glob, "/") {
				return doublestar.MatchUnvalidated(glob, path.Base(name))
			}
			glob = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(glob, root), "./"), "/")
			return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, path.Join(folder, name))
		})
	}
	return func(name string) bool {
		for part := name; unwanted != nil && part != "."; part = path.Dir(part) {
			if anyMatches(unwanted, part) {
				return false
			}
		}
		return wanted == nil || anyMatches(wanted, name)
	}, nil
}

// splitGlobs splits at the commas that are no part of a glob.
func splitGlobs(list string) (globs []string) {
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(0, depth-1)
		case ',':
			if depth == 0 {
				globs, start = append(globs, strings.TrimSpace(list[start:i])), i+1
			}
		}
	}
	return append(globs, strings.TrimSpace(list[start:]))
}
