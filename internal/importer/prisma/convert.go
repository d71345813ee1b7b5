package prisma

import (
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/bridge/sqldb/tables"
	"github.com/lotse-mcp/lotse/internal/importer/relational"
	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
)

type converter struct {
	relational.Schema
	types  map[string]*block
	tables map[string]*relational.Table
	// emulated says that Prisma's client keeps the relations, and the database has no foreign keys.
	emulated bool
}

func convert(blocks []*block, dsn string) (_ *relational.Schema, err error) {
	c := &converter{types: map[string]*block{}, tables: map[string]*relational.Table{}}
	var datasource *block
	for _, b := range blocks {
		switch first := c.types[b.name]; {
		case b.keyword == "datasource":
			datasource = b
		case b.keyword == "generator":
		case first != nil:
			return nil, b.errorf("%s is declared twice; the first is at %s:%d", b.name, first.file, first.line)
		default:
			c.types[b.name] = b
		}
	}
	if c.Dialect, err = dialectOf(datasource, dsn); err != nil {
		return nil, err
	}
	c.emulated = datasource != nil && slices.ContainsFunc(datasource.members, func(m *member) bool {
		return (m.name == "relationMode" || m.name == "referentialIntegrity") && m.setting.text == "prisma"
	})
	models := slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return !b.hasRows() })
	for _, step := range []func(*block) error{c.addTable, c.addKeys, c.addRelations} {
		for _, b := range models {
			if err := step(b); err != nil {
				return nil, err
			}
		}
	}
	return &c.Schema, nil
}

func (b *block) hasRows() bool { return b != nil && (b.keyword == "model" || b.keyword == "view") }

func (c *converter) addTable(b *block) error {
	t := &relational.Table{
		Name: b.name, Stored: b.stored(), Schema: b.attributes.get("schema").main("name").text, Comment: b.doc.comment(),
		ReadOnly: b.keyword == "view", Untraced: b.keyword == "view", Shared: b.doc.has(shared),
	}
	c.Tables, c.tables[b.name] = append(c.Tables, t), t
	for _, f := range b.members {
		if c.types[f.typeName].hasRows() {
			continue
		}
		column, err := c.column(f)
		if err != nil {
			return err
		}
		if t.Columns = append(t.Columns, column); !f.doc.has(tenantKey) {
			continue
		} else if t.Tenant != nil || t.Shared {
			return f.errorf("%s cannot have this tenant key, as it has another or is shared", b.name)
		}
		t.Tenant = column
	}
	if b.attributes.has("ignore") {
		t.Skipped = "it is marked @@ignore"
	} else if b.doc.has(hide) {
		t.Skipped, t.Withheld = "it is marked @lotse.hide", true
	}
	return nil
}

var (
	scalars = map[string]relational.Type{
		"String": relational.Text, "Int": relational.Integer, "BigInt": relational.Integer, "Float": relational.Float, "Decimal": relational.Decimal,
		"Boolean": relational.Boolean, "DateTime": relational.Instant, "Json": relational.JSON, "Bytes": relational.Bytes, "Unsupported": relational.Text,
	}
	// natives are the native types whose values differ from their scalar's.
	natives = map[string]relational.Type{
		"Uuid": relational.UUID, "Date": relational.Date, "Time": relational.TimeOfDay, "Timetz": relational.Text, "Money": relational.Text,
		"Real": relational.SmallFloat, "Float": relational.SmallFloat, "Xml": relational.AsText,
	}
	// clientDefaults are made by Prisma's client. For ulid there is no stand-in, so the agent gives one.
	clientDefaults = map[string]tables.Generator{
		"uuid": tables.GenerateUUID, "cuid": tables.GenerateID, "nanoid": tables.GenerateID, "now": tables.GenerateNow, "ulid": "",
	}
)

func (c *converter) column(f *member) (*relational.Column, error) {
	kind, err := c.typeOf(f)
	column := &relational.Column{
		Name: f.name, Stored: f.stored(), Comment: f.doc.comment(), Type: kind,
		Nullable: f.optional || f.list, // Prisma makes no list column NOT NULL
		Omitted:  f.attributes.has("ignore") || f.typeName == "Unsupported",
	}
	if column.Omitted && !f.attributes.has("ignore") {
		c.Warnings = append(c.Warnings, f.errorf("%s is left out, as its type is Unsupported", f.name).Error())
	}
	if f.doc.has(hide) {
		column.Class = sensitive.Credential
	} else if f.doc.has(mask) {
		column.Class = sensitive.Personal
	}
	if c.Dialect == sqldb.DialectSQLite && column.HasDate() {
		column.Epoch = tables.Milliseconds
	}
	initial := f.attributes.get("default").main("value")
	generator, byClient := clientDefaults[initial.text]
	switch {
	case f.attributes.has("updatedAt") && column.HasDate():
		column.Generate = tables.GenerateUpdated
	case initial.isCall && byClient && (generator != tables.GenerateNow || column.HasDate()):
		column.Generate = generator
	case initial.isCall && initial.text == "autoincrement":
		column.Automatic = true
	default:
		column.HasDefault = f.attributes.has("default")
	}
	return column, err
}

func (c *converter) typeOf(f *member) (relational.Type, error) {
	kind, known := scalars[f.typeName]
	if enum := c.types[f.typeName]; enum != nil && enum.keyword == "enum" {
		kind = relational.Text
		for _, value := range enum.members {
			kind.Enum = append(kind.Enum, value.stored())
		}
	} else if !known {
		names := slices.Concat(slices.Sorted(maps.Keys(scalars)), slices.Sorted(maps.Keys(c.types)))
		return kind, f.errorf("there is no type %s; for a schema in several files, pass their folder. %s", f.typeName, spell.Hint(f.typeName, names))
	}
	for _, a := range f.attributes {
		// The prefix is the datasource's name, which need not be db.
		if _, native, _ := strings.Cut(a.text, "."); natives[native].Kind != "" {
			kind = natives[native]
		}
	}
	kind.List = f.list
	return kind, nil
}

func (c *converter) addKeys(b *block) error {
	t := c.tables[b.name]
	for _, kind := range []string{"id", "unique"} {
		for _, f := range b.members {
			if column := t.Column(f.name); column != nil && f.attributes.has(kind) {
				t.Uniques = append(t.Uniques, []*relational.Column{column})
			}
		}
		for _, a := range b.attributes {
			if a.text != kind || a.named("where").label != "" {
				continue
			}
			columns, err := columnsOf(t, a.main("fields"), a.place)
			if err != nil {
				return err
			}
			t.Uniques = append(t.Uniques, columns)
		}
	}
	return nil
}

func columnsOf(t *relational.Table, list value, at place) (columns []*relational.Column, err error) {
	for _, name := range list.names() {
		if t.Column(name) == nil {
			return nil, at.errorf("%s has no scalar field %s", t.Name, name)
		}
		columns = append(columns, t.Column(name))
	}
	if columns == nil {
		return nil, at.errorf("this names no field of %s", t.Name)
	}
	return columns, nil
}
