package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// Derived is a column of an answer whose shape a call decides, as that of a database query.
type Derived struct {
	Name string
	// Type is that of a computed value. Without it, the column is its one source under another name.
	Type model.Type
	From []Source
	// KeepsUnit passes the rules of the sources on as they are. Otherwise each is said to be the source's.
	KeepsUnit bool
}

// Source is a top-level field that a presenter shows.
type Source struct {
	Presenter *Presenter
	Field     string
}

// Derive returns a presenter of columns that are made from what other presenters
// show. Each inherits the masks, rules and distrust of its sources, so it shows
// no more than they would. The limit and the first rules are those of base.
func Derive(base *Presenter, columns []Derived, rules ...string) (*Presenter, error) {
	spec := Spec{Name: base.spec.Name, Model: &model.Model{Name: base.spec.Name}, Limit: base.spec.Limit, Rules: slices.Concat(base.spec.Rules, rules)}
	derived, root := &Presenter{origins: []*Presenter{base}}, &shape{}
	for _, column := range columns {
		n, err := column.node()
		if err != nil {
			return nil, err
		}
		n.key = append(model.AppendString(nil, column.Name), ':')
		n.noted = n.field.Rule != "" || n.field.Untrusted || n.field.Mask != ""
		root.nodes, spec.Model.Fields = append(root.nodes, n), append(spec.Model.Fields, n.field)
		for _, source := range column.From {
			derived.origins = append(derived.origins, source.Presenter)
		}
	}
	derived.spec, derived.compiled = spec, func() (*shape, []error) { return root, nil }
	return derived, nil
}

func (d Derived) node() (*node, error) {
	computed := &model.Field{Name: d.Name, Type: cmp.Or(d.Type, model.String)}
	for _, source := range d.From {
		shown, _ := source.Presenter.compiled()
		from := shown.node(source.Field)
		if from == nil {
			return nil, fmt.Errorf("%s is derived from %s, which presenter %s does not show", d.Name, source.Field, source.Presenter.spec.Name)
		}
		if d.Type == "" && len(d.From) == 1 {
			renamed := *from.field
			renamed.Name = d.Name
			return &node{field: &renamed, shape: from.shape, item: from.item}, nil
		}
		if from.field.Conceals() {
			computed.Mask = model.MaskFull
		}
		computed.Untrusted = computed.Untrusted || from.field.Untrusted && computed.Type == model.String
		if rule := from.field.Rule; rule != "" && !d.KeepsUnit {
			computed.Rule = strings.TrimSpace(computed.Rule + " From " + source.Field + ": " + rule)
		} else if rule != "" {
			computed.Rule = rule
		}
	}
	return &node{field: computed}, nil
}

// Origins returns the presenters that this one was derived from, or nil if it was declared.
func (p *Presenter) Origins() []*Presenter { return p.origins }

// Freeform returns a presenter that shows whatever it is given, as a [model.JSON] field does.
func Freeform(name string) *Presenter {
	field := &model.Field{Name: everything, Type: model.JSON}
	root := &shape{freeform: true, nodes: []*node{{field: field, key: []byte(`"*":`)}}}
	return &Presenter{
		spec:     Spec{Name: name, Model: &model.Model{Name: name, Fields: []*model.Field{field}}, Show: []string{everything}, Limit: DefaultLimit},
		compiled: func() (*shape, []error) { return root, nil },
	}
}
