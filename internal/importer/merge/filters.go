package merge

import (
	"slices"

	"github.com/lotse-mcp/lotse/manifest"
)

// dropConcealedFilters keeps out each new parameter by which a query would probe a hidden or masked field.
// A new tool that requires one is left out whole.
func (m *merger) dropConcealedFilters() {
	m.merged.tools = without(m.merged.tools, func(t *tool) bool {
		for _, e := range t.Params {
			if t.Verb.Writes() || t.was != nil && t.was.Params.Get(e.Name) != nil || !m.conceals(t, e.Name) {
				continue
			}
			switch optional := e.Value.Default != nil || e.Value.Required != nil && !*e.Value.Required; {
			case optional:
				t.dropParam(e.Name)
				m.leftOut("tools."+t.fullName()+".params."+e.Name, "it filters by a field that you hid or masked")
			case t.was == nil:
				m.leftOut("tools."+t.fullName(), "it filters by "+e.Name+", which you hid or masked")
				return true
			}
		}
		return false
	})
}

func (m *merger) conceals(t *tool, name string) bool {
	return slices.ContainsFunc(t.presenters(), func(presenter string) bool {
		p := m.merged.presenters.get(presenter)
		if p == nil {
			return false
		}
		s := m.merged.shape(p.Model)
		f := s.fields.Get(name)
		return s.hides(name) || f != nil && s.mask(name) != "" && !f.Lookup && !slices.Contains(s.model.Lookup, name)
	})
}

func (t *tool) dropParam(name string) {
	if t.Params = withoutField(t.Params, name); t.REST != nil {
		t.REST = new(*t.REST)
		t.REST.Send = without(t.REST.Send, func(e manifest.Entry[manifest.RESTParam]) bool { return e.Name == name })
		t.REST.OneOf = without(t.REST.OneOf, func(set []string) bool { return slices.Contains(set, name) })
	}
}
