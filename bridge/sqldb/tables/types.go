package tables

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

var (
	dateParts = []string{"year", "quarter", "month", "day", "hour", "date"}
	functions = slices.Concat(aggregates, dateParts, []string{"round", "abs", "coalesce", "lower", "upper", "length"})
)

// assignKind checks the types of an operator's resolved operands, and gives it its own.
func assignKind(e *expr) error {
	switch {
	case e.op == opCall:
		return assignCall(e)
	case e.isArithmetic():
		return assignArithmetic(e)
	}
	e.kind = conditionKind
	first := e.args[0]
	switch e.op {
	case opAnd, opOr, opNot:
		for i, arg := range e.args {
			if arg.kind == booleanKind && arg.op != opLiteral {
				e.args[i] = &expr{op: opUnequal, kind: conditionKind, args: []*expr{arg, {op: opLiteral, kind: booleanKind, text: "false"}}}
			} else if arg.kind != conditionKind && arg.kind != booleanKind {
				return refuse("%s is no condition. Compare it with something.", arg)
			}
		}
		return nil
	case opIsNull:
		if first.op == opLiteral {
			return refuse("%s is a value, and so never null.", first)
		}
		return nil
	case opLike:
		if pattern := e.args[1]; first.kind != textKind && first.kind != enumKind && first.kind != uuidKind || pattern.op != opLiteral || pattern.kind != textKind {
			return refuse("like takes text and a pattern in 'single quotes', but %s.", describeKind(first))
		}
		return nil
	}
	return unify(e.args, e.op == opEqual || e.op == opUnequal || e.op == opIn)
}

// unify makes sure that values can be compared, and reads each literal as the others' type.
func unify(values []*expr, equalityOnly bool) error {
	lead := values[max(slices.IndexFunc(values, func(e *expr) bool { return e.op != opLiteral }), 0)]
	if !lead.kind.isOrdered() && (lead.kind != blobKind || !equalityOnly) {
		return refuse("%s, which can only be tested with is null.", describeKind(lead))
	}
	if lead.kind == enumKind && !equalityOnly {
		return refuse("%s, which takes =, != and in.", describeKind(lead))
	}
	for i, value := range values {
		var err error
		switch {
		case value.op == opLiteral:
			values[i], err = literalFor(lead, value)
		case value.kind != lead.kind && (!value.kind.isNumber() || !lead.kind.isNumber()):
			err = refuse("%s and %s, so they cannot be compared.", describeKind(lead), describeKind(value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// literalFor reads a literal as a value of lead's kind.
func literalFor(lead, literal *expr) (*expr, error) {
	text := literal.text
	if literal.path != nil && !lead.kind.isNumber() {
		text = literal.path[0]
	}
	column := lead
	for column.field == nil && len(column.args) > 0 && lead.kind == enumKind {
		column = column.args[0]
	}
	text, wanted := readLiteral(lead.kind, column.field, text)
	if wanted != "" {
		return nil, refuse("%s must be compared with %s, not with %s.", lead, wanted, fault.Quote(literal.text))
	}
	return &expr{op: opLiteral, text: text, kind: lead.kind, field: lead.field}, nil
}

func assignArithmetic(e *expr) error {
	e.kind = integerKind
	if e.op == opDivide {
		e.kind = decimalKind
	}
	for _, arg := range e.args {
		switch {
		case !arg.kind.isNumber() || arg.op == opLiteral && !model.IsNumber(arg.text):
			return refuse("%s takes numbers, but %s.", e.op, describeKind(arg))
		case arg.kind != integerKind && e.kind != floatKind:
			e.kind = arg.kind
		}
	}
	return nil
}

func assignCall(e *expr) error {
	arg := e.args[0]
	switch {
	case !slices.Contains(functions, e.text):
		return refuse("There is no function %s. Choose from: %s.", fault.Quote(e.text), strings.Join(functions, ", "))
	case len(e.args) > 1 && e.text != "coalesce" && (e.text != "round" || len(e.args) > 2):
		return refuse("%s has too many arguments.", e.text)
	case e.distinct && (e.text != "count" || arg.op != opAll && !arg.kind.isOrdered()):
		return refuse("distinct is only for count, of a column that can be grouped.")
	case e.isAggregate() && arg.has((*expr).isAggregate):
		return refuse("%s holds an aggregate within an aggregate.", e)
	case arg.nodes() == nil && (e.text != "count" || arg.op != opLiteral) || arg.kind == conditionKind:
		return refuse("%s takes a column, or something computed from columns.", e.text)
	}
	return assignResult(e, arg)
}

// assignResult checks a function's first argument, and gives the call its kind.
func assignResult(e, arg *expr) error {
	needs := func(ok bool, what string) error {
		if !ok {
			return refuse("%s takes %s, but %s.", e.text, what, describeKind(arg))
		}
		return nil
	}
	switch e.kind = arg.kind; e.text {
	case "count":
		e.kind = integerKind
		return nil
	case "min", "max":
		return needs(arg.kind.isNumber() || arg.kind.hasDate() || arg.kind == textKind || arg.kind == timeKind, "numbers, dates or text")
	case "lower", "upper":
		return needs(arg.kind == textKind, "text")
	case "length":
		e.kind = integerKind
		return needs(arg.kind == textKind, "text")
	case "avg", "sum", "abs":
		if e.text == "avg" && e.kind == integerKind {
			e.kind = decimalKind
		}
		return needs(arg.kind.isNumber(), "numbers")
	case "round":
		if e.kind = decimalKind; len(e.args) == 2 && (e.args[1].op != opLiteral || e.args[1].kind != integerKind || len(e.args[1].text) > 1) {
			return refuse("round takes 0 to 9 decimal places.")
		}
		return needs(arg.kind.isNumber(), "a number")
	case "coalesce":
		if len(e.args) < 2 {
			return refuse("coalesce takes a value and what to put in place of its null.")
		}
		if e.kind == integerKind && slices.ContainsFunc(e.args, func(other *expr) bool { return other.kind != integerKind }) {
			e.kind = decimalKind
		}
		return unify(e.args, true)
	}
	if e.kind = integerKind; e.text == "date" {
		e.kind = dateKind
	}
	return needs(arg.kind.hasDate() && (e.text != "hour" || arg.kind != dateKind), "a date or a datetime")
}
