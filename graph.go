package lotse

import (
	"cmp"
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

// idGraph links the tools that yield each kind of ID to those that take it.
type idGraph struct {
	kinds   []string           // that some tool takes, in the order first met
	takers  map[string][]*tool // by kind
	sources map[string][]*tool // by kind, the best place to get one first
}

func newIDGraph(tools []*tool) *idGraph {
	g := &idGraph{takers: map[string][]*tool{}, sources: map[string][]*tool{}}
	needs := make(map[*tool][]string, len(tools))
	for _, t := range tools {
		var taken []string
		taken, needs[t] = idParams(t.params, true, nil)
		for _, kind := range taken {
			if g.takers[kind] == nil {
				g.kinds = append(g.kinds, kind)
			}
			g.takers[kind] = appendNew(g.takers[kind], t)
		}
		for _, p := range t.presenters {
			for _, kind := range p.IDKinds() {
				// A tool that needs the ID is no way to get one, and nobody should destroy to get one.
				if !slices.Contains(needs[t], kind) && t.Verb != VerbMutation {
					g.sources[kind] = appendNew(g.sources[kind], t)
				}
			}
		}
	}
	for kind, sources := range g.sources {
		slices.SortStableFunc(sources, func(a, b *tool) int {
			return cmp.Or(
				prefer(!a.Verb.Writes(), !b.Verb.Writes()),
				prefer(a.keyKind() == kind, b.keyKind() == kind),
				prefer(a.List, b.List),
				cmp.Compare(len(needs[a]), len(needs[b])))
		})
	}
	return g
}

// idParams returns the kinds of ID that the parameters take, and those that a call must give.
func idParams(params *model.Model, required bool, enclosing []*model.Model) (taken, needed []string) {
	if slices.Contains(enclosing, params) {
		return nil, nil
	}
	for _, field := range params.Fields {
		leaf, mustGive := field.Leaf(), required && field.Required()
		if leaf.Model != nil {
			innerTaken, innerNeeded := idParams(leaf.Model, mustGive, append(enclosing, params))
			taken, needed = append(taken, innerTaken...), append(needed, innerNeeded...)
		}
		if leaf.ID != "" {
			if taken = append(taken, leaf.ID); mustGive {
				needed = append(needed, leaf.ID)
			}
		}
	}
	return taken, needed
}

// best returns up to most sources of a kind: only those whose own kind it is,
// and only queries, unless there are no such.
func (g *idGraph) best(kind string, most int) []*tool {
	sources := g.sources[kind]
	n := 0
	for n < min(most, len(sources)) && sources[n].Verb == sources[0].Verb &&
		(sources[n].keyKind() == kind) == (sources[0].keyKind() == kind) {
		n++
	}
	return sources[:n]
}

// keyKind returns the kind of ID that identifies what the tool returns, or "".
func (t *tool) keyKind() string {
	if t.Returns != nil {
		if key := t.Returns.Spec().Model.Key(); key != nil {
			return key.ID
		}
	}
	return ""
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func appendNew(tools []*tool, t *tool) []*tool {
	if len(tools) > 0 && tools[len(tools)-1] == t {
		return tools
	}
	return append(tools, t)
}
