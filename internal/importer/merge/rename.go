package merge

import (
	"slices"

	"github.com/lotse-mcp/lotse/manifest"
)

// alignNames gives a renamed model or presenter the user's name on all sides, so
// that their edits still apply to it. One that they never touched takes its new name.
func (m *merger) alignNames(tools []*match) {
	theirs := m.links(m.theirs, tools)
	for _, l := range theirs.models {
		if theirs.alike(l) && isRename(l, &m.base.models, &m.theirs.models) && edited(l.from, &m.base.models, &m.ours.models) {
			m.theirs.renameModel(l.to, l.from)
		}
	}
	for _, l := range theirs.presenters {
		if isRename(l, &m.base.presenters, &m.theirs.presenters) && edited(l.from, &m.base.presenters, &m.ours.presenters) {
			m.theirs.renamePresenter(l.to, l.from)
		}
	}
	ours := m.links(m.ours, tools)
	for _, l := range ours.models {
		if ours.alike(l) && isRename(l, &m.base.models, &m.ours.models) && !m.theirs.models.has(l.to) {
			m.base.renameModel(l.from, l.to)
			m.theirs.renameModel(l.from, l.to)
		}
	}
	for _, l := range ours.presenters {
		if isRename(l, &m.base.presenters, &m.ours.presenters) && !m.theirs.presenters.has(l.to) {
			m.base.renamePresenter(l.from, l.to)
			m.theirs.renamePresenter(l.from, l.to)
		}
	}
}

func isRename[T any](l link, base, other *section[T]) bool {
	return base.has(l.from) && !other.has(l.from) && other.has(l.to) && !base.has(l.to)
}

func edited[T any](name string, base, ours *section[T]) bool {
	return !equal(base.get(name), ours.get(name))
}

func (c *connector) renameModel(from, to string) {
	c.models.rename(from, to)
	renamed := func(name string) string { return replaced(name, from, to) }
	for _, m := range c.models.byName {
		m.Fields = withModels(m.Fields, renamed)
	}
	for _, p := range c.presenters.byName {
		p.Model = renamed(p.Model)
	}
	for _, t := range c.tools {
		t.Params = withModels(t.Params, renamed)
		if name := profileModel(t.Profile); name == from {
			t.Profile = to + t.Profile[len(name):]
		}
	}
}

func (c *connector) renamePresenter(from, to string) {
	c.presenters.rename(from, to)
	for _, t := range c.tables.byName {
		t.Returns = replaced(t.Returns, from, to)
	}
	for _, t := range c.tools {
		t.Returns, t.Views = replaced(t.Returns, from, to), slices.Clone(t.Views)
		for i, view := range t.Views {
			t.Views[i] = replaced(view, from, to)
		}
	}
}

func replaced(name, from, to string) string {
	if name == from {
		return to
	}
	return name
}

// withModels returns a copy of some fields that refers to other models.
func withModels(fields manifest.Map[manifest.Field], renamed func(string) string) manifest.Map[manifest.Field] {
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i].Value
		for f.Items != nil {
			f.Items = new(*f.Items)
			f = f.Items
		}
		f.Model, f.Fields = renamed(f.Model), withModels(f.Fields, renamed)
	}
	return fields
}
