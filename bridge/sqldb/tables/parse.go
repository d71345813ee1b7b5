package tables

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// maxNesting keeps an expression within what every database parses.
const maxNesting = 24

const syntaxHelp = "Write text in SQL's syntax, such as status = 'open' and year(created) = 2024, without select, case or cast. " +
	"For the distinct values of a column, name it in group_by."

// parser reads the expressions of a query. After its first error it only unwinds.
type parser struct {
	source string
	tokens []token
	depth  int
	err    error
}

// term is one entry of fields, group_by or order_by.
type term struct {
	*expr
	alias      string
	descending bool
}

func newParser(text string) *parser {
	p := &parser{source: text}
	p.tokens, p.err = lex(text)
	return p
}

// parseCondition returns nil for an empty text.
func parseCondition(text string) (*expr, error) {
	p := newParser(text)
	if len(p.tokens) == 0 {
		return nil, p.err
	}
	e := p.or()
	return e, p.finish()
}

// parseTerms reads each text as terms with commas between them.
func parseTerms(texts []string, suffix func(*parser, *term)) ([]term, error) {
	var terms []term
	for _, text := range texts {
		p := newParser(text)
		for more := true; more; more = p.accept(",") {
			t := term{expr: p.sum()}
			if suffix != nil {
				suffix(p, &t)
			}
			terms = append(terms, t)
		}
		if err := p.finish(); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func withAlias(p *parser, t *term) {
	next := p.peek()
	if p.accept("as") || next.kind == nameToken || next.kind == wordToken && !keywords[strings.ToLower(next.text)] {
		if t.alias = p.peek().text; t.alias == "" || p.peek().kind == signToken {
			p.expected("a name")
		}
		p.next()
	}
}

func withDirection(p *parser, t *term) {
	if t.descending = p.accept("desc"); !t.descending {
		p.accept("asc")
	}
}

func (p *parser) finish() error {
	if len(p.tokens) > 0 {
		p.expected("the end")
	}
	return p.err
}

func (p *parser) expected(what string) {
	if p.err == nil {
		found := "the end"
		if len(p.tokens) > 0 {
			found = fault.Quote(p.tokens[0].text)
		}
		p.err = refuse("In %s, %s stands where %s belongs.", fault.Quote(p.source), found, what).WithRecovery(syntaxHelp)
	}
	p.tokens = nil
}

func (p *parser) peek() token {
	if len(p.tokens) == 0 {
		return token{}
	}
	return p.tokens[0]
}

func (p *parser) next() token {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

// acceptAny takes the next token if it is one of the keywords or signs, and returns that.
func (p *parser) acceptAny(words ...string) string {
	if t := p.peek(); t.kind == wordToken || t.kind == signToken {
		if word := strings.ToLower(t.text); slices.Contains(words, word) {
			p.next()
			return word
		}
	}
	return ""
}

func (p *parser) accept(word string) bool { return p.acceptAny(word) != "" }

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.expected(word)
	}
}

// nested guards every step that makes the tree deeper.
func (p *parser) nested(read func() *expr) *expr {
	if p.depth++; p.depth > maxNesting && p.err == nil {
		p.err, p.tokens = refuse("%s nests deeper than %d levels.", fault.Quote(p.source), maxNesting), nil
	}
	defer func() { p.depth-- }()
	return read()
}

func (p *parser) joined(op operator, operand func() *expr) *expr {
	args := []*expr{operand()}
	for p.accept(string(op)) {
		args = append(args, operand())
	}
	if len(args) == 1 {
		return args[0]
	}
	return &expr{op: op, args: args}
}

func (p *parser) or() *expr  { return p.joined(opOr, p.and) }
func (p *parser) and() *expr { return p.joined(opAnd, p.not) }

func (p *parser) not() *expr {
	if p.accept("not") {
		return &expr{op: opNot, args: []*expr{p.nested(p.not)}}
	}
	return p.comparison()
}

var spellings = map[string]operator{"==": opEqual, "<>": opUnequal, "ilike": opLike}

func (p *parser) comparison() *expr {
	e := &expr{args: []*expr{p.sum()}}
	negated := p.accept("not")
	word := p.acceptAny("=", "==", "!=", "<>", "<", "<=", ">", ">=", "like", "ilike", "in", "between", "is")
	if e.op = spellings[word]; e.op == "" {
		e.op = operator(word)
	}
	switch e.op {
	case "":
		if negated {
			p.expected("in, like or between")
		}
		return e.args[0]
	case opIsNull:
		negated = p.accept("not") != negated
		if truth := p.acceptAny("true", "false"); truth != "" && !negated {
			e.op, e.args = opEqual, append(e.args, &expr{op: opLiteral, text: truth, kind: booleanKind})
		} else if truth != "" || !p.accept("null") {
			p.expected("null")
		}
	case opIn:
		p.expect("(")
		e.args = append(e.args, p.arguments()...)
	case opBetween:
		e.args = append(e.args, p.sum())
		p.expect("and")
		fallthrough
	default:
		e.args = append(e.args, p.sum())
	}
	if negated {
		return &expr{op: opNot, args: []*expr{e}}
	}
	return e
}

// arguments reads a list up to and with its closing parenthesis.
func (p *parser) arguments() (args []*expr) {
	for more := true; more; more = p.accept(",") {
		args = append(args, p.nested(p.sum))
	}
	p.expect(")")
	return args
}

func (p *parser) chain(operand func() *expr, signs ...string) *expr {
	e, depth := operand(), p.depth
	for sign := p.acceptAny(signs...); sign != ""; sign = p.acceptAny(signs...) {
		e = &expr{op: operator(sign), args: []*expr{e, p.nested(operand)}}
		p.depth++
	}
	p.depth = depth
	return e
}

func (p *parser) sum() *expr     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *expr { return p.chain(p.operand, "*", "/") }

func (p *parser) operand() *expr {
	switch t := p.peek(); {
	case t.kind == numberToken:
		return numberLiteral(p.next().text)
	case t.kind == textToken:
		return &expr{op: opLiteral, text: p.next().text, kind: textKind}
	case p.accept("-"):
		if p.peek().kind == numberToken {
			return numberLiteral("-" + p.next().text)
		}
		return &expr{op: opMinus, args: []*expr{numberLiteral("0"), p.nested(p.operand)}}
	case p.accept("("):
		e := p.nested(p.or)
		p.expect(")")
		return e
	case p.accept("*"):
		return &expr{op: opAll}
	case p.acceptAny("true", "false") != "":
		return &expr{op: opLiteral, text: strings.ToLower(t.text), kind: booleanKind}
	case strings.EqualFold(t.text, "null") && t.kind == wordToken:
		p.expected(`a value (to find nulls, write "is null")`)
	case t.kind == nameToken || t.kind == wordToken && !keywords[strings.ToLower(t.text)]:
		return p.pathOrCall()
	default:
		p.expected("a column or a value")
	}
	return &expr{op: opLiteral}
}

func (p *parser) pathOrCall() *expr {
	first := p.next()
	if first.kind == wordToken && p.accept("(") {
		call := &expr{op: opCall, text: strings.ToLower(first.text), distinct: p.accept("distinct")}
		if call.text == "count" && p.accept(")") {
			call.args = []*expr{{op: opAll}}
		} else {
			call.args = p.arguments()
		}
		return call
	}
	e := &expr{op: opColumn, path: []string{first.text}}
	for p.accept(".") {
		if p.accept("*") {
			e.op = opAll
			break
		}
		if kind := p.peek().kind; kind != wordToken && kind != nameToken {
			p.expected("a name")
		}
		e.path = append(e.path, p.next().text)
	}
	return e
}
