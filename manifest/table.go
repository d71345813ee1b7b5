package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb/tables"
	"github.com/lotse-mcp/lotse/present"
)

// Table is a table or view that the table tools serve.
type Table struct {
	Origin
	// What its rows are, for the agent.
	Description string `key:"description"`
	// The name of its source. Needed only where there are several databases.
	Source string `key:"source"`
	// Its schema in the database. The default is the connection's.
	Schema string `key:"schema"`
	// Its name in the database. The default is the name that it has here.
	Name string `key:"name"`
	// The presenter of its rows. Only the fields that it shows can be named in a query.
	Returns string `key:"returns,required"`
	// The fields that tell one row from the others. Without them, it cannot be written.
	Key []string `key:"key"`
	// The field that holds the tenant, or the relation that leads to it. The default is the nearest relation that does.
	Tenant string `key:"tenant"`
	// Whether all tenants read the same rows, which none of them may write.
	Shared bool `key:"shared"`
	// Whether its rows may be deleted. Its model's fillable says what may be inserted and updated.
	Deletable bool `key:"deletable"`
	// How fields are stored, where that is not plain.
	Columns Map[TableColumn] `key:"columns"`
	// The ways from its rows to those of other tables.
	Relations Map[Relation] `key:"relations"`
}

// TableColumn says how a field is stored.
type TableColumn struct {
	// Its name in the database.
	Name string `key:"name,short"`
	// The unit in which SQLite holds this time as a number since 1970.
	Epoch tables.Epoch `key:"epoch"`
	// What to store if a write gives no value: a uuid, a random id, now, or on every write the time it was updated.
	Generate tables.Generator `key:"generate"`
}

// Relation leads from a row to rows of another table.
type Relation struct {
	Origin
	// The other table.
	Table string `key:"table,required"`
	// Each of this table's fields with the field there that equals it or, with through, the column of the linking table.
	By Map[string] `key:"by,required"`
	// Whether it leads to any number of rows.
	Many bool `key:"many"`
	// Whether a relation to one row has its foreign key in the other table.
	Reverse bool `key:"reverse"`
	// Whether deleting a row deletes those that it leads to.
	Cascades bool `key:"cascades"`
	// The table that links the two, for a relation of many to many.
	Through *Through `key:"through"`
}

// Through is a table that only links two others.
type Through struct {
	// Its schema in the database.
	Schema string `key:"schema"`
	// Its name in the database.
	Name string `key:"name,required"`
	// Each of its columns with the field of the other table that equals it.
	By Map[string] `key:"by,required"`
}

// catalog is the tables of one source, with their presenters.
type catalog struct {
	*tables.Catalog
	presenters map[*tables.Table]*present.Presenter
	// broken is set after a mistake, which is then the only one to report.
	broken bool
}

func (b *builder) addTables(declared []*Entry[Table]) {
	bySource := map[*source][]*tables.Table{}
	for _, e := range declared {
		s := b.pickSource(e.Value.origin(), "table "+e.Name, e.Value.Source, sqlBackend)
		if s == nil {
			continue
		}
		if s.catalog == nil {
			s.catalog = &catalog{Catalog: &tables.Catalog{}, presenters: map[*tables.Table]*present.Presenter{}}
		}
		p := b.presenter(e.Value.placeOf("returns"), e.Value.Returns)
		t := newTable(e.Name, &e.Value, p)
		b.stateTable(s, e.Name, e.Value, t.Model)
		s.catalog.presenters[t], s.catalog.broken = p, s.catalog.broken || p == standIn
		bySource[s] = append(bySource[s], t)
	}
	for _, name := range slices.Sorted(maps.Keys(b.sources)) {
		if s := b.sources[name]; s.catalog != nil && !s.catalog.broken {
			b.openCatalog(s.catalog, bySource[s])
		}
	}
}

func (b *builder) openCatalog(c *catalog, declared []*tables.Table) {
	var mistakes []error
	c.Catalog, mistakes = tables.NewCatalog(declared)
	c.broken = mistakes != nil
	b.app.Reject(mistakes...)
	var names []string
	for _, t := range c.Unserved {
		names = append(names, t.Name)
	}
	if names != nil {
		b.app.Notice("not serving these tables, which have no path to the tenant and are not marked shared: " + strings.Join(names, ", "))
	}
}

func newTable(name string, declared *Table, p *present.Presenter) *tables.Table {
	t := &tables.Table{
		Name: name, Description: declared.Description, Stored: tables.Stored{Schema: declared.Schema, Name: cmp.Or(declared.Name, name)},
		Model: p.Spec().Model, Shown: p.Fields(), Key: declared.Key, Columns: map[string]tables.Column{},
		Tenant: declared.Tenant, Shared: declared.Shared, Deletable: declared.Deletable, Place: declared.place(),
	}
	for _, e := range declared.Columns {
		t.Columns[e.Name] = tables.Column(e.Value)
	}
	for i := range declared.Relations {
		r := &declared.Relations[i].Value
		relation := &tables.Relation{
			Name: declared.Relations[i].Name, Target: r.Table, On: links(r.By), Many: r.Many || r.Through != nil,
			Reverse: r.Reverse, Cascades: r.Cascades, Place: r.place(),
		}
		if r.Through != nil {
			relation.Through = &tables.Through{Stored: tables.Stored{Schema: r.Through.Schema, Name: r.Through.Name}, On: links(r.Through.By)}
		}
		t.Relations = append(t.Relations, relation)
	}
	return t
}

func links(by Map[string]) []tables.Link {
	out := make([]tables.Link, len(by))
	for i, e := range by {
		out[i] = tables.Link{From: e.Name, To: e.Value}
	}
	return out
}
