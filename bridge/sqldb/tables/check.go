package tables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/model"
)

type checker struct {
	tables   map[string]*Table
	mistakes []error
}

func (c *Catalog) check() []error {
	k := checker{tables: map[string]*Table{}}
	for _, t := range c.tables {
		k.tables[t.Name] = t
	}
	for _, t := range c.tables {
		k.checkTable(t)
		for _, r := range t.Relations {
			k.checkRelation(t, r)
		}
	}
	return k.mistakes
}

func (k *checker) report(place string, t *Table, format string, args ...any) {
	k.mistakes = append(k.mistakes, model.Mistakef(place, "table %s %s", t.Name, fmt.Sprintf(format, args...)))
}

// field reports a name that is no field of t.
func (k *checker) field(place string, t *Table, name string) *model.Field {
	f := t.Model.Field(name)
	if f == nil {
		k.report(place, t, "has no field %q. %s", name, spell.Hint(name, t.Model.Names()))
	}
	return f
}

func (k *checker) checkTable(t *Table) {
	names := []string{t.Stored.Schema, t.Stored.Name}
	for _, name := range t.Key {
		k.field(t.Place, t, name)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Columns)) {
		column := t.Columns[name]
		k.field(t.Place, t, name)
		if column.Epoch != "" && !slices.Contains(Epochs, column.Epoch) || column.Generate != "" && !slices.Contains(Generators, column.Generate) {
			k.report(t.Place, t, "has an unknown epoch or generator for %s", name)
		}
	}
	stored := map[string]*model.Field{}
	for _, f := range t.Model.Fields {
		// Case is ignored, as SQLite and MySQL do.
		if other := stored[strings.ToLower(t.column(f.Name))]; other != nil && other.Conceals() != f.Conceals() {
			k.report(t.Place, t, "reads one column as both %s and %s, of which only one is concealed", other.Name, f.Name)
		}
		stored[strings.ToLower(t.column(f.Name))], names = f, append(names, t.column(f.Name))
	}
	if strings.Contains(strings.Join(names, ""), mark) {
		k.report(t.Place, t, "has a NUL character in a name")
	}
	switch r := t.relation(t.Tenant); {
	case t.Tenant == "":
	case t.Shared:
		k.report(t.Place, t, "cannot both have a tenant and be shared")
	case t.Model.Field(t.Tenant) == nil && (r == nil || !r.refers()):
		k.report(t.Place, t, "has the tenant %q, which is neither a field nor a relation by its own foreign key", t.Tenant)
	}
	if t.Key == nil && (t.Deletable || slices.ContainsFunc(t.Model.Fields, isFillable)) {
		k.report(t.Place, t, "needs a key to be written")
	}
}

func isFillable(f *model.Field) bool {
	return slices.Contains(f.Fill, model.Create) || slices.Contains(f.Fill, model.Update)
}

func (k *checker) checkRelation(t *Table, r *Relation) {
	if r.target = k.tables[r.Target]; r.target == nil {
		k.report(r.Place, t, "relates to %q, which is no table. %s", r.Target, spell.Hint(r.Target, slices.Sorted(maps.Keys(k.tables))))
		return
	}
	if len(r.On) == 0 || r.Through != nil && (len(r.Through.On) == 0 || !r.Many) {
		k.report(r.Place, t, "needs columns for the relation %s, which must be to many if it goes through another table", r.Name)
		return
	}
	if r.Through != nil {
		for _, link := range r.On {
			k.field(r.Place, t, link.From)
		}
		for _, link := range r.Through.On {
			k.field(r.Place, r.target, link.To)
		}
		return
	}
	for _, link := range r.On {
		// What is equal to a concealed value gives it away.
		if from, to := k.field(r.Place, t, link.From), k.field(r.Place, r.target, link.To); from != nil && to != nil && !concealedAlike(t, from, r.target, to) {
			k.report(r.Place, t, "joins %s to %s.%s, so that the one that is shown gives the other away; conceal both alike, or drop the relation %s",
				link.From, r.Target, link.To, r.Name)
		}
	}
}

func concealedAlike(a *Table, aField *model.Field, b *Table, bField *model.Field) bool {
	reveals := func(t *Table, f, other *model.Field, otherTable *Table) bool {
		isOwnTenant := otherTable.Tenant == other.Name // the caller knows that value
		return slices.Contains(t.Shown, f.Name) && !isOwnTenant &&
			(other.Hidden && (f.Mask != model.MaskFull || f.Lookup) || other.Mask != "" && (f.Mask != other.Mask && f.Mask != model.MaskFull || f.Lookup && !other.Lookup))
	}
	return !reveals(a, aField, bField, b) && !reveals(b, bField, aField, a)
}
