// Package present decides what an agent perceives of a handler's data.
//
// A [Presenter] shows some fields of one model. A field leaves only if the
// model declares it and the presenter shows it. Data is first projected to
// JSON; everything after that (hints, charts, paging, cuts and read_more) works
// on the projection alone, so none of it can reach what was not shown.
//
//	var summary = present.Of[Invoice]("id", "total", "customer.name").Limit(20)
package present

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lotse-mcp/lotse/model"
)

// DefaultLimit is the most items in one page, unless a presenter sets its own.
const DefaultLimit = 50

// Spec declares a presenter.
type Spec struct {
	Name  string
	Model *model.Model
	// Show lists fields in the order they go out. "customer.name" shows one
	// field of a nested model; "customer" and "*" show all that are not hidden.
	Show  []string
	Limit int
	// Rules go out with every answer, after those of the fields.
	Rules []string

	Suggestions []Suggestion
	Charts      []Chart
	// Next and Draw see the whole masked projection, before `fields` and cuts:
	// Next that of each item in the answer, Draw that of all together.
	Next []func(item model.Record) []Action
	Draw []func(items []model.Record) Block

	// Place is where it was declared, for error messages.
	Place string
}

// Presenter is a compiled [Spec]. It is safe for concurrent use.
type Presenter struct {
	spec     Spec
	compiled func() (*shape, []error)
	origins  []*Presenter
}

// New returns the presenter of a spec. [Presenter.Mistakes] says whether it is sound.
func New(spec Spec) *Presenter {
	spec.Limit = cmp.Or(spec.Limit, DefaultLimit)
	if spec.Name == "" && spec.Model != nil {
		spec.Name = spec.Model.Name
	}
	return &Presenter{spec: spec, compiled: sync.OnceValues(func() (*shape, []error) { return compile(spec) })}
}

// Spec returns the declaration, with its defaults filled in.
func (p *Presenter) Spec() Spec { return p.spec }

// Mistakes returns what is wrong with the declaration. A presenter with
// mistakes presents nothing.
func (p *Presenter) Mistakes() []error {
	_, mistakes := p.compiled()
	return mistakes
}

// Fields returns the names of the top-level fields that are shown, in order.
func (p *Presenter) Fields() []string {
	root, _ := p.compiled()
	return root.names()
}

// Shown is a field that a presenter shows, at any depth.
type Shown struct {
	Path  string // as in [Spec.Show]
	Field *model.Field
	Depth int // 0 for a field of the presenter's own model
	// SameAs is the path under which the fields of this one are listed, if that is not its own.
	SameAs string
}

// Itself is the [Shown.SameAs] of a field that repeats the top level, as the children of a tree do.
const Itself = "."

// Shown lists every shown field. The fields of a nested model that is shown
// whole in several places are listed under the first.
func (p *Presenter) Shown() []Shown {
	root, _ := p.compiled()
	var all []Shown
	listedAt := map[*shape]string{root: Itself}
	var walk func(s *shape, prefix string, depth int)
	walk = func(s *shape, prefix string, depth int) {
		for _, n := range s.nodes {
			shown, inner := Shown{Path: prefix + n.field.Name, Field: n.field, Depth: depth}, n.leaf().shape
			if n.field.Mask != "" {
				inner = nil
			}
			shown.SameAs = listedAt[inner]
			all = append(all, shown)
			if inner != nil && shown.SameAs == "" {
				listedAt[inner] = shown.Path
				walk(inner, shown.Path+".", depth+1)
			}
		}
	}
	walk(root, "", 0)
	return all
}

// IDKinds returns the kinds of ID that the presenter shows unmasked.
func (p *Presenter) IDKinds() []string {
	var kinds []string
	for _, shown := range p.Shown() {
		leaf := shown.Field.Leaf()
		if leaf.ID != "" && leaf.Mask == "" && shown.Field.Mask == "" && !slices.Contains(kinds, leaf.ID) {
			kinds = append(kinds, leaf.ID)
		}
	}
	return kinds
}
