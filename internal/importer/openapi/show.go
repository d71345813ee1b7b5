package openapi

import (
	"slices"

	"github.com/lotse-mcp/lotse/internal/sensitive"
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
	// size counts the fields looked at, as objects that hold only objects would else cost nothing.
	leaves, size int
	// omitted are the paths of free-form and too deeply nested fields; brief those shown in part.
	omitted, brief []string
}

// detail goes as deep as it can without showing too much.
func (d *description) detail(e *entity) (picks []pick, omitted, brief []string) {
	for depth := maxShownDepth; ; depth-- {
		t := &detailer{description: d, maxDepth: depth}
		if picks = t.all(e, nil, ""); !t.isFull() || depth == 1 {
			return picks, t.omitted, t.brief
		}
	}
}

func (t *detailer) isFull() bool { return t.leaves > maxDetailFields || t.size > 10*maxDetailFields }

func (t *detailer) all(e *entity, enclosing []*entity, prefix string) []pick {
	enclosing = append(slices.Clip(enclosing), e)
	var picks []pick
	for _, f := range t.fieldsOf(e) {
		p := pick{field: f, entity: t.child(e, f)}
		switch t.size++; {
		case f.class == sensitive.Credential:
			continue
		case p.entity == nil && (!f.freeform || f.class == sensitive.Personal):
			t.leaves++
		case p.entity == nil, t.isFull() && t.maxDepth > 1:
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
