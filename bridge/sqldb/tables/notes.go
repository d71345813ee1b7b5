package tables

import (
	"slices"
	"strings"
	"time"
)

// noteMisreadings warns of conditions that mean what they do in SQL, but often not what was meant.
func (p *Plan) noteMisreadings() {
	p.where.each(func(e *expr) bool {
		if e.negates() {
			for _, n := range e.nodes() {
				if n.fansOut() {
					p.note(strings.TrimSuffix(n.prefix, ".") + ": A row matches if any one of these meets the where, so a negation does not mean that none does.")
				}
			}
		}
		if e.splitsADay() {
			p.note(e.args[0].String() + ": A date without a time stands for the start of that day. For whole days, compare date(" + e.args[0].String() + ").")
		}
		return true
	})
}

func (p *Plan) note(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes, p.Whole = append(p.Notes, text), false
	}
}

func (e *expr) negates() bool {
	return e.op == opNot && e.args[0].op != opIsNull || e.op == opUnequal && e.args[0].kind != booleanKind
}

// splitsADay reports whether a comparison with a bare date treats midnight otherwise than the rest of that day.
func (e *expr) splitsADay() bool {
	if !slices.Contains([]operator{opEqual, opUnequal, opIn, opBetween, "<=", ">"}, e.op) {
		return false
	}
	last := e.args[len(e.args)-1]
	return last.op == opLiteral && last.kind.hasDate() && last.kind != dateKind && len(last.text) == len(time.DateOnly)
}
