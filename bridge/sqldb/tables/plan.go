package tables

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// maxOutputs is the most columns that a query may ask for.
const maxOutputs = 200

// Query is a question about one table and those that it relates to.
type Query struct {
	Table string
	// Fields are columns, paths such as album.artist.Name, arithmetic, date parts and
	// aggregates, each with an optional "as name". The default is all that are shown but blobs.
	Fields []string
	// Where is a condition in SQL's syntax. It may name aggregates.
	Where string
	// GroupBy defaults, beside an aggregate, to the other fields.
	GroupBy []string
	// OrderBy has an optional asc or desc behind each entry.
	OrderBy []string
}

// Plan is a checked [Query].
type Plan struct {
	Table   *Table
	Outputs []Output
	// Whole says that the outputs are the table's shown fields, as they are.
	Whole bool
	// Notes say how to read the answer.
	Notes []string

	*scope
	where, having *expr
	order         []term
	// grouped says that a row of the answer stands for a group.
	grouped bool
	groups  []*expr
	grains  []*grain
}

// Output is one column of an answer.
type Output struct {
	Name string
	// Type is empty for a column that is passed on as it is.
	Type model.Type
	// Sources are the columns that it is made from.
	Sources []Source
	// KeepsUnit says that the rules of its sources hold for it too.
	KeepsUnit bool

	expr *expr
}

// Source is a field of a table.
type Source struct {
	Table *Table
	Field string
}

// Plan checks a query. An error is a [fault.Error] that says how to mend it.
func (c *Catalog) Plan(q Query) (*Plan, error) {
	t, err := c.Table(q.Table)
	if err != nil {
		return nil, err
	}
	p := &Plan{Table: t, scope: newScope(t)}
	for _, step := range []func(Query) error{p.planFields, p.planWhere, p.planOrder, p.planGroups} {
		if err := step(q); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) planFields(q Query) error {
	texts := q.Fields
	if len(texts) == 0 {
		texts = q.GroupBy
	}
	terms, err := parseTerms(texts, withAlias)
	if err != nil {
		return err
	}
	if terms == nil {
		p.addColumns(p.root())
		p.Whole = len(p.Outputs) == len(p.Table.Shown)
	}
	aliases := map[string]*expr{}
	for _, t := range terms {
		e, err := p.resolve(t.expr)
		switch {
		case err != nil:
			return err
		case e.op == opAll && t.op == opAll:
			p.addColumns(e.at)
			continue
		case e.op == opAll:
			return notAValue(e)
		case e.kind == conditionKind || e.nodes() == nil && !e.has((*expr).isAggregate):
			return refuse("The field %s is not a column, nor computed from one. A name with odd characters goes in \"double quotes\".", e)
		}
		if p.addOutput(e, t.alias); t.alias != "" {
			aliases[t.alias] = e
		}
	}
	p.aliases = aliases
	if len(p.Outputs) > max(maxOutputs, len(p.Table.Shown)) {
		return refuse("A query may ask for at most %d fields.", maxOutputs)
	}
	for i, out := range p.Outputs {
		if slices.ContainsFunc(p.Outputs[:i], func(earlier Output) bool { return earlier.Name == out.Name }) {
			return refuse("Two fields are named %s. Give one another name with as.", fault.Quote(out.Name))
		}
	}
	return nil
}

// addColumns leaves out blobs, of which one would fill the page, unless there is nothing else.
func (p *Plan) addColumns(at *node) {
	t := at.table
	isLarge := func(name string) bool {
		return kindOf(t.Model.Field(name)) == blobKind && !slices.Contains(t.Key, name)
	}
	hasOthers := slices.ContainsFunc(t.Shown, func(name string) bool { return !isLarge(name) })
	for _, name := range t.Shown {
		e := at.columnOf(name)
		if isLarge(name) && hasOthers {
			p.Notes = append(p.Notes, e.String()+": Binary, so left out. Name it in fields to get it.")
		} else {
			p.addOutput(e, "")
		}
	}
}

func (n *node) columnOf(name string) *expr {
	field := n.table.Model.Field(name)
	return &expr{op: opColumn, at: n, field: field, kind: kindOf(field)}
}

func (p *Plan) addOutput(e *expr, alias string) {
	out := Output{Name: cmp.Or(alias, e.String()), expr: e, KeepsUnit: true}
	if e.op == opColumn && e.at.parent == nil {
		out.Name = cmp.Or(alias, e.field.Name)
	}
	if e.op != opColumn {
		out.Type = e.kind.modelType()
	}
	e.each(func(inner *expr) bool {
		if inner.op == opColumn && !slices.Contains(out.Sources, Source{inner.at.table, inner.field.Name}) {
			out.Sources = append(out.Sources, Source{inner.at.table, inner.field.Name})
		}
		if inner.op == opCall && (inner.text == "count" || inner.text == "length" || slices.Contains(dateParts, inner.text)) || inner.isArithmetic() {
			out.KeepsUnit = false
		}
		return inner.op != opCall || inner.text != "count" // no rule of a column holds for its count
	})
	p.Outputs = append(p.Outputs, out)
}

// planWhere sets the conditions on aggregates apart, since they apply to groups.
func (p *Plan) planWhere(q Query) error {
	parsed, err := parseCondition(q.Where)
	if parsed == nil || err != nil {
		return err
	}
	condition, err := p.condition(parsed)
	if err != nil {
		return err
	}
	for _, part := range condition.args {
		side := &p.where
		if part.has((*expr).isAggregate) {
			side = &p.having
		}
		if *side == nil {
			*side = &expr{op: opAnd, kind: conditionKind}
		}
		(*side).args = append((*side).args, part)
	}
	p.noteMisreadings()
	return nil
}

// byOutput resolves a field's position or alias, which in SQL come before a column of that name.
func (p *Plan) byOutput(e *expr, use string) (*expr, error) {
	if position, err := strconv.Atoi(e.text); err == nil && e.op == opLiteral && position >= 1 && position <= len(p.Outputs) {
		return p.Outputs[position-1].expr, checkKey(p.Outputs[position-1].expr, use)
	}
	if len(e.path) == 1 && e.op == opColumn && p.aliases[e.path[0]] != nil {
		return p.aliases[e.path[0]], checkKey(p.aliases[e.path[0]], use)
	}
	return p.key(e, use)
}

func (p *Plan) planOrder(q Query) (err error) {
	if p.order, err = parseTerms(q.OrderBy, withDirection); err != nil {
		return err
	}
	if len(p.order) > maxOutputs {
		return refuse("A query may be sorted by at most %d things.", maxOutputs)
	}
	for i := range p.order {
		if p.order[i].expr, err = p.byOutput(p.order[i].expr, "sorted by"); err != nil {
			return err
		}
	}
	return nil
}

// results returns all that is computed for each row of the answer.
func (p *Plan) results() []*expr {
	var results []*expr
	for _, out := range p.Outputs {
		results = append(results, out.expr)
	}
	for _, t := range p.order {
		results = append(results, t.expr)
	}
	if p.having != nil {
		results = append(results, p.having)
	}
	return results
}

// checkRows makes sure that a query without aggregates has one row for each of its table's.
func (p *Plan) checkRows() error {
	for _, e := range p.results() {
		for _, n := range e.nodes() {
			if n.fansOut() {
				return refuse("%s has many values for one row of %s.", e, quoteName(p.Table.Name)).
					WithRecovery("Aggregate it, or query the table " + quoteName(n.table.Name) + " and reach the other columns from there.")
			}
		}
	}
	if slices.ContainsFunc(p.where.nodes(), (*node).fansOut) && p.Table.Key == nil {
		return needsKey(p.Table)
	}
	return nil
}

func needsKey(t *Table) error {
	return refuse("%s has no key, so its rows cannot be told apart across this relation.", quoteName(t.Name))
}
