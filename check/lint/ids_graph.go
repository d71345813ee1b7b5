package lint

import (
	"maps"
	"slices"
)

// need is an ID without which a tool cannot be called.
type need struct {
	tool  *tool
	param field
}

// idGraph holds what each tool needs and yields.
type idGraph struct {
	needs  map[*tool][]need
	yields map[*tool]set
}

func newIDGraph(tools []*tool) idGraph {
	g := idGraph{map[*tool][]need{}, map[*tool]set{}}
	for _, t := range tools {
		for _, param := range t.params {
			if param.id != "" && param.required && param.enum == nil {
				g.needs[t] = append(g.needs[t], need{t, param})
			}
		}
		g.yields[t] = set{}
		for _, f := range t.shown {
			if f.id != "" && !f.masked {
				g.yields[t][f.id] = true
			}
		}
		for _, argument := range t.readyCalls {
			g.yields[t][argument] = true
		}
	}
	return g
}

// unmet calls, on paper, every tool that an agent can call with the IDs it has
// gathered so far, until none is left. It returns the needs that stay unmet.
func (g idGraph) unmet(tools []*tool) []need {
	held := set{}
	lacks := func(n need) bool { return !held[n.param.id] && !held[argumentKey(n.tool.name, n.param.place.Path)] }
	waiting := slices.Clone(tools)
	for before := -1; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(t *tool) bool {
			if slices.ContainsFunc(g.needs[t], lacks) {
				return false
			}
			maps.Copy(held, g.yields[t])
			held[anyID] = held[anyID] || t.opaque
			return true
		})
	}
	var unmet []need
	for _, t := range waiting {
		for _, n := range g.needs[t] {
			if lacks(n) && !held[anyID] {
				unmet = append(unmet, n)
			}
		}
	}
	return unmet
}

// sources returns the tools that yield a kind of ID without needing one.
func (g idGraph) sources(tools []*tool, kind string) []*tool {
	return filter(tools, func(t *tool) bool {
		return g.yields[t][kind] && !slices.ContainsFunc(g.needs[t], func(n need) bool { return n.param.id == kind })
	})
}
