package tables

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/model"
)

// Page is a stretch of a query's rows.
type Page struct {
	Records []model.Record
	// Tokens[i] goes on after Records[i]. A token holds values in the clear.
	Tokens []string
	More   bool
}

// Page reads up to limit rows for a tenant. The token is "" for the first page.
func (p *Plan) Page(ctx context.Context, tx *sqldb.Tx, tenant, token string, limit int) (Page, error) {
	at, err := parsePlace(token)
	if err != nil {
		return Page{}, err
	}
	rows, order, err := p.fetch(ctx, newBuilder(tx, tenant), at, limit+1) // one more tells whether there are more
	page := Page{More: len(rows) > limit}
	for i, row := range rows[:min(len(rows), limit)] {
		page.Records = append(page.Records, p.record(row))
		page.Tokens = append(page.Tokens, order.placeAfter(row[len(p.Outputs):], at.Passed+int64(i)+1))
	}
	return page, err
}

func (p *Plan) fetch(ctx context.Context, b *builder, at place, count int) (rows [][]any, order ordering, err error) {
	stretch := " LIMIT " + strconv.Itoa(count)
	if at.Last == nil && at.Passed > 0 {
		stretch += " OFFSET " + strconv.FormatInt(at.Passed, 10)
	}
	if p.grouped {
		rows, err = b.query(ctx, b.selectGroups(p)+stretch)
		return rows, order, err
	}
	order = p.ordering(b)
	// A condition that also admits the nulls at the end is no range of an index. Few pages need it.
	if before, ok := b.beforeNulls(order); ok && at.Last != nil && at.Last[0] != "" {
		if rows, err = b.query(ctx, b.selectRows(p, before, at.Last)+stretch); err != nil || len(rows) == count {
			return rows, order, err
		}
	}
	rows, err = b.query(ctx, b.selectRows(p, order, at.Last)+stretch)
	return rows, order, err
}

func (p *Plan) record(row []any) model.Record {
	record := make(model.Record, len(p.Outputs))
	for i, out := range p.Outputs {
		var epoch Epoch
		if out.expr.op == opColumn {
			epoch = out.expr.at.table.Columns[out.expr.field.Name].Epoch
		}
		value := row[i]
		// Each database ends a quotient at another digit, and no agent needs more than a float holds.
		if digits, ok := value.(json.Number); ok && out.expr.has((*expr).divides) && strings.Contains(string(digits), ".") {
			value, _ = digits.Float64()
		}
		record[out.Name] = canonical(out.expr.kind, epoch, value)
	}
	return record
}

// outputs writes a plain column as it is stored, so that no digit of it is lost.
func (b *builder) outputs(p *Plan) []string {
	texts := make([]string, len(p.Outputs))
	for i, out := range p.Outputs {
		if e := out.expr; e.op == opColumn {
			texts[i] = b.column(e.at.table, b.alias(e.at), e.field.Name)
		} else {
			texts[i] = b.render(e, nil)
		}
	}
	return texts
}

func (b *builder) selectRows(p *Plan, order ordering, last []scalar) string {
	var nodes []*node
	for _, e := range p.results() {
		nodes = append(nodes, e.nodes()...)
	}
	if !slices.ContainsFunc(p.where.nodes(), (*node).fansOut) {
		nodes = append(nodes, p.where.nodes()...)
	}
	nodes = p.withAncestors(nodes)
	columns := b.outputs(p)
	var sorted []string
	for _, t := range order.terms {
		if sorted = append(sorted, b.sorted(t.text, t.descending, t.nullable)); order.byKey {
			columns = append(columns, t.text)
		}
	}
	return "SELECT " + commas(columns) + " FROM " + b.from(nodes) +
		clause("WHERE", all(b.matching(p, nodes), b.after(order, last))) + clause("ORDER BY", commas(sorted))
}

// matching returns the condition for the caller's rows that meet the plan's
// where. What that needs beyond the joined nodes is looked up in a query of its own.
func (b *builder) matching(p *Plan, joined []*node) string {
	root, needed := b.alias(p.root()), p.withAncestors(p.where.nodes())
	owned := b.owned(p.Table, root)
	if !slices.ContainsFunc(needed, func(n *node) bool { return !slices.Contains(joined, n) }) {
		return all(owned, b.render(p.where, nil))
	}
	outer := b.aliases
	b.aliases = map[*node]string{}
	defer func() { b.aliases = outer }()
	return all(owned, "("+commas(b.columns(p.Table, root, p.Table.Key))+") IN (SELECT "+commas(b.columns(p.Table, b.alias(p.root()), p.Table.Key))+
		" FROM "+b.from(needed)+" WHERE "+all(b.owned(p.Table, b.alias(p.root())), b.render(p.where, nil))+")")
}
