package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

const everything = "*"

// shape is a model or an object with fields of its own. One that does not exist has no fields.
type shape struct {
	name   string
	fields manifest.Map[manifest.Field]
	model  *manifest.Model
	in     *connector
}

func (c *connector) shape(name string) shape {
	declared := c.models.get(name)
	if declared == nil {
		declared = &manifest.Model{}
	}
	return shape{name, declared.Fields, declared, c}
}

// inner returns the shape that a field holds, if it holds one.
func (s shape) inner(name string) (shape, bool) {
	f := leaf(s.fields.Get(name))
	if f.Fields != nil {
		return shape{s.key(name), f.Fields, &manifest.Model{}, s.in}, true
	}
	return s.in.shape(f.Model), f.Model != ""
}

func (s shape) key(field string) string { return s.name + "." + field }

func (s shape) hides(name string) bool {
	f := s.fields.Get(name)
	return slices.Contains(s.model.Hidden, name) || f != nil && f.Hidden
}

func (s shape) canShow(name string) bool { return s.fields.Get(name) != nil && !s.hides(name) }

func (s shape) showable() []string { return without(namesOf(s.fields), s.hides) }

func (s shape) masks() manifest.Map[model.Mask] { return manifest.Map[model.Mask](s.model.Masked) }

func (s shape) mask(name string) model.Mask {
	if mask := s.masks().Get(name); mask != nil {
		return *mask
	}
	if f := s.fields.Get(name); f != nil {
		return f.Mask
	}
	return ""
}

// split cuts the first name off a path. A name may itself hold dots.
func (s shape) split(path string) (name, rest string) {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		if s.fields.Get(path[:end]) != nil {
			return path[:end], strings.TrimPrefix(path[end:], ".")
		}
	}
	name, rest, _ = strings.Cut(path, ".")
	return name, rest
}

// resolves reports whether a presenter could show a path.
func (s shape) resolves(path string) bool {
	name, rest := s.split(path)
	if path == everything || !s.canShow(name) || rest == "" {
		return path == everything || s.canShow(name)
	}
	inner, ok := s.inner(name)
	return ok && inner.resolves(rest)
}

// view is what a presenter shows of a shape, however its paths are written.
// Views form a cycle where models do. Nil shows nothing.
type view struct {
	shape  shape
	names  []string
	inners map[string]*view // nil for a field without fields
}

func (v *view) shows(name string) bool { return v != nil && slices.Contains(v.names, name) }

func (v *view) inner(name string) *view {
	if v == nil {
		return nil
	}
	return v.inners[name]
}

// views returns the view of each presenter.
func (c *connector) views() map[string]*view {
	views, whole := map[string]*view{}, map[string]*view{}
	for name, p := range c.presenters.byName {
		views[name] = newView(c.shape(p.Model), p.Show, whole)
	}
	return views
}

func newView(s shape, show []string, whole map[string]*view) *view {
	v := &view{shape: s, inners: map[string]*view{}}
	if slices.Contains(show, everything) {
		if known := whole[s.name]; known != nil {
			return known
		}
		whole[s.name], show = v, s.showable()
	}
	rests := map[string][]string{}
	for _, path := range show {
		if name, rest := s.split(path); s.canShow(name) {
			if rests[name] == nil {
				v.names = append(v.names, name)
			}
			rests[name] = append(rests[name], cmp.Or(rest, everything))
		}
	}
	for _, name := range v.names {
		if inner, ok := s.inner(name); ok {
			v.inners[name] = newView(inner, rests[name], whole)
		}
	}
	return v
}

// compare visits each field that a shows, along with what b shows at that place.
// It goes on into a field only if b shows it too.
func compare(a, b *view, visit func(path, name string, a, b *view)) {
	seen := map[[2]*view]bool{}
	var walk func(prefix string, a, b *view)
	walk = func(prefix string, a, b *view) {
		if a == nil || seen[[2]*view{a, b}] {
			return
		}
		seen[[2]*view{a, b}] = true
		for _, name := range a.names {
			if visit(prefix+name, name, a, b); b.shows(name) {
				walk(prefix+name+".", a.inner(name), b.inner(name))
			}
		}
	}
	walk("", a, b)
}

// shownFields returns the keys of all fields that any of the views shows.
func shownFields(views map[string]*view) map[string]bool {
	keys := map[string]bool{}
	for _, v := range views {
		compare(v, v, func(_, name string, v, _ *view) { keys[v.shape.key(name)] = true })
	}
	return keys
}
