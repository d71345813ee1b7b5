package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
)

// worth says how much a field tells in a list, by its folded name.
var worth = func() map[string]int {
	table := map[string]int{}
	for score, names := range map[int]string{
		95: "id uuid gid number",
		90: "title name fullname login username subject displayname displaytitle nick nickname tagname path filename slug sha key label",
		80: "state status conclusion",
		75: "merged mergedat refunded amount total amountdue amounttotal price unitamount balance currency score",
		62: "type kind role event action branch headbranch",
		58: "user author owner creator actor sender customer product",
		55: "createdat created timestamp date",
		52: "labels description summary",
		48: "updatedat updated private",
		38: "startedat dueon version assignee assignees draft active enabled size count language category priority severity quantity",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = score
		}
	}
	return table
}()

const (
	leastWorth = 20
	// identifying is the least worth of a field that gives a thing an identity or a state.
	identifying = 80
)

var prose = spell.Set("body content message text")

var (
	titleNames  = spell.Set("title name subject path")
	opaqueNames = spell.Set("nodeid gravatarid avatar banner icon flags etag self resourcetype")
)

func (e *entity) hasTitle() bool {
	return slices.ContainsFunc(e.fields, func(f *field) bool { return titleNames[spell.Fold(f.name)] })
}

func (e *entity) worthOf(f *field) int {
	name := spell.Fold(f.name)
	switch {
	case f.class != sensitive.Harmless || f.freeform || f.schema.deprecated || len(f.leaf.enum) == 1:
		return 0
	case len(e.ids) > 0 && e.ids[0].name == f.name:
		return 100
	case name == "id" && len(e.ids) > 0 && e.field(e.ids[0].name).leaf.kind == integerKind:
		return 0 // beside the number that tools take, it would be passed in its place
	case prose[name] && !e.hasTitle() && f.leaf.kind == stringKind:
		return 85
	case name == "path" && e.field("status") != nil, name == "name" && e.field("display_title") != nil:
		return 50 // that of a run's workflow, which many runs share
	case name == "type" && f.leaf.properties != nil:
		return 33
	case worth[name] != 0:
		return worth[name]
	case prose[name] || opaqueNames[name] || strings.HasSuffix(name, "url") || strings.HasSuffix(name, "links"):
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
			if id := p.entity.field("id"); id != nil && id.class == sensitive.Harmless && id.schema.isScalar() && p.inner != nil && p.inner[0].field != id && e.standsFor(f) {
				scores[f], p.inner = 95, append(p.inner, pick{field: id})
			}
			if p.inner != nil && prose[spell.Fold(p.inner[0].field.name)] && !e.hasTitle() && e.field("status") == nil {
				scores[f], p.inner = max(scores[f], 70), append(p.inner, d.dateWithin(p.entity)...) // a commit's message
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

// standsFor reports whether an entity has no ID but that of the one that it holds, as a member has its user's.
func (e *entity) standsFor(f *field) bool {
	return e.ids == nil && e.field("id") == nil && !e.hasTitle() && f.leaf == f.schema &&
		slices.IndexFunc(e.fields, func(other *field) bool { return other.leaf.property("id") != nil }) == slices.Index(e.fields, f)
}

// label picks the one field by which people know an entity, or nothing.
func (d *description) label(e *entity) []pick {
	for _, name := range []string{"login", "username", "fullname", "title", "name", "state", "message", "slug", "ref", "sha", "id"} {
		for _, f := range d.fieldsOf(e) {
			if spell.Fold(f.name) == name && f.schema.isScalar() && f.class == sensitive.Harmless {
				return []pick{{field: f}}
			}
		}
	}
	return nil
}

// dateWithin picks the first date in the objects that an entity holds, such as that of a commit's author.
func (d *description) dateWithin(e *entity) []pick {
	for _, f := range d.fieldsOf(e) {
		if child := d.child(e, f); child != nil && d.fieldsOf(child) != nil && child.field("date") != nil && child.field("date").schema.isScalar() {
			return []pick{{field: f, entity: child, inner: []pick{{field: child.field("date")}}}}
		}
	}
	return nil
}
