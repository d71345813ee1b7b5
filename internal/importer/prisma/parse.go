package prisma

import (
	"slices"

	"github.com/lotse-mcp/lotse/internal/spell"
)

var keywords = []string{"model", "view", "enum", "type", "datasource", "generator"}

// parser stops at its first error, after which it sees only the end of the file.
type parser struct {
	tokens []token
	err    error
}

func parse(file, source string) ([]*block, error) {
	tokens, err := lex(file, source)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	var blocks []*block
	for {
		docs := p.leadingDocs()
		if p.peek().kind == endToken {
			p.discard(docs...)
			return blocks, p.err
		}
		blocks = append(blocks, p.block(docs))
	}
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(err error) {
	if p.err == nil && err != nil {
		p.err, p.tokens = err, p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) expected(what string) {
	p.fail(p.peek().errorf("expected %s, found %s", what, p.peek()))
}

func (p *parser) accept(sign string) bool { return p.peek().is(sign) && p.next().is(sign) }

func (p *parser) expect(sign string) {
	if !p.accept(sign) {
		p.expected(sign)
	}
}

func (p *parser) word(what string) token {
	if p.peek().kind != wordToken {
		p.expected(what)
	}
	return p.next()
}

// leadingDocs returns the doc comments right above what comes next.
func (p *parser) leadingDocs() (docs []token) {
	for blank := true; ; {
		switch t := p.peek(); t.kind {
		case lineToken:
			if blank {
				p.discard(docs...)
				docs = nil
			}
			blank = true
		case docToken:
			docs, blank = append(docs, t), false
		case commentToken:
			p.discard(t)
			blank = false
		default:
			return docs
		}
		p.next()
	}
}

// endOfLine returns the doc comments that end it.
func (p *parser) endOfLine() (docs []token) {
	for p.peek().kind == docToken {
		docs = append(docs, p.next())
	}
	if p.peek().kind == commentToken {
		p.discard(p.next())
	}
	if p.peek().kind == lineToken {
		p.next()
	} else if !p.peek().is("}") {
		p.expected("the end of the line")
	}
	return docs
}

// discard drops comments that belong to nothing. An annotation in them would be lost in silence.
func (p *parser) discard(comments ...token) {
	for _, t := range comments {
		if d, err := readDoc([]token{t}); err != nil || d.annotations != nil {
			p.fail(t.errorf("this annotation would have no effect; it must be in a /// comment right above its field or model, or behind its field"))
		}
	}
}

func (p *parser) block(docs []token) *block {
	keyword := p.word("a model, enum or other block")
	if !slices.Contains(keywords, keyword.text) {
		p.fail(keyword.errorf("there is no kind of block named %s. %s", keyword, spell.Hint(keyword.text, keywords)))
	}
	b := &block{keyword: keyword.text, member: member{name: p.word("a name").text, place: keyword.place}}
	p.expect("{")
	if p.peek().kind != wordToken {
		p.discard(p.endOfLine()...)
	}
	b.doc = p.doc(docs, b.keyword)
	for p.err == nil {
		switch docs := p.leadingDocs(); {
		case p.accept("}"):
			p.discard(docs...)
			return b
		case p.peek().kind == endToken:
			p.fail(b.errorf("the %s %s lacks its closing }", b.keyword, b.name))
		case p.accept("@@"):
			b.attributes = append(b.attributes, p.attribute())
			p.discard(append(docs, p.endOfLine()...)...)
		default:
			b.members = append(b.members, p.member(b, docs))
		}
	}
	return b
}

func (p *parser) doc(docs []token, of string) doc {
	d, err := readDoc(docs)
	p.fail(err)
	p.fail(d.checkFits(of))
	return d
}

func (p *parser) member(b *block, docs []token) *member {
	name := p.word("a name or }")
	m, kind := &member{name: name.text, place: name.place}, "value"
	if b.find(m.name) != nil {
		p.fail(m.errorf("%s has two members named %s", b.name, m.name))
	}
	switch b.keyword {
	case "datasource", "generator":
		p.expect("=")
		m.setting = p.value(0)
	case "model", "view", "type":
		m.typeName, kind = p.word("the type of "+m.name).text, "field"
		if p.accept("(") {
			p.values(")", 0)
		}
		if m.list = p.accept("["); m.list {
			p.expect("]")
		}
		m.optional = p.accept("?")
	}
	for p.accept("@") {
		m.attributes = append(m.attributes, p.attribute())
	}
	m.doc = p.doc(append(docs, p.endOfLine()...), kind)
	return m
}

func (p *parser) attribute() value {
	name := p.word("the name of an attribute")
	p.discard(token{text: "@" + name.text, place: name.place})
	a := value{text: name.text, isCall: true, place: name.place}
	if p.accept("(") {
		a.items = p.values(")", 0)
	}
	return a
}

func (p *parser) value(depth int) value {
	const deepest = 32
	v := value{place: p.peek().place}
	switch {
	case depth > deepest:
		p.fail(v.errorf("this is nested too deeply"))
	case p.accept("["):
		v.items = p.values("]", depth+1)
	case p.peek().kind == textToken:
		v.text = p.next().text
	default:
		v.text = p.word("a value").text
		if v.isCall = p.accept("("); v.isCall {
			v.items = p.values(")", depth+1)
		} else if p.accept(":") {
			label := v.text
			v = p.value(depth + 1)
			v.label = label
		}
	}
	return v
}

func (p *parser) values(closing string, depth int) (items []value) {
	for p.discard(p.leadingDocs()...); p.err == nil && !p.accept(closing); p.discard(p.leadingDocs()...) {
		items = append(items, p.value(depth))
		last := p.peek()
		if p.discard(p.leadingDocs()...); !p.accept(",") && !p.peek().is(closing) {
			p.fail(last.errorf("expected , or %s, found %s", closing, last))
		}
	}
	return items
}
