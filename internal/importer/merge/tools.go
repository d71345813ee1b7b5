package merge

import (
	"cmp"
	"slices"

	"github.com/lotse-mcp/lotse/manifest"
)

// mergeTools leaves each of the user's tools in its router, and puts new ones beside their siblings.
func (m *merger) mergeTools(matches []*match) {
	m.merged.routers = slices.Clone(m.ours.routers)
	mentioned, taken := m.mentionedByUser(), map[string]bool{}
	result := map[*tool]*tool{} // by ours and by theirs
	for _, t := range matches {
		if t.ours == nil {
			continue
		}
		m.memory.Tools = without(m.memory.Tools, func(identity string) bool { return identity == t.ours.identity() })
		if out := m.mergeTool(t, mentioned[t.ours.fullName()]); out != nil {
			result[t.ours], result[t.theirs] = out, out
		}
	}
	for _, ours := range m.ours.tools {
		if out := result[ours]; out != nil {
			m.merged.tools, taken[out.fullName()] = append(m.merged.tools, out), true
		}
	}
	m.followRenames(matches, result, mentioned, taken)

	deleted := map[*tool]bool{}
	for _, t := range matches {
		switch {
		case t.ours != nil:
		case t.theirs == nil:
			m.memory.Tools = added(m.memory.Tools, t.base.identity())
		default:
			deleted[t.theirs] = t.base != nil || m.remembersDeleted(t.theirs)
		}
	}
	var inTheirOrder []*tool
	for _, theirs := range m.theirs.tools {
		if result[theirs] == nil && !deleted[theirs] {
			result[theirs] = m.newTool(theirs, result, deleted, taken)
		}
		if result[theirs] != nil {
			inTheirOrder = append(inTheirOrder, result[theirs])
		}
	}
	m.merged.tools = interleave(m.merged.tools, inTheirOrder)
}

// mergeTool returns nil for a tool that goes.
func (m *merger) mergeTool(t *match, mentioned bool) *tool {
	out := &tool{name: t.ours.name, router: t.ours.router, Tool: t.ours.Tool, was: t.ours}
	path := "tools." + out.fullName()
	switch {
	case t.base == nil:
		if t.theirs != nil && !equal(t.ours.Tool, t.theirs.Tool) {
			m.conflict(path, "the import now has a tool for the same call")
		}
	case t.theirs == nil:
		if out.Toolset == t.base.toolset() {
			out.Toolset = t.base.Toolset // an earlier update may have set it
		}
		if out.name == t.base.name && equal(out.Tool, t.base.Tool) && !mentioned {
			return nil
		}
		out.Toolset = t.ours.Toolset
		m.conflict(path, theyRemoved)
	default:
		out.Tool = merged(m, path, t.base.Tool, t.ours.Tool, t.theirs.Tool)
		m.keepOurAnswer(path, t, out)
		keepSendInStep(t, out)
		// Moving the tool would take it out from under the settings of the user's router.
		if toolset := t.theirs.toolset(); toolset != t.base.toolset() && t.ours.toolset() == t.base.toolset() {
			out.Toolset = replaced(toolset, out.router.toolset, "")
		}
	}
	return out
}

// keepOurAnswer merges as one the keys that together say what a tool shows.
func (m *merger) keepOurAnswer(path string, t *match, out *tool) {
	if !slices.Equal(t.base.presenters(), t.ours.presenters()) && !slices.Equal(out.presenters(), t.ours.presenters()) {
		out.Returns, out.Views = t.ours.Returns, t.ours.Views
		m.conflict(path+".returns", bothChanged)
	}
	if base, ours := t.base.REST, t.ours.REST; base != nil && ours != nil && out.REST != nil && base.Answer != ours.Answer && out.Returns != t.theirs.Returns {
		out.REST = new(*out.REST)
		out.List, out.REST.Answer, out.REST.Unwrap, out.REST.Paging = t.ours.List, ours.Answer, ours.Unwrap, ours.Paging
	}
}

// keepSendInStep makes the entry under send share the fate of its parameter.
func keepSendInStep(t *match, out *tool) {
	if out.REST == nil || t.ours.REST == nil {
		return
	}
	out.REST = new(*out.REST)
	for _, e := range t.base.Params {
		ours, theirs, send := t.ours.Params.Get(e.Name), t.theirs.Params.Get(e.Name), t.ours.REST.Send.Get(e.Name)
		switch {
		case ours == nil && send == nil:
			out.REST.Send = without(out.REST.Send, func(s manifest.Entry[manifest.RESTParam]) bool { return s.Name == e.Name })
		case theirs == nil && send != nil && out.Params.Get(e.Name) != nil:
			out.REST.Send = with(out.REST.Send, e.Name, *send)
		}
	}
}

// followRenames takes the importer's new names where the user neither chose nor uses the old ones.
func (m *merger) followRenames(matches []*match, result map[*tool]*tool, mentioned, taken map[string]bool) {
	for _, t := range matches {
		if t.base == nil || t.ours == nil || t.theirs == nil || t.base.name == t.theirs.name || t.ours.name == t.theirs.name {
			continue
		}
		out := result[t.ours]
		if t.ours.name != t.base.name || mentioned[out.fullName()] || taken[out.router.prefix+t.theirs.name] {
			m.conflict("tools."+out.fullName(), "the import now calls it "+t.theirs.name)
			continue
		}
		delete(taken, out.fullName())
		out.name = t.theirs.name
		taken[out.fullName()] = true
	}
}

// newTool returns nil for a tool that has no place.
func (m *merger) newTool(theirs *tool, result map[*tool]*tool, deleted map[*tool]bool, taken map[string]bool) *tool {
	out := &tool{name: theirs.name, router: m.merged.router(theirs.router.name), Tool: theirs.Tool}
	if out.router == nil {
		siblings := without(m.theirs.tools, func(t *tool) bool { return t.router != theirs.router })
		switch sibling := inCommonestRouter(siblings, result); {
		case sibling != nil:
			out.router, out.Toolset = sibling.router, cmp.Or(out.Toolset, sibling.Toolset)
		case theirs.router.name == "":
			out.router = m.merged.routers[0]
		case m.base.router(theirs.router.name) != nil || slices.ContainsFunc(siblings, func(t *tool) bool { return deleted[t] }):
			m.leftOut("tools."+theirs.name, "you removed its router, "+theirs.router.name)
			return nil
		default:
			out.router = theirs.router
			m.merged.routers = append(m.merged.routers, out.router)
		}
	}
	if taken[out.fullName()] {
		m.leftOut("tools."+theirs.name, "another tool has that name")
		m.memory.Tools = added(m.memory.Tools, theirs.identity())
		return nil
	}
	taken[out.fullName()] = true
	return out
}

// inCommonestRouter returns one of the merged tools, from the router that holds most of them.
func inCommonestRouter(theirs []*tool, result map[*tool]*tool) *tool {
	var best *tool
	counts := map[*router]int{}
	for _, t := range theirs {
		if out := result[t]; out != nil {
			if counts[out.router]++; best == nil || counts[out.router] > counts[best.router] {
				best = out
			}
		}
	}
	return best
}

// mentionedByUser returns the full names of the tools that the user's own declarations refer to.
func (m *merger) mentionedByUser() map[string]bool {
	mentioned := map[string]bool{}
	for _, name := range m.ours.mentions() {
		mentioned[name] = true
	}
	for _, name := range m.base.mentions() {
		delete(mentioned, name)
	}
	return mentioned
}

func (c *connector) mentions() []string {
	names := slices.Clone(c.head.Defaults.Invalidates)
	for _, r := range c.routers {
		names = append(names, r.own.Invalidates...)
	}
	for _, t := range c.tools {
		names = append(append(names, t.Detail), t.Invalidates...)
	}
	for _, p := range c.presenters.byName {
		for _, action := range p.Next {
			names = append(names, action.Tool)
		}
	}
	for _, p := range c.prompts.byName {
		names = append(names, p.From)
	}
	for _, r := range c.resources.byName {
		names = append(names, r.From)
	}
	return names
}

func (m *merger) reportTools() {
	stays := map[*tool]bool{}
	for _, t := range m.merged.tools {
		if stays[t.was] = true; t.was == nil {
			m.changes.Added = append(m.changes.Added, t.fullName())
		} else if t.name != t.was.name {
			m.changes.Renamed = append(m.changes.Renamed, t.was.fullName()+" is now "+t.fullName())
		}
	}
	for _, t := range m.ours.tools {
		if !stays[t] {
			m.changes.Removed = append(m.changes.Removed, t.fullName())
		}
	}
}
