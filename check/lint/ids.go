package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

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
func (c idCheck) stranded(tools []*tool) (kinds []string, needs map[string][]need) {
	unmet := slices.DeleteFunc(c.graph.unmet(tools), func(n need) bool { return c.reported[n.tool] })
	needs = map[string][]need{}
	for _, n := range unmet {
		c.reported[n.tool] = true
		needs[n.param.id] = append(needs[n.param.id], n)
	}
	return slices.Sorted(maps.Keys(needs)), needs
}

func (c idCheck) whole() {
	kinds, needs := c.stranded(c.tools)
	// The causes come before what follows from them, and the one that strands most tools first.
	slices.SortStableFunc(kinds, func(a, b string) int { return len(needs[b]) - len(needs[a]) })
	var chained []string
	for _, kind := range kinds {
		switch {
		case len(c.graph.sources(c.tools, kind)) > 0:
			chained = append(chained, kind)
		case c.foreign:
			c.add(Warning, fmt.Sprintf("No tool has the required %s ID in its output schema, other than those that need it.", kind),
				"Add a tool that lists or finds them, or name the ID in an output schema.", placesOf(needs[kind])...)
		default:
			c.add(c.severity(kind, needs), fmt.Sprintf("No tool shows the required %s ID, other than those that need it.", kind),
				fmt.Sprintf("Add a query that lists them, or give the ID kind %s to the shown field that holds it. If people supply the value, take the kind off the parameter.", kind),
				placesOf(needs[kind])...)
		}
	}
	for _, kind := range chained {
		c.add(c.severity(kind, needs),
			fmt.Sprintf("The required %s ID comes only from tools that cannot be reached either: %s.", kind, nameList(c.graph.sources(c.tools, kind))),
			"Give an agent a way to the IDs that those need, or add a query that yields this one without them.", placesOf(needs[kind])...)
	}
}

// severity is a warning if the ID, or one on the way to it, may also come from
// outside: in a human form, or as a name of an API such as an owner or a commit.
func (c idCheck) severity(kind string, unmet map[string][]need) Severity {
	for way, i := []string{kind}, 0; i < len(way); i++ {
		if c.foreign || c.spokenIDs[way[i]] || slices.ContainsFunc(unmet[way[i]], func(n need) bool { return n.tool.callsAPI }) {
			return Warning
		}
		for _, source := range c.graph.sources(c.tools, way[i]) {
			for _, n := range c.graph.needs[source] {
				if unmet[n.param.id] != nil && !slices.Contains(way, n.param.id) {
					way = append(way, n.param.id)
				}
			}
		}
	}
	return Error
}

func placesOf(needs []need) []Place {
	places := make([]Place, len(needs))
	for i, n := range needs {
		places[i] = n.param.place
	}
	return places
}

func (c idCheck) readOnly() {
	kinds, needs := c.stranded(filter(c.tools, (*tool).reads))
	for _, kind := range kinds {
		c.add(Warning, fmt.Sprintf("In read-only mode, an agent cannot get the required %s ID, since every way to it takes a write.", kind),
			"Add a query that lists or finds them.", placesOf(needs[kind])...)
	}
}

func (c idCheck) toolset(scope string, tools, all []*tool) {
	kinds, needs := c.stranded(tools)
	if len(kinds) == 0 {
		return
	}
	suppliers := set{}
	var at []Place
	for _, kind := range kinds {
		at = append(at, placesOf(needs[kind])...)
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
