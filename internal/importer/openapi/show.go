package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
)

// Bounds on what a presenter shows.
const (
	maxShownDepth    = 5
	maxDetailFields  = 200
	maxSummaryFields = 8
	maxBriefFields   = 4
)

// pick is a shown field, with what is shown of the entity that it holds.
type pick struct {
	field  *field
	entity *entity
	inner  []pick
}

func count(picks []pick) (leaves int) {
	for _, p := range picks {
		leaves += max(count(p.inner), 1)
	}
	return leaves
}

// detailer picks all that the description declares of an entity, short of the things it only refers to.
type detailer struct {
	*description
	maxDepth int
	leaves   int
	// omitted are the paths of free-form and too deeply nested fields; brief those shown in part.
	omitted, brief []string
}

// detail goes as deep as it can without showing too much.
func (d *description) detail(e *entity) (picks []pick, omitted, brief []string) {
	for depth := maxShownDepth; ; depth-- {
		t := &detailer{description: d, maxDepth: depth}
		if picks = t.all(e, nil, ""); t.leaves <= maxDetailFields || depth == 1 {
			return picks, t.omitted, t.brief
		}
	}
}

func (t *detailer) all(e *entity, enclosing []*entity, prefix string) []pick {
	enclosing = append(slices.Clip(enclosing), e)
	var picks []pick
	for _, f := range t.fieldsOf(e) {
		p := pick{field: f, entity: t.child(e, f)}
		switch {
		case f.class == sensitive.Credential:
			continue
		case p.entity == nil && (!f.freeform || f.class == sensitive.Personal):
			t.leaves++
		case p.entity == nil, t.leaves > maxDetailFields && t.maxDepth > 1:
		case len(enclosing) >= t.maxDepth, slices.Contains(enclosing, p.entity),
			t.standsAlone(p.entity) && slices.ContainsFunc(enclosing, t.standsAlone):
			p.inner = t.highlights(p.entity, maxBriefFields, false)
			if t.leaves += len(p.inner); len(p.inner) < len(t.fieldsOf(p.entity)) && p.inner != nil {
				t.brief = append(t.brief, prefix+f.name)
			}
		default:
			p.inner = t.all(p.entity, enclosing, prefix+f.name+".")
		}
		if p.inner == nil && (p.entity != nil || f.freeform && f.class != sensitive.Personal) {
			t.omitted = append(t.omitted, prefix+f.name)
			continue
		}
		picks = append(picks, p)
	}
	return picks
}

// standsAlone reports whether an entity is a thing that can be fetched itself, and not just a part of one.
func (d *description) standsAlone(e *entity) bool {
	const fewFields = 6
	fields := d.fieldsOf(e)
	return len(fields) > fewFields && (e.ids != nil || e.field("login") != nil || e.field("id") != nil && e.field("url") != nil)
}

// worth says how much a field tells in a list, by its folded name.
var worth = func() map[string]int {
	table := map[string]int{}
	for score, names := range map[int]string{
		95: "id uuid number",
		90: "title name fullname login username subject displayname tagname path filename slug sha key label",
		80: "state status conclusion",
		75: "amount total amountdue amounttotal price unitamount balance currency score",
		62: "type kind role event action",
		58: "user author owner creator actor sender customer",
		55: "createdat created timestamp date",
		52: "labels description summary",
		48: "updatedat updated private",
		38: "startedat dueon version assignee assignees draft active enabled merged size count language category priority severity quantity",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = score
		}
	}
	return table
}()

const leastWorth = 20

var prose = wordSet("body content message text")

func (e *entity) worthOf(f *field) int {
	name := spell.Fold(f.name)
	hasTitle := slices.ContainsFunc(e.fields, func(other *field) bool {
		return slices.Contains([]string{"title", "name", "subject", "path"}, spell.Fold(other.name))
	})
	switch {
	case f.class != sensitive.Harmless || f.freeform || f.schema.deprecated || len(f.leaf.enum) == 1:
		return 0
	case len(e.ids) > 0 && e.ids[0].name == f.name:
		return 100
	case name == "id" && len(e.ids) > 0 && e.field(e.ids[0].name).leaf.kind == integerKind:
		return 0 // beside the number that tools take, it would be passed in its place
	case prose[name] && !hasTitle && f.leaf.kind == stringKind:
		return 85
	case worth[name] != 0:
		return worth[name]
	case prose[name] || name == "nodeid" || name == "gravatarid" || strings.HasSuffix(name, "url") || strings.HasSuffix(name, "links"):
		return 1
	case e.kindOf(f.name) != "" || f.leaf.enum != nil || name == "ref":
		return 33
	case strings.HasSuffix(name, "name") || strings.HasSuffix(name, "id"):
		return 30
	}
	return leastWorth
}

// highlights picks the fields that tell one entity from the next, the most telling first.
func (d *description) highlights(e *entity, most int, nested bool) []pick {
	var picks []pick
	scores := map[*field]int{}
	for _, f := range d.fieldsOf(e) {
		p := pick{field: f, entity: d.child(e, f)}
		if scores[f] = e.worthOf(f); p.entity != nil && nested {
			p.inner = d.label(p.entity)
			if p.inner != nil && prose[spell.Fold(p.inner[0].field.name)] {
				scores[f] = max(scores[f], 70) // a commit's message
			}
		}
		if scores[f] > 0 && (p.entity == nil || p.inner != nil) {
			picks = append(picks, p)
		}
	}
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Compare(scores[b.field], scores[a.field]) })
	picks = picks[:min(len(picks), most)]
	// Fields of no known worth only fill up a summary that would otherwise say little.
	for len(picks) > 1 {
		if score := scores[picks[len(picks)-1].field]; score > leastWorth || score == leastWorth && len(picks) <= most*3/4 {
			break
		}
		picks = picks[:len(picks)-1]
	}
	return picks
}

// label picks the one field by which people know an entity, or nothing.
func (d *description) label(e *entity) []pick {
	for _, name := range []string{"login", "username", "fullname", "title", "name", "message", "slug", "ref", "sha", "id"} {
		for _, f := range d.fieldsOf(e) {
			if spell.Fold(f.name) == name && f.schema.isScalar() && f.class == sensitive.Harmless {
				return []pick{{field: f}}
			}
		}
	}
	return nil
}

// paths writes picks for a presenter. An entity that is shown whole takes one name.
func (g *generator) paths(picks []pick) []string {
	var paths []string
	for _, p := range picks {
		if p.entity == nil || g.isWhole(p) {
			paths = append(paths, p.field.name)
			continue
		}
		for _, inner := range g.paths(p.inner) {
			paths = append(paths, p.field.name+"."+inner)
		}
	}
	return paths
}

func (g *generator) isWhole(p pick) bool {
	declared := 0
	for _, f := range p.entity.fields {
		if g.shown[f] || f.freeform && f.class == sensitive.Harmless {
			declared++
		}
	}
	return declared == len(p.inner) && !slices.ContainsFunc(p.inner, func(inner pick) bool { return inner.entity != nil && !g.isWhole(inner) })
}
