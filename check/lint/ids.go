package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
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

// checkIDs goes from the whole server to the parts that an operator can serve
// alone, and reports each tool for the widest one in which it is stranded.
func checkIDs(s *subject, r *recorder) {
	c := idCheck{s, r, newIDGraph(s.tools), map[*tool]bool{}}
	c.whole()
	if s.foreign {
		return
	}
	c.readOnly()
	toolsets := map[string][]*tool{}
	for _, t := range s.tools {
		toolsets[t.toolset] = append(toolsets[t.toolset], t)
	}
	for _, name := range slices.Sorted(maps.Keys(toolsets)) {
		c.toolset("the toolset "+name+" alone", toolsets[name], s.tools)
		c.toolset("the toolset "+name+" alone and read-only", filter(toolsets[name], (*tool).reads), filter(s.tools, (*tool).reads))
	}
}

type idCheck struct {
	*subject
	*recorder
	graph    idGraph
	reported map[*tool]bool
}

// stranded returns the unmet needs of the tools that have not been reported, by kind of ID.
func (c idCheck) stranded(tools []*tool) (kinds []string, places map[string][]Place) {
	unmet := slices.DeleteFunc(c.graph.unmet(tools), func(n need) bool { return c.reported[n.tool] })
	places = map[string][]Place{}
	for _, n := range unmet {
		c.reported[n.tool] = true
		places[n.param.id] = append(places[n.param.id], n.param.place)
	}
	return slices.Sorted(maps.Keys(places)), places
}

func (c idCheck) whole() {
	kinds, places := c.stranded(c.tools)
	var chained []string
	for _, kind := range kinds {
		severity := Error
		if c.foreign || c.spokenIDs[kind] {
			severity = Warning
		}
		switch {
		case len(c.graph.sources(c.tools, kind)) > 0:
			chained = append(chained, kind)
		case c.foreign:
			c.add(severity, fmt.Sprintf("A required %s ID is in the output schema of no tool that an agent can call first.", kind),
				"Add a tool that lists or finds them, or name the ID in an output schema.", places[kind]...)
		default:
			c.add(severity, fmt.Sprintf("No tool yields the required %s ID without needing one, so an agent has to guess it.", kind),
				fmt.Sprintf("Add a query that lists or finds them, and show a field of the ID kind %s. If people supply the value, take the ID kind off the parameter.", kind),
				places[kind]...)
		}
	}
	// Those that follow from another fault come after it.
	for _, kind := range chained {
		severity := Error
		if c.foreign || c.dependsOnSpoken(kind, set{}) {
			severity = Warning
		}
		sources := c.graph.sources(c.tools, kind)
		c.add(severity, fmt.Sprintf("The required %s ID comes only from tools that cannot be reached either: %s.", kind, nameList(sources)),
			"Give an agent a way to the IDs that those need, or add a query that yields this one without them.", places[kind]...)
	}
}

// dependsOnSpoken reports whether a person could open the way to a kind of ID, by giving one in its human form.
func (c idCheck) dependsOnSpoken(kind string, seen set) bool {
	if c.spokenIDs[kind] || seen[kind] {
		return c.spokenIDs[kind]
	}
	seen[kind] = true
	return slices.ContainsFunc(c.graph.sources(c.tools, kind), func(t *tool) bool {
		return slices.ContainsFunc(c.graph.needs[t], func(n need) bool { return c.dependsOnSpoken(n.param.id, seen) })
	})
}

func (c idCheck) readOnly() {
	kinds, places := c.stranded(filter(c.tools, (*tool).reads))
	for _, kind := range kinds {
		c.add(Warning, fmt.Sprintf("In read-only mode, an agent cannot get the required %s ID: the way to it (%s) takes a write.", kind, nameList(c.graph.sources(c.tools, kind))),
			"Add a query that lists or finds them.", places[kind]...)
	}
}

func (c idCheck) toolset(scope string, tools, all []*tool) {
	kinds, places := c.stranded(tools)
	if len(kinds) == 0 {
		return
	}
	suppliers := set{}
	var at []Place
	for _, kind := range kinds {
		at = append(at, places[kind]...)
		for _, t := range c.graph.sources(all, kind) {
			suppliers[t.toolset] = true
		}
	}
	delete(suppliers, tools[0].toolset)
	mend := "Add a query to the toolset that yields them."
	if len(suppliers) > 0 {
		mend = strings.TrimSuffix(mend, ".") + ", or always serve it with one that does: " + spell.List(slices.Sorted(maps.Keys(suppliers)), 4) + "."
	}
	c.add(Warning, fmt.Sprintf("With %s, an agent cannot get these required IDs: %s.", scope, spell.List(kinds, 4)), mend, at...)
}

func filter(tools []*tool, keep func(*tool) bool) []*tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool) bool { return !keep(t) })
}

func nameList(tools []*tool) string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.name
	}
	return spell.List(names, 3)
}
