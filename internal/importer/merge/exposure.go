package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// withheld holds the keys of the fields that the user has taken away somewhere.
// Such a field stays where it is shown, and appears in no new place.
type withheld map[string]bool

// takenAway compares a generated manifest with what the user made of it.
func takenAway(generated, own *connector) withheld {
	keys := withheld{}
	for _, name := range generated.models.names {
		if own.models.has(name) {
			keys.addMissing(generated.shape(name), own.shape(name))
		}
	}
	ownViews := own.views()
	shown := shownFields(ownViews)
	for presenter, v := range generated.views() {
		compare(v, ownViews[presenter], func(_, name string, v, own *view) {
			// A deleted presenter takes away only what no other shows.
			if key := v.shape.key(name); !own.shows(name) && (own != nil || !shown[key]) {
				keys[key] = true
			}
		})
	}
	return keys
}

func (w withheld) addMissing(generated, own shape) {
	for _, name := range slices.Concat(generated.showable(), own.model.Hidden) {
		if !own.canShow(name) && !generated.hides(name) {
			w[generated.key(name)] = true
		}
	}
}

// withheldFields also passes the user's restrictions on to each model that the import puts in place of another.
func (m *merger) withheldFields(tools []*match) withheld {
	keys := takenAway(m.base, m.ours)
	for _, key := range m.memory.Fields {
		keys[key] = true
	}
	for _, l := range append(m.links(m.theirs, tools).models, m.successors()...) {
		base, ours, next := m.base.shape(l.from), m.ours.shape(l.from), m.merged.shape(l.to)
		for _, name := range next.showable() {
			if keys[base.key(name)] {
				keys[next.key(name)] = true
			}
			if mask := ours.mask(name); mask != "" && mask != base.mask(name) && mask != next.mask(name) {
				next.model.Masked = manifest.Masks(with(next.masks(), name, mask))
				m.conflict("models."+l.to+".masked."+name, "masked as in "+l.from+", whose place it takes")
			}
		}
	}
	return keys
}

// remember notes the withheld fields that the next update could not tell by itself.
func (m *merger) remember(keys withheld) {
	evident := takenAway(m.theirs, m.merged)
	for key := range keys {
		if !evident[key] {
			m.memory.Fields = added(m.memory.Fields, key)
		}
	}
}

// narrowPresenters takes out of each show what is gone, hidden, or withheld and not yet shown there.
func (m *merger) narrowPresenters(keys withheld) {
	before := m.ours.views()
	for _, name := range m.merged.presenters.names {
		p, ours := m.merged.presenters.get(name), m.ours.presenters.get(name)
		var show []string
		for _, path := range p.Show {
			allowed := keys.allowed(m.merged.shape(p.Model), path, before[name], nil)
			isOurs := ours != nil && slices.Contains(ours.Show, path)
			switch {
			case slices.Equal(allowed, []string{path}), isOurs && !m.ours.shape(ours.Model).resolves(path): // a mistake is the check's to report
				show = append(show, path)
				continue
			case allowed != nil:
				m.leftOut("presenters."+name, "part of "+path+", which holds fields that you took away")
			case isOurs:
				m.leftOut("presenters."+name, path+", which is now hidden or gone")
			default:
				m.leftOut("presenters."+name, path+", which you took away")
			}
			show = append(show, without(allowed, func(path string) bool { return slices.Contains(show, path) || slices.Contains(p.Show, path) })...)
		}
		if p.Show = show; show == nil && ours != nil {
			*p = *ours
			m.keepWhatIsNeeded()
		} else if show == nil {
			m.merged.presenters.remove(name)
		}
	}
}

// allowed returns the paths for as much of a path as may be shown. Spelling out stops at the enclosing shapes.
func (w withheld) allowed(s shape, path string, before *view, enclosing []string) []string {
	var paths []string
	if path == everything {
		if !w.within(s, before, map[visit]bool{}) {
			return []string{everything}
		}
		if !slices.Contains(enclosing, s.name) {
			for _, name := range s.showable() {
				paths = append(paths, w.allowed(s, name, before, append(slices.Clip(enclosing), s.name))...)
			}
		}
		return paths
	}
	name, rest := s.split(path)
	if !s.canShow(name) || w[s.key(name)] && !before.shows(name) {
		return nil
	}
	inner, nested := s.inner(name)
	if !nested && rest == "" {
		return []string{path}
	}
	rest = cmp.Or(rest, everything)
	for _, innerPath := range w.allowed(inner, rest, before.inner(name), enclosing) {
		if innerPath == rest {
			return []string{path}
		}
		paths = append(paths, name+"."+innerPath)
	}
	return paths
}

type visit struct {
	shape  string
	before *view
}

// within reports whether showing all of a shape would bring a withheld field to a new place.
func (w withheld) within(s shape, before *view, seen map[visit]bool) bool {
	if len(w) == 0 || seen[visit{s.name, before}] {
		return false
	}
	seen[visit{s.name, before}] = true
	return slices.ContainsFunc(s.showable(), func(name string) bool {
		inner, nested := s.inner(name)
		return w[s.key(name)] && !before.shows(name) || nested && w.within(inner, before.inner(name), seen)
	})
}

// settleAnswers takes from each tool the presenters that it cannot have. It reports whether one went back to the user's.
func (m *merger) settleAnswers() (reverted bool) {
	base, ours, merged := m.base.views(), m.ours.views(), m.merged.views()
	m.merged.tools = without(m.merged.tools, func(t *tool) bool {
		var had []string
		if t.was != nil {
			had = t.was.presenters()
		}
		usable := without(t.presenters(), func(name string) bool {
			return !slices.Contains(had, name) && (merged[name] == nil || slices.ContainsFunc(had, func(old string) bool {
				return bringsBack(merged[name], base[old], ours[old])
			}))
		})
		switch {
		case len(usable) == len(t.presenters()):
		case t.was != nil:
			t.Returns, t.Views, reverted = t.was.Returns, t.was.Views, true
			m.conflict("tools."+t.fullName()+".returns", "the import's presenter shows what you took away")
		case usable == nil:
			m.leftOut("tools."+t.fullName(), "you took away what it would show, "+t.Returns)
			return true
		default:
			t.Returns, t.Views = usable[0], append([]string(nil), usable[1:]...)
		}
		return false
	})
	return reverted
}

// bringsBack reports whether a view shows a path that the user removed from another.
func bringsBack(next, generated, own *view) (found bool) {
	compare(generated, own, func(path, name string, _, own *view) {
		found = found || !own.shows(name) && next.showsPath(path)
	})
	return found
}

func (v *view) showsPath(path string) bool {
	if v == nil {
		return false
	}
	name, rest := v.shape.split(path)
	return v.shows(name) && (rest == "" || v.inner(name).showsPath(rest))
}

// undeclareFreeform drops a new field that can hold anything if only a "*" or a whole object of the user's would show it.
func (m *merger) undeclareFreeform() {
	shown, meant := shownFields(m.merged.views()), shownFields(m.theirs.views())
	for _, name := range m.merged.models.names {
		s, ours := m.merged.shape(name), m.ours.shape(name)
		for _, e := range s.fields {
			if key := s.key(e.Name); leaf(&e.Value).Type == model.JSON && shown[key] && !meant[key] && !ours.isFreeform(e.Name) {
				s.model.Fields = withoutField(s.model.Fields, e.Name)
				if old := ours.fields.Get(e.Name); old != nil {
					s.model.Fields = with(s.model.Fields, e.Name, *old)
				}
				m.leftOut("models."+name+".fields."+e.Name, "it can hold anything, and a presenter of yours would show it")
			}
		}
	}
}

func (s shape) isFreeform(name string) bool {
	f := s.fields.Get(name)
	return f != nil && leaf(f).Type == model.JSON
}

// reportShown lists, by presenter, what tools show now and did not before.
func (m *merger) reportShown() {
	ours, merged := m.ours.views(), m.merged.views()
	shown := map[string][]string{}
	add := func(presenter string, before *view) {
		compare(merged[presenter], before, func(path, name string, now, before *view) {
			if !before.shows(name) {
				shown[presenter] = added(shown[presenter], path)
			} else if before.shape.mask(name) != "" && now.shape.mask(name) == "" {
				shown[presenter] = added(shown[presenter], path+" (no longer masked)")
			}
		})
	}
	for _, t := range m.merged.tools {
		for _, presenter := range t.presenters() {
			before := ours[presenter]
			if t.was != nil && !slices.Contains(t.was.presenters(), presenter) {
				before = ours[t.was.Returns]
			}
			add(presenter, before)
		}
	}
	for _, t := range m.merged.tables.byName {
		add(t.Returns, ours[t.Returns])
	}
	for _, presenter := range slices.Sorted(maps.Keys(shown)) {
		m.changes.Shown = append(m.changes.Shown, presenter+": "+strings.Join(shown[presenter], ", "))
	}
}
