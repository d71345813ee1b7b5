package files

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// Protect has every write ask refuse first, for each path that it would make, change or remove.
// Call it before the roots are in use.
func (r *Roots) Protect(refuse func(Path) error) { r.guards = append(r.guards, refuse) }

func (r *Roots) allow(p Path) error {
	for _, refuse := range r.guards {
		if err := refuse(p); err != nil {
			return err
		}
	}
	return nil
}

// GitFolders is a guard for [Roots.Protect] that keeps git's own files unwritable.
func GitFolders(p Path) error {
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(p.Abs())), "/"), ".git") {
		return fault.New(CodeProtected, "%s belongs to git and cannot be changed.", p.quoted())
	}
	return nil
}
