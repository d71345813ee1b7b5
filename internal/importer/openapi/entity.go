package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// entity is an object in a response, on its way to becoming a model.
type entity struct {
	name string
	// owner is what the description calls it, which tells what a field named "value" holds.
	owner  string
	schema *schema
	fields []*field
	// ids are the kinds of ID that its fields hold, its own first.
	ids []idField
}

type idField struct{ name, kind string }

// field is one property of an entity.
type field struct {
	name   string
	schema *schema
	// leaf is the schema within any lists and maps.
	leaf     *schema
	class    sensitive.Class
	freeform bool
	// orText says that the API may send a scalar in place of the object or list.
	orText bool
}

// entityOf names an object that has no name of its own by where it was found.
func (d *description) entityOf(s *schema, found string) *entity {
	if known := d.entities[s.identity]; known != nil {
		return known
	}
	e := &entity{name: d.modelNames.claim(cmp.Or(pascal(s.name), found, "Object")), owner: cmp.Or(s.name, found), schema: s}
	d.entities[s.identity] = e
	return e
}

func (d *description) fieldsOf(e *entity) []*field {
	if e.fields != nil {
		return e.fields
	}
	for _, p := range e.schema.properties {
		given := d.of(p.node)
		if given.writeOnly || p.name == "" || p.name == "*" || given.properties == nil && given.values == nil && given.kind == objectKind && d.isClosed(given) {
			continue
		}
		f := &field{name: p.name, schema: d.structured(given), freeform: !d.isDescribed(given, 0)}
		f.orText = !f.schema.isScalar() && given.kind == "" && slices.ContainsFunc(given.variants, (*schema).isScalar)
		for f.leaf = f.schema; !f.freeform && d.inner(f.leaf) != nil; {
			f.leaf = d.inner(f.leaf)
		}
		f.class = sensitive.Classify(sensitive.Field{Name: f.name, Owner: e.owner, Format: f.leaf.format, Shape: f.shape()})
		if given.expandable {
			f.class = sensitive.Harmless // an ID, whatever it is the ID of
		}
		e.fields = append(e.fields, f)
	}
	// A webhook's URL holds its token.
	if url := e.field("url"); url != nil && strings.Contains(strings.ToLower(e.owner), "webhook") && e.field("token") != nil {
		url.class = sensitive.Credential
	}
	return e.fields
}

// inner returns the schema of a list's items or a map's values, or nil.
func (d *description) inner(s *schema) *schema {
	switch {
	case s.kind == arrayKind:
		return d.structured(d.of(s.items))
	case s.kind == objectKind && s.properties == nil:
		return d.structured(d.of(s.values))
	}
	return nil
}

func (e *entity) field(name string) *field {
	if i := slices.IndexFunc(e.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return e.fields[i]
	}
	return nil
}

func (e *entity) kindOf(name string) string {
	if i := slices.IndexFunc(e.ids, func(id idField) bool { return id.name == name }); i >= 0 {
		return e.ids[i].kind
	}
	return ""
}

func (f *field) shape() sensitive.Shape {
	switch {
	case f.leaf.kind == booleanKind || f.leaf.enum != nil:
		return sensitive.Flag
	case f.leaf.kind == integerKind || f.leaf.kind == numberKind:
		return sensitive.Number
	case f.leaf.properties != nil && f.leaf != f.schema:
		return sensitive.Objects
	case f.leaf.kind == objectKind:
		return sensitive.Object
	}
	return sensitive.Text
}

// child returns the entity that a field holds, or nil if it is shown as one value or not at all.
func (d *description) child(e *entity, f *field) *entity {
	if f.freeform || f.class != sensitive.Harmless || f.leaf.properties == nil {
		return nil
	}
	isNew := d.entities[f.leaf.identity] == nil
	child := d.entityOf(f.leaf, e.name+pascal(f.name))
	if isNew && f.leaf.name == "" {
		child.owner = f.name
	}
	return child
}

// model declares the fields that some presenter shows, and those that a person may want to.
func (g *generator) model(e *entity) manifest.Model {
	var m manifest.Model
	fields := slices.Clone(e.fields)
	if len(e.ids) > 0 { // a model's first ID identifies it
		slices.SortStableFunc(fields, func(a, b *field) int {
			return cmp.Compare(rankOf(a.name != e.ids[0].name), rankOf(b.name != e.ids[0].name))
		})
	}
	for _, f := range fields {
		switch {
		case f.class == sensitive.Credential:
			m.Hidden = append(m.Hidden, f.name)
			g.report.Hidden.Add(f.name, e.name)
		case f.class == sensitive.Personal && g.shown[f]:
			m.Fields = append(m.Fields, manifest.Entry[manifest.Field]{Name: f.name, Value: manifest.Field{Type: model.String}})
			m.Masked = append(m.Masked, manifest.Entry[model.Mask]{Name: f.name, Value: model.MaskFull})
			g.report.Masked.Add(f.name, e.name)
			if g.lookups[f] {
				m.Lookup = append(m.Lookup, f.name)
			}
		case f.freeform && f.class == sensitive.Harmless:
			m.Fields = append(m.Fields, manifest.Entry[manifest.Field]{Name: f.name, Value: manifest.Field{Type: model.JSON}})
			g.report.Freeform.Add(f.name, e.name)
		case g.shown[f]:
			m.Fields = append(m.Fields, manifest.Entry[manifest.Field]{Name: f.name, Value: g.declare(e, f)})
		}
	}
	// A hidden name that reads like a declared one must be declared itself.
	for _, name := range m.Hidden {
		head, _, _ := strings.Cut(name, ".")
		if slices.ContainsFunc(m.Fields, func(other manifest.Entry[manifest.Field]) bool { return spell.Fold(other.Name) == spell.Fold(head) }) {
			m.Fields.Set(name, manifest.Field{Type: model.String})
		}
	}
	return m
}

func rankOf(later bool) int {
	if later {
		return 1
	}
	return 0
}

var (
	scalarTypes = map[kind]model.Type{stringKind: model.String, integerKind: model.Integer, numberKind: model.Number, booleanKind: model.Boolean}
	// outsidersText names fields that people write freely.
	outsidersText = wordSet("title subject body description message content text comment note notes summary bio")
)

func (g *generator) declare(e *entity, f *field) manifest.Field {
	leaf := manifest.Field{Type: scalarTypes[f.leaf.kind]}
	if child := g.child(e, f); child != nil {
		leaf = manifest.Field{Model: child.name}
	} else if f.leaf == f.schema {
		leaf.ID = cmp.Or(e.kindOf(f.name), g.foreignKind(e, f))
	}
	declared := g.wrap(f.schema, leaf)
	declared.Untrusted = f.leaf.kind == stringKind && f.leaf.enum == nil && outsidersText[spell.Fold(f.name)]
	if declared.Rule = ruleOf(f.leaf, cmp.Or(f.schema.description, f.leaf.description)); f.orText {
		declared.Format = model.FormatText
	}
	return declared
}

// wrap puts the lists and maps of a schema around its leaf.
func (g *generator) wrap(s *schema, leaf manifest.Field) manifest.Field {
	inner := g.inner(s)
	switch {
	case inner == nil:
		return leaf
	case s.kind == arrayKind:
		return manifest.Field{Items: new(g.wrap(inner, leaf))}
	}
	return manifest.Field{Type: model.Map, Items: new(g.wrap(inner, leaf))}
}

// ruleOf returns what an agent must know to read a scalar: its unit, or what its codes mean.
func ruleOf(s *schema, description string) string {
	const mostCodes = 16
	switch {
	case !s.isScalar() || s.kind == booleanKind:
		return ""
	case s.format == "unix-time" || s.format == "unixtime":
		return "Seconds since the Unix epoch."
	case s.kind != stringKind && len(s.enum) > 1 && len(s.enumTitles) == len(s.enum):
		codes := make([]string, len(s.enum))
		for i := range codes {
			codes[i] = fmt.Sprintf("%s = %s", s.enum[i], s.enumTitles[i])
		}
		return spell.List(codes, mostCodes) + "."
	}
	return importer.Rule(plain(description), s.kind != stringKind)
}
