package tables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

// grain is the rows that some aggregates range over. Each such row counts once
// in a group, however often the joins repeat it.
type grain struct {
	nodes      []*node // whose keys tell its rows apart
	joined     []*node // all that are joined for it
	aggregates []*expr
}

func (p *Plan) planGroups(q Query) error {
	terms, err := parseTerms(q.GroupBy, withAlias)
	if err != nil {
		return err
	}
	p.grouped = terms != nil || slices.ContainsFunc(p.results(), func(e *expr) bool { return e.has((*expr).isAggregate) })
	if !p.grouped {
		return p.checkRows()
	}
	p.Whole = false
	for _, t := range terms {
		e, err := p.byOutput(t.expr, "grouped by")
		if err != nil {
			return err
		}
		if e.has((*expr).isAggregate) {
			return refuse("%s is an aggregate, so it cannot be grouped by.", e)
		}
		p.addGroup(e)
	}
	for _, out := range p.Outputs {
		if !out.expr.has((*expr).isAggregate) && (terms == nil || p.followsFromGroups(out.expr)) {
			if err := checkKey(out.expr, "grouped by, as a field beside an aggregate is"); err != nil {
				return err
			}
			p.addGroup(out.expr)
		}
	}
	if len(p.groups) > maxOutputs {
		return refuse("A query may be grouped by at most %d things.", maxOutputs)
	}
	for _, e := range p.results() {
		if err := p.gather(e); err != nil {
			return err
		}
	}
	return p.checkGrains()
}

func (p *Plan) groupIndex(e *expr) int {
	text := e.String()
	return slices.IndexFunc(p.groups, func(group *expr) bool { return group.String() == text })
}

func (p *Plan) addGroup(e *expr) {
	if p.groupIndex(e) < 0 {
		p.groups = append(p.groups, e)
	}
}

// followsFromGroups reports whether a value is the same throughout each group, as a name is beside its ID.
func (p *Plan) followsFromGroups(e *expr) bool {
	var keyed []*node
	for _, n := range p.nodes {
		if n.table.Key != nil && !slices.ContainsFunc(n.table.Key, func(name string) bool { return p.groupIndex(n.columnOf(name)) < 0 }) {
			keyed = append(keyed, n)
		}
	}
	known := p.determinedBy(keyed, false)
	return !slices.ContainsFunc(e.nodes(), func(n *node) bool { return !known[n] })
}

// determinedBy returns the nodes of which there is one row at most for given
// rows of some. Going up, to a parent, holds only for rows that exist.
func (s *scope) determinedBy(nodes []*node, upwards bool) map[*node]bool {
	known := map[*node]bool{}
	for _, n := range nodes {
		for known[n] = true; upwards && n.parent != nil && !n.relation.refers() && n.relation.Through == nil; known[n] = true {
			n = n.parent
		}
	}
	for _, n := range s.nodes[1:] {
		known[n] = known[n] || known[n.parent] && !n.relation.Many
	}
	return known
}

// gather notes the aggregates of a result, and refuses a column that stands outside both them and the groups.
func (p *Plan) gather(result *expr) (err error) {
	result.each(func(e *expr) bool {
		switch {
		case err != nil || p.groupIndex(e) >= 0:
			return false
		case e.isAggregate():
			p.addAggregate(e)
			return false
		case e.op == opColumn:
			err = refuse("%s is neither grouped by nor within an aggregate.", e).WithRecovery("Add it to fields or group_by, or wrap it, as in max(" + e.String() + ").")
		}
		return true
	})
	return err
}

func (p *Plan) addAggregate(e *expr) {
	read := e.nodes()
	nodes := slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return !slices.Contains(read, n) && (read != nil || n != p.root()) })
	i := slices.IndexFunc(p.grains, func(g *grain) bool { return slices.Equal(g.nodes, nodes) })
	if i < 0 {
		i, p.grains = len(p.grains), append(p.grains, &grain{nodes: nodes, joined: p.withAncestors(append(p.sharedNodes(), nodes...))})
	}
	if g := p.grains[i]; !slices.ContainsFunc(g.aggregates, func(known *expr) bool { return known.String() == e.String() }) {
		g.aggregates = append(g.aggregates, e)
	}
}

// sharedNodes are those that decide which rows count, and in which group.
func (p *Plan) sharedNodes() []*node {
	nodes := p.where.nodes()
	for _, e := range p.groups {
		nodes = append(nodes, e.nodes()...)
	}
	return nodes
}

// repeats reports whether the joins can give one of the grain's rows twice, to an aggregate that minds.
func (p *Plan) repeats(g *grain) bool {
	known := p.determinedBy(g.nodes, true)
	return slices.ContainsFunc(g.joined, func(n *node) bool { return !known[n] }) && slices.ContainsFunc(g.aggregates, mindsRepeats)
}

func mindsRepeats(aggregate *expr) bool {
	return aggregate.text != "min" && aggregate.text != "max" && (!aggregate.distinct || aggregate.args[0].op == opAll)
}

func (p *Plan) checkGrains() error {
	if !slices.ContainsFunc(p.grains, p.repeats) {
		return nil
	}
	for _, g := range p.grains {
		var names []string
		for _, n := range g.nodes {
			if n.table.Key == nil && slices.ContainsFunc(g.aggregates, mindsRepeats) {
				return needsKey(n.table)
			}
			names = append(names, quoteName(n.table.Name))
		}
		for _, e := range g.aggregates {
			if p.repeats(g) && mindsRepeats(e) {
				p.Notes = append(p.Notes, fmt.Sprintf("%s: Each row of %s counts once in a group, however many related rows lead to it.", e, strings.Join(names, " with ")))
			}
		}
	}
	return nil
}

// selectGroups writes a grouped query in two steps. The inner one lists each
// grain's rows with their group; the outer one aggregates those.
//
// With several grains, each row of the root is taken once for each of them and
// joined only to what that one needs, so that two relations never multiply each other.
func (b *builder) selectGroups(p *Plan) string {
	computed := map[string]string{}
	var inner, bare, groups []string
	own := func(text string) string { return text }
	add := func(text string) string {
		name := "c" + strconv.Itoa(len(inner))
		inner, bare = append(inner, own(text)+" AS "+name), append(bare, text+" AS "+name)
		return "r." + name
	}
	for _, e := range p.groups {
		computed[e.String()] = add(b.render(e, nil))
		groups = append(groups, computed[e.String()])
	}
	distinct := ""
	if slices.ContainsFunc(p.grains, p.repeats) {
		distinct = "DISTINCT "
	}
	for i, g := range p.grains {
		if len(p.grains) > 1 {
			own = func(text string) string { return "CASE WHEN grain.n = " + strconv.Itoa(i) + " THEN " + text + " END" }
		}
		for _, n := range g.nodes {
			for _, column := range b.columns(n.table, b.alias(n), n.table.Key) {
				if distinct != "" {
					add(column)
				}
			}
		}
		for _, e := range g.aggregates {
			value := add(b.aggregated(e))
			if e.distinct && e.args[0].op != opAll {
				value = "DISTINCT " + value
			}
			if computed[e.String()] = e.text + "(" + value + ")"; e.text == "sum" {
				computed[e.String()] = b.settled(e, computed[e.String()])
			}
		}
	}
	known := func(e *expr) string { return computed[e.String()] }
	var outputs []string
	for _, out := range p.Outputs {
		outputs = append(outputs, b.render(out.expr, known))
	}
	var order []string
	for _, t := range p.order {
		order = append(order, b.sorted(b.render(t.expr, known), t.descending, true))
	}
	for _, group := range groups {
		order = append(order, b.sorted(group, false, true))
	}
	rows := "SELECT " + distinct + commas(inner) + " FROM " + b.fromGrains(p) + clause("WHERE", all(b.owned(p.Table, b.alias(p.root())), b.render(p.where, nil)))
	if len(p.grains) > 1 && b.dialect == sqldb.DialectSQLite {
		// There, CASE drops a column's collation, and a union takes that of its first part.
		rows = "SELECT " + commas(bare) + " FROM " + b.fromGrains(p) + " WHERE 0 UNION ALL " + rows
	}
	return "SELECT " + commas(outputs) + " FROM (" + rows + ") r" +
		clause("GROUP BY", commas(groups)) + clause("HAVING", b.render(p.having, known)) + clause("ORDER BY", commas(order))
}

// aggregated writes the value that one row gives to an aggregate.
func (b *builder) aggregated(e *expr) string {
	arg := e.args[0]
	var present string
	switch {
	case e.text == "avg" && b.dialect == sqldb.DialectMySQL: // which would keep only four more digits
		return b.render(arg, nil) + " * " + fractional
	case e.text != "count" || e.distinct && arg.op != opAll:
		return b.render(arg, nil)
	case arg.op == opLiteral || arg.op == opAll && arg.at.parent == nil:
		return "1"
	case arg.op != opAll:
		present = b.render(arg, nil)
	case arg.at.relation.Through != nil:
		present = b.column(arg.at.table, b.alias(arg.at), arg.at.relation.Through.On[0].To)
	default:
		present = b.column(arg.at.table, b.alias(arg.at), arg.at.relation.On[0].To)
	}
	return "CASE WHEN " + present + " IS NOT NULL THEN 1 END"
}

func (b *builder) fromGrains(p *Plan) string {
	switch len(p.grains) {
	case 0:
		return b.from(p.withAncestors(p.sharedNodes()))
	case 1:
		return b.from(p.grains[0].joined)
	}
	numbers := make([]string, len(p.grains))
	for i := range numbers {
		numbers[i] = "SELECT " + strconv.Itoa(i) + " AS n"
	}
	parts := []string{b.from(p.nodes[:1]) + " CROSS JOIN (" + strings.Join(numbers, " UNION ALL ") + ") grain"}
	for _, n := range p.nodes[1:] {
		var needing []string
		for i, g := range p.grains {
			if slices.Contains(g.joined, n) {
				needing = append(needing, strconv.Itoa(i))
			}
		}
		if len(needing) == len(p.grains) {
			parts = append(parts, b.join(n, ""))
		} else if needing != nil {
			parts = append(parts, b.join(n, "grain.n IN ("+commas(needing)+")"))
		}
	}
	return strings.Join(parts, "")
}
