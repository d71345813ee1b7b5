package relational

import (
	"fmt"
	"slices"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// bindTenants gives each table the first of the named columns that it has, and follows these to the keys that they refer to.
func (s *Schema) bindTenants(names []string) error {
	for _, name := range names {
		var others []string
		found := false
		for _, t := range s.Tables {
			c := t.columnLike(name)
			if others, found = append(others, namesOf(t.Columns)...), found || c != nil && t.imported(); t.Tenant == nil && !t.Shared {
				t.Tenant = c
			}
		}
		if !found {
			slices.Sort(others)
			return fmt.Errorf("no table has the tenant column %q. %s", name, spell.Hint(name, slices.Compact(others)))
		}
	}
	for changed := true; changed; {
		changed = false
		for _, t := range s.Tables {
			for _, k := range t.ForeignKeys {
				if i := slices.Index(k.From, t.Tenant); i >= 0 && k.Target.Tenant == nil && !k.Target.Shared {
					k.Target.Tenant, changed = k.To[i], true
				}
			}
		}
	}
	return nil
}

// columnLike also accepts another spelling, since a table that is missed might reach the tenant by a wrong path.
func (t *Table) columnLike(name string) *Column {
	if c := t.Column(name); c != nil {
		return c
	}
	for _, c := range t.Columns {
		if spell.Fold(c.Name) == spell.Fold(name) || spell.Fold(c.StoredName()) == spell.Fold(name) {
			return c
		}
	}
	return nil
}

func hasTenants(tables []*Table) bool {
	return slices.ContainsFunc(tables, func(t *Table) bool { return t.Tenant != nil })
}

// unserved names the tables that have no path to the tenant and are not shared.
func unserved(tables []*Table) (names []string) {
	if !hasTenants(tables) {
		return nil
	}
	bound := map[*Table]bool{}
	leads := func(k *ForeignKey) bool { return bound[k.Target] && (!k.Named || k.Name != "") }
	for changed := true; changed; {
		changed = false
		for _, t := range tables {
			if !bound[t] && !t.Shared && (t.Tenant != nil || slices.ContainsFunc(t.references(), leads)) {
				bound[t], changed = true, true
			}
		}
	}
	for _, t := range tables {
		if !bound[t] && !t.Shared {
			names = append(names, t.Name)
		}
	}
	return names
}
