package tables

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

type operator string

// The operators. A comparison that is not named here is written as in SQL.
const (
	opColumn  operator = "column"
	opAll     operator = "all" // * after a path: each field or, in count, the row
	opLiteral operator = "literal"
	opCall    operator = "call"
	opAnd     operator = "and"
	opOr      operator = "or"
	opNot     operator = "not"
	opEqual   operator = "="
	opUnequal operator = "!="
	opLike    operator = "like"
	opIn      operator = "in"
	opBetween operator = "between"
	opIsNull  operator = "is"
	opPlus    operator = "+"
	opMinus   operator = "-"
	opTimes   operator = "*"
	opDivide  operator = "/"
)

// expr is a node of a query's expression.
type expr struct {
	op       operator
	args     []*expr
	path     []string // as written
	text     string   // of a literal; the name of a function
	distinct bool

	// Resolving fills these in.
	kind  kind
	at    *node        // the table of a column, or the row that is counted
	field *model.Field // of a column; for a literal, the one that it is compared with
}

func numberLiteral(text string) *expr {
	sign, digits := "", text
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, digits = "-", rest
	}
	if digits = strings.TrimLeft(digits, "0"); digits == "" || digits[0] < '0' || digits[0] > '9' {
		digits = "0" + digits
	}
	e := &expr{op: opLiteral, text: sign + digits, kind: integerKind}
	if strings.ContainsAny(digits, ".eE") {
		e.kind = decimalKind
	}
	if e.text != text {
		e.path = []string{text} // beside a text column, 007 is not 7
	}
	return e
}

var aggregates = []string{"count", "sum", "avg", "min", "max"}

func (e *expr) isAggregate() bool { return e.op == opCall && slices.Contains(aggregates, e.text) }

func (e *expr) isArithmetic() bool {
	return e.op == opPlus || e.op == opMinus || e.op == opTimes || e.op == opDivide
}

func (e *expr) divides() bool { return e.op == opDivide || e.op == opCall && e.text == "avg" }

// each visits e and, where visit returns true, what it holds.
func (e *expr) each(visit func(*expr) bool) {
	if e != nil && visit(e) {
		for _, arg := range e.args {
			arg.each(visit)
		}
	}
}

func (e *expr) has(wanted func(*expr) bool) (found bool) {
	e.each(func(inner *expr) bool {
		found = found || wanted(inner)
		return !found
	})
	return found
}

// nodes returns the tables that e reads, each once.
func (e *expr) nodes() (nodes []*node) {
	e.each(func(inner *expr) bool {
		if inner.at != nil && !slices.Contains(nodes, inner.at) {
			nodes = append(nodes, inner.at)
		}
		return true
	})
	return nodes
}

// String writes a resolved value the same way however it was spelt. That is also its name in an answer.
func (e *expr) String() string {
	parts := make([]string, len(e.args))
	for i, arg := range e.args {
		if parts[i] = arg.String(); e.isArithmetic() && arg.isArithmetic() {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	switch {
	case e.op == opColumn:
		return e.at.prefix + quoteName(e.field.Name)
	case e.op == opAll && e.at.parent != nil:
		return strings.TrimSuffix(e.at.prefix, ".")
	case e.op == opAll:
		return "*"
	case e.op == opLiteral && !e.kind.isNumber() && e.kind != booleanKind:
		return "'" + strings.ReplaceAll(e.text, "'", "''") + "'"
	case e.op == opLiteral:
		return e.text
	case e.op == opCall && e.distinct:
		return e.text + "(distinct " + strings.Join(parts, ", ") + ")"
	case e.op == opCall:
		return e.text + "(" + strings.Join(parts, ", ") + ")"
	case len(parts) == 1:
		return string(e.op) + "(" + parts[0] + ")"
	}
	return strings.Join(parts, " "+string(e.op)+" ")
}

// node is a table as one query reaches it: its root, or the end of a path of relations.
type node struct {
	table    *Table
	parent   *node
	relation *Relation
	prefix   string // its path and a dot
}

// fansOut reports whether one row of the root may have several of this node.
func (n *node) fansOut() bool { return n.parent != nil && (n.relation.Many || n.parent.fansOut()) }
