package tables

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/spell"
)

// maxJoins is the most tables that one query reads.
const maxJoins = 12

// scope resolves the names of one query, and gathers the tables that they reach.
type scope struct {
	nodes []*node // the root first, and each after its parent
	// aliases are the names that the query's fields have been given.
	aliases map[string]*expr
}

func newScope(t *Table) *scope {
	return &scope{nodes: []*node{{table: t}}, aliases: map[string]*expr{}}
}

func (s *scope) root() *node { return s.nodes[0] }

// follow walks a path of relations from the root.
func (s *scope) follow(path []string) (*node, error) {
	at := s.root()
	for i, name := range path {
		r := at.table.findRelation(name)
		if r == nil && i == 0 && find([]string{at.table.Name}, name) == 0 {
			continue // the table's own name, as in SQL
		}
		if r == nil {
			return nil, refuse("%s has no relation %s. %s", quoteName(at.table.Name), fault.Quote(name), spell.Hint(name, at.table.relationNames()))
		}
		parent := at
		known := slices.IndexFunc(s.nodes, func(n *node) bool { return n.parent == parent && n.relation == r })
		if known >= 0 {
			at = s.nodes[known]
			continue
		}
		if len(s.nodes) == maxJoins {
			return nil, refuse("A query may read at most %d tables.", maxJoins)
		}
		at = &node{table: r.target, parent: parent, relation: r, prefix: parent.prefix + quoteName(r.Name) + "."}
		s.nodes = append(s.nodes, at)
	}
	return at, nil
}

func (t *Table) relationNames() []string {
	names := make([]string, len(t.Relations))
	for i, r := range t.Relations {
		names[i] = r.Name
	}
	return names
}

// findRelation also takes the name of a table to which only one relation leads.
func (t *Table) findRelation(name string) *Relation {
	if i := find(t.relationNames(), name); i >= 0 {
		return t.Relations[i]
	}
	leading := slices.DeleteFunc(slices.Clone(t.Relations), func(r *Relation) bool { return r.target == t || spell.Fold(r.Target) != spell.Fold(name) })
	if len(leading) == 1 {
		return leading[0]
	}
	return nil
}

// column resolves a path. One that ends in a relation stands for its rows.
// A hidden column fails in the same words as one that does not exist.
func (s *scope) column(e *expr) (*expr, error) {
	last := len(e.path) - 1
	at, err := s.follow(e.path[:last])
	if err != nil {
		return nil, err
	}
	name, t := e.path[last], at.table
	if i := find(t.Shown, name); i >= 0 {
		field := t.Model.Field(t.Shown[i])
		return &expr{op: opColumn, at: at, field: field, kind: kindOf(field)}, nil
	}
	if aliased := s.aliases[name]; aliased != nil && last == 0 {
		return aliased, nil
	}
	if t.findRelation(name) != nil {
		return s.resolve(&expr{op: opAll, path: e.path})
	}
	return nil, refuse("%s has no column %s. %s", quoteName(t.Name), fault.Quote(name), spell.Hint(name, t.Shown)).
		WithRecovery("Take names from `describe`. Text goes in 'single quotes'.")
}

// resolve returns the expression with its names looked up and its types checked.
func (s *scope) resolve(e *expr) (*expr, error) {
	switch e.op {
	case opColumn:
		return s.column(e)
	case opAll:
		at, err := s.follow(e.path)
		return &expr{op: opAll, at: at}, err
	case opLiteral:
		return e, nil
	}
	out := &expr{op: e.op, text: e.text, distinct: e.distinct, args: make([]*expr, len(e.args))}
	for i, arg := range e.args {
		var err error
		if out.args[i], err = s.resolve(arg); err != nil {
			return nil, err
		}
	}
	if err := checkOperands(out); err != nil {
		return nil, err
	}
	return out, assignKind(out)
}

// checkOperands keeps concealed values out of all but an equality that is declared.
func checkOperands(e *expr) error {
	for _, arg := range e.args {
		switch {
		case arg.op == opAll && (e.op != opCall || e.text != "count"):
			return notAValue(arg)
		case arg.op == opColumn && arg.field.Conceals() && !isLookup(e, arg):
			return concealed(arg, "filtered or computed with")
		}
	}
	return nil
}

func isLookup(comparison, column *expr) bool {
	isOther := func(arg *expr) bool { return arg != column && arg.op != opLiteral }
	return column.field.Filterable() && (comparison.op == opEqual || comparison.op == opIn) && !slices.ContainsFunc(comparison.args, isOther)
}

func concealed(column *expr, use string) error {
	if column.field.Filterable() {
		return refuse("%s is masked, so it cannot be %s. It can only be looked up, with = or in.", column, use)
	}
	return refuse("%s is masked, so it cannot be %s.", column, use).WithRecovery("Leave it out, and tell rows apart by their key.")
}

func notAValue(rows *expr) error {
	if rows.at.parent == nil {
		return refuse("* can only stand alone in fields, or in count(*).")
	}
	return refuse("%s is a relation. Name one of its columns, such as %s, or use count(%[1]s).", rows, rows.at.prefix+quoteName(rows.at.table.Shown[0]))
}

// key resolves something to sort or group by.
func (s *scope) key(e *expr, use string) (*expr, error) {
	e, err := s.resolve(e)
	if err != nil {
		return nil, err
	}
	return e, checkKey(e, use)
}

func checkKey(e *expr, use string) error {
	switch {
	case e.op == opAll:
		return notAValue(e)
	case e.op == opColumn && e.field.Conceals():
		return concealed(e, use)
	case !e.kind.isOrdered() || e.nodes() == nil:
		return refuse("%s cannot be %s.", e, use)
	}
	return nil
}

// condition resolves a where. A boolean column stands for being true.
func (s *scope) condition(e *expr) (*expr, error) {
	e, err := s.resolve(&expr{op: opAnd, args: []*expr{e}})
	if err != nil {
		return nil, err
	}
	for len(e.args) == 1 && e.args[0].op == opAnd {
		e = e.args[0]
	}
	return e, nil
}

func describeKind(e *expr) string { return strings.TrimSpace(e.String() + " is " + string(e.kind)) }
