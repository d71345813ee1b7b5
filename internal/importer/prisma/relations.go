package prisma

import (
	"cmp"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/importer/relational"
)

func (c *converter) addRelations(b *block) error {
	for _, f := range b.members {
		other := c.types[f.typeName]
		if !other.hasRows() {
			continue
		}
		var err error
		switch back := opposite(b, f, other); {
		case f.doc.has(mask) || f.doc.has(tenantKey):
			err = f.errorf("%s is a relation; put this annotation on the scalar field that holds its key", f.name)
		case f.attributes.get("relation").named("fields").names() != nil:
			err = c.addForeignKey(b, f, back)
		case back == nil && c.tables[other.name].Skipped == "" && c.tables[b.name].Skipped == "":
			err = f.errorf("the relation %s has no opposite field in %s", f.name, other.name)
		case back != nil && f.list && back.list && f.servedName() != "":
			err = c.addLink(b, f, other, back)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *member) relationName() string { return f.attributes.get("relation").main("name").text }

// servedName is "" for a relation that is not to be followed.
func (f *member) servedName() string {
	if f == nil || f.attributes.has("ignore") || f.doc.has(hide) {
		return ""
	}
	return f.name
}

func opposite(b *block, f *member, other *block) *member {
	for _, back := range other.members {
		if back != f && back.typeName == b.name && back.relationName() == f.relationName() {
			return back
		}
	}
	return nil
}

func (c *converter) addForeignKey(b *block, f, back *member) (err error) {
	t, relation := c.tables[b.name], f.attributes.get("relation")
	k := &relational.ForeignKey{
		Target: c.tables[f.typeName], Named: true, Name: f.servedName(), ReverseName: back.servedName(),
		Cascades: relation.named("onDelete").text == "Cascade" && !t.ReadOnly, Unenforced: c.emulated && !t.ReadOnly,
	}
	if k.From, err = columnsOf(t, relation.named("fields"), f.place); err != nil {
		return err
	}
	if k.To, err = columnsOf(k.Target, relation.named("references"), f.place); err != nil {
		return err
	}
	if len(k.From) != len(k.To) {
		return f.errorf("the relation %s needs as many references as fields", f.name)
	}
	t.ForeignKeys = append(t.ForeignKeys, k)
	return nil
}

// addLink follows Prisma's convention for implicit many-to-many relations: the column A
// belongs to the model whose name sorts first or, within one model, to the field whose name does.
func (c *converter) addLink(b *block, f *member, other *block, back *member) error {
	t, target := c.tables[b.name], c.tables[other.name]
	if t.Uniques == nil || target.Uniques == nil || len(t.Uniques[0]) != 1 || len(target.Uniques[0]) != 1 {
		return f.errorf("the relation %s is many-to-many, so both models need a single @id", f.name)
	}
	l := &relational.Link{Name: f.name, Target: target, From: t.Uniques[0][0], To: target.Uniques[0][0], Near: "A", Far: "B"}
	first, second := t, target
	if cmp.Or(cmp.Compare(b.name, other.name), cmp.Compare(f.name, back.name)) > 0 {
		first, second, l.Near, l.Far = target, t, "B", "A"
	}
	l.Schema, l.Stored = first.Schema, "_"+cmp.Or(f.relationName(), first.Name+"To"+second.Name)
	if longest := longestName[c.Dialect]; longest > 0 && len(l.Stored) > longest {
		l.Stored = l.Stored[:longest]
	}
	t.Links = append(t.Links, l)
	return nil
}

var longestName = map[sqldb.Dialect]int{sqldb.DialectPostgres: 63, sqldb.DialectMySQL: 64}
