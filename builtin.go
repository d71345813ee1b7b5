package lotse

import "slices"

// The tools that Lotse adds to a connector.
const (
	readMoreTool     = "read_more"
	searchTool       = "search_tools"
	callQueryTool    = "call_query"
	callMutationTool = "call_mutation"
)

var builtinNames = []string{readMoreTool, searchTool, callQueryTool, callMutationTool}

type builtins struct {
	readMore, search, callQuery, callMutation *tool
}

func (f *freezer) newBuiltins() builtins {
	return builtins{
		readMore:     f.newReadMore(),
		search:       f.newSearch(),
		callQuery:    f.newDispatcher(callQueryTool, VerbQuery, "Run a read-only tool found with search_tools."),
		callMutation: f.newDispatcher(callMutationTool, VerbMutation, "Run a tool that changes something, found with search_tools."),
	}
}

func (f *freezer) newBuiltin(declared Tool, options ...Option) *tool {
	return f.newTool(declared, newSettings(append(options, Pinned())))
}

func (b builtins) offered(v *view) []*tool {
	switch {
	case !v.searching:
		return []*tool{b.readMore}
	case v.hasWrites():
		return []*tool{b.readMore, b.search, b.callQuery, b.callMutation}
	}
	return []*tool{b.readMore, b.search, b.callQuery}
}

// everyTool returns the connector's tools and the built-in ones that the caller has.
func (v *view) everyTool() []*tool { return slices.Concat(v.tools, v.registry.builtins.offered(v)) }
