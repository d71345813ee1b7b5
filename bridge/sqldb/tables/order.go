package tables

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

// ordering is a query's order, made complete so that pages neither skip nor repeat.
type ordering struct {
	terms []sortTerm
	// byKey says that a page can go on from the last row's values, and not only by counting.
	byKey bool
}

type sortTerm struct {
	text       string
	kind       kind
	descending bool
	// nullable ones are sorted with nulls last. The others keep the database's own order, and so its index.
	nullable bool
	// neverNull says that a page need not look for nulls in it.
	neverNull bool
}

// ordering breaks ties by the key. A concealed key would give itself away in
// the order, so there, as in a table without one, the shown columns do it.
func (p *Plan) ordering(b *builder) ordering {
	t, terms := p.Table, slices.Clone(p.order)
	order := ordering{byKey: t.Key != nil && !slices.ContainsFunc(t.Key, func(name string) bool { return t.Model.Field(name).Conceals() })}
	breakers := t.Key
	if !order.byKey {
		breakers = t.Shown
	}
	for _, name := range breakers {
		e := p.root().columnOf(name)
		usable := order.byKey || e.kind.isOrdered() && !e.field.Conceals()
		if usable && !slices.ContainsFunc(terms, func(known term) bool { return known.op == opColumn && known.at == e.at && known.field == e.field }) {
			// In the direction of the term before, which lets one index serve both.
			terms = append(terms, term{expr: e, descending: len(terms) > 0 && terms[len(terms)-1].descending})
		}
	}
	for _, term := range terms {
		own := term.op == opColumn && term.at == p.root()
		sort := sortTerm{text: b.render(term.expr, nil), kind: term.kind, descending: term.descending, nullable: !own || term.field.Nullable}
		if sort.neverNull = own && slices.Contains(t.Key, term.field.Name); sort.neverNull && term.kind.hasDate() {
			sort.text = b.column(t, b.alias(p.root()), term.field.Name) // as stored, where it is unique
		}
		// MySQL sorts an enum by its position and compares it by its text, and a float may not survive the way back.
		order.byKey = order.byKey && term.op == opColumn && term.kind != floatKind && (term.kind != enumKind || b.dialect != sqldb.DialectMySQL)
		order.terms = append(order.terms, sort)
	}
	return order
}

func (b *builder) sorted(text string, descending, nullsLast bool) string {
	direction := ""
	if descending {
		direction = " DESC"
	}
	switch {
	case !nullsLast || b.putsNullsLast(descending):
		return text + direction
	case b.dialect == sqldb.DialectMySQL:
		return text + " IS NULL, " + text + direction
	}
	return text + direction + " NULLS LAST"
}

func (b *builder) putsNullsLast(descending bool) bool {
	return descending != (b.dialect == sqldb.DialectPostgres)
}

// beforeNulls returns the order for the rows whose first term is not null, if those with nulls follow them.
func (b *builder) beforeNulls(order ordering) (ordering, bool) {
	if !order.byKey || order.terms[0].neverNull || !order.terms[0].nullable && !b.putsNullsLast(order.terms[0].descending) {
		return order, false
	}
	order.terms = slices.Clone(order.terms)
	order.terms[0].neverNull = true
	return order, true
}

// after returns the condition for the rows that follow the one with these values.
func (b *builder) after(order ordering, last []scalar) string {
	if len(last) != len(order.terms) {
		return ""
	}
	condition := ""
	for i, t := range slices.Backward(order.terms) {
		nullsLast := t.nullable || b.putsNullsLast(t.descending)
		beyond := " > "
		if t.descending {
			beyond = " < "
		}
		tied, later, orLater := t.text+" IS NULL", "1 = 0", ""
		switch value := last[i].value(); {
		case value == nil && !nullsLast:
			later = t.text + " IS NOT NULL"
		case value == nil:
		case nullsLast && !t.neverNull:
			tied, later = t.text+" = "+b.stored(t.kind, value), t.text+beyond+b.stored(t.kind, value)+" OR "+t.text+" IS NULL"
		default:
			tied, later = t.text+" = "+b.stored(t.kind, value), t.text+beyond+b.stored(t.kind, value)
			orLater = t.text + strings.TrimSuffix(beyond, " ") + "= " + b.stored(t.kind, value) // a range that an index can start from
		}
		if condition == "" {
			condition = "(" + later + ")"
		} else {
			condition = "(" + all(orLater, "("+later+" OR "+tied+" AND "+condition+")") + ")"
		}
	}
	return condition
}

// stored writes a value that the database itself gave.
func (b *builder) stored(k kind, value any) string {
	switch value := value.(type) {
	case json.Number:
		return "(" + string(value) + ")"
	case string:
		if b.dialect != sqldb.DialectSQLite && k.hasDate() {
			return b.bind(argument(b.dialect, k, value))
		}
	}
	return b.bind(value)
}
