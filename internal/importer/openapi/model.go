package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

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
	outsidersText = spell.Set("title subject body description message content text comment note notes summary bio")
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
	declared.Rule = cmp.Or(ruleOf(f.leaf, cmp.Or(f.schema.description, f.leaf.description)), g.moneyRule(e, f))
	if f.orText {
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
