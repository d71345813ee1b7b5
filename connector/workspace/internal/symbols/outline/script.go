package outline

import "strings"

// scriptReader reads JavaScript and TypeScript. Functions, classes and types count at any
// depth, since a whole module may sit inside a function; other variables only at the top.
type scriptReader struct{ *source }

type scriptScope struct {
	container string
	local     bool
}

func (in scriptScope) inside(name string) scriptScope {
	return scriptScope{within(in.container, name), true}
}

func readScript(s *source) { scriptReader{s}.code(0, len(s.tokens), scriptScope{}) }

// code reads statements or expressions.
func (r scriptReader) code(from, to int, in scriptScope) {
	r.nested(func() {
		for i := from; i < to; {
			switch {
			case r.is(i, "{") && r.beginsObject(i):
				r.object(i, in.inside(""))
			case r.at(i).class == opener:
				r.body(i, in.inside(""))
			case r.isWord(i) && !r.is(i-1, "."):
				if end := r.declaration(i, to, in); end > i {
					i = end
					continue
				}
			}
			i = r.next(i)
		}
	})
}

func (r scriptReader) body(open int, in scriptScope) {
	from, to := r.inside(open)
	r.code(from, to, in)
}

func (r scriptReader) beginsObject(brace int) bool {
	isAttribute := r.is(brace-1, "{") && r.at(brace-2).class == literal // in JSX
	return isAttribute || oneOf(r.text(brace-1), "=", "(", "[", ",", "?", "||", "&&", "...", "return", "default")
}

// declaration returns the end of what begins with the word at from, or from if that defines nothing.
func (r scriptReader) declaration(from, to int, in scriptScope) (end int) {
	keyword := from
	for keyword < from+4 && oneOf(r.text(keyword), "export", "default", "declare", "abstract", "async") {
		keyword++
	}
	if r.is(keyword, "const") && r.is(keyword+1, "enum") {
		keyword++
	}
	named := r.isWord(keyword+1) && !r.at(keyword+1).first && !oneOf(r.text(keyword+1), "in", "of", "as", "instanceof")
	switch text := r.text(keyword); {
	case text == "function":
		return r.function(from, keyword, to, in)
	case text == "class" && (r.isWord(keyword+1) || r.is(keyword+1, "{")):
		return r.class(from, keyword, to, in)
	case oneOf(text, "const", "let", "var") && !r.is(keyword-1, "as") && (r.isWord(keyword+1) || oneOf(r.text(keyword+1), "{", "[")):
		return r.variables(from, keyword, to, in)
	case text == "type" && named && !r.is(keyword-1, "import") && r.is(r.pastAngles(keyword+2), "="):
		end = r.expressionEnd(r.pastAngles(keyword+2), to)
		r.alias(span{from, end, end}, keyword+1, in)
		return end
	case named && oneOf(text, "interface", "enum"),
		(named || r.at(keyword+1).class == literal) && oneOf(text, "namespace", "module") && oneOf(r.text(keyword+2), "{", "."):
		return r.typeBlock(from, keyword, to, in)
	case text == "global" && r.is(keyword+1, "{"):
		r.body(keyword+1, in)
		return r.next(keyword + 1)
	}
	return r.assignment(from, to, in)
}

func (r scriptReader) function(from, keyword, to int, in scriptScope) (end int) {
	i, name := keyword+1, ""
	if r.is(i, "*") {
		i++
	}
	if r.isWord(i) {
		name = r.text(i)
		i++
	} else if r.is(from+1, "default") {
		name = "default"
	}
	if i = r.pastAngles(i); !r.is(i, "(") {
		return from
	}
	return r.callable(from, i, to, name, Function, in)
}

// callable takes a function or method from its parameters on.
func (r scriptReader) callable(from, parameters, to int, name string, kind Kind, in scriptScope) (end int) {
	head := r.pastReturnType(r.next(parameters), to)
	if !r.is(head, "{") {
		if kind == Function {
			kind = Prototype
		}
		r.add(name, kind, in.container, span{from, head, head})
		return head
	}
	r.add(name, kind, in.container, span{from, head, r.next(head)})
	r.body(parameters, in.inside(name))
	r.body(head, in.inside(name))
	return r.next(head)
}

func (r scriptReader) class(from, keyword, to int, in scriptScope) (end int) {
	name, body := "", r.findPastAngles(keyword, to, "{", ";")
	if r.isWord(keyword+1) && !oneOf(r.text(keyword+1), "extends", "implements") {
		name = r.text(keyword + 1)
	} else if r.is(from+1, "default") {
		name = "default"
	}
	if r.is(body, "{") {
		r.add(name, Class, in.container, span{from, body, r.next(body)})
		r.members(body, in.inside(name))
	}
	return r.next(body)
}

func (r scriptReader) alias(whole span, name int, in scriptScope) {
	body := r.pastAngles(name+1) + 1
	if r.is(body, "{") && r.next(body) == whole.to {
		whole.head = body - 1
	}
	r.add(r.text(name), Type, in.container, whole)
	for i := body; i < whole.to; i = r.nextPastAngles(i) {
		if r.is(i, "{") && oneOf(r.text(i-1), "=", "&", "|") {
			r.members(i, in.inside(r.text(name)))
		}
	}
}

// typeBlock takes an interface, an enum or a namespace.
func (r scriptReader) typeBlock(from, keyword, to int, in scriptScope) (end int) {
	body := r.findPastAngles(keyword, to, "{", ";")
	if !r.is(body, "{") {
		return body
	}
	name, whole := keyword+1, span{from, body, r.next(body)}
	for ; r.is(name+1, ".") && name < keyword+maxDepth; name += 2 {
		r.add(r.name(name), Module, in.container, whole)
		in.container = within(in.container, r.name(name))
	}
	inner := in.inside(r.name(name))
	switch r.text(keyword) {
	case "interface":
		r.add(r.name(name), Interface, in.container, whole)
		r.members(body, inner)
	case "enum":
		r.add(r.name(name), Enum, in.container, whole)
		for i, last := r.inside(body); i < last; {
			comma := r.find(i, last, ",")
			r.add(r.name(i), Constant, inner.container, span{i, comma, comma})
			i = comma + 1
		}
	default:
		r.add(r.name(name), Module, in.container, whole)
		r.body(body, scriptScope{container: inner.container})
	}
	return whole.to
}

// name returns a word, or the text of a quoted name.
func (r scriptReader) name(i int) string {
	switch text := r.text(i); {
	case r.isWord(i):
		return text
	case len(text) > 2 && (text[0] == '"' || text[0] == '\'') && !strings.Contains(text, "\n"):
		return text[1 : len(text)-1]
	}
	return ""
}

func (r scriptReader) variables(from, keyword, to int, in scriptScope) (end int) {
	kind := Variable
	if r.is(keyword, "const") {
		kind = Constant
	}
	for name := keyword + 1; ; name, from = end+1, end+1 {
		end = r.expressionEnd(name, to)
		value := r.findPastAngles(name, end, "=") + 1
		plain := kind
		if in.local || r.is(value, "require") && r.is(value+1, "(") {
			plain = ""
		}
		if r.isWord(name) {
			r.binding(r.text(name), span{from, value, end}, Function, plain, in)
		} else {
			r.pattern(name, plain, span{from, end, end}, in)
			r.code(value, end, in.inside(""))
		}
		if end >= to || !r.is(end, ",") {
			return end
		}
	}
}

// pattern takes the names of "{a, b: c, d = 1, ...e}" or "[a, b]".
func (r scriptReader) pattern(open int, kind Kind, whole span, in scriptScope) {
	for i, to := r.inside(open); i < to && kind != ""; {
		end := r.find(i, to, ",")
		if r.is(i, "...") {
			i++
		} else if r.is(r.next(i), ":") {
			i = r.next(i) + 1
		}
		if r.isWord(i) {
			r.add(r.text(i), kind, in.container, whole)
		} else if r.at(i).class == opener {
			r.nested(func() { r.pattern(i, kind, whole, in) })
		}
		i = end + 1
	}
}

// assignment takes "a.b = function" and its like.
func (r scriptReader) assignment(from, to int, in scriptScope) (end int) {
	last := from
	for r.is(last+1, ".") && r.isWord(last+2) {
		last += 2
	}
	if last == from || last > from+maxDepth || !r.is(last+1, "=") || r.is(last, "exports") {
		return from
	}
	if _, kind := r.valueHead(last+2, to); kind == "" && !r.is(last+2, "{") {
		return from
	}
	kind, name := Function, ""
	for i := from; i <= last; i += 2 {
		switch text := r.text(i); {
		case text == "prototype" || text == "this":
			kind = Method
		case text != "exports" && (text != "module" || i > from):
			in.container, name = within(in.container, name), text
		}
	}
	if name == "" || r.is(last, "prototype") && !r.is(last+2, "{") {
		return from
	}
	end = r.expressionEnd(last+2, to)
	r.binding(name, span{from, last + 2, end}, kind, "", in)
	return end
}

// binding takes a name with the value at.head..at.to. It is of the kind callable if
// that is a function, and of the kind plain, or left out for "", if it is no class either.
func (r scriptReader) binding(name string, at span, callable, plain Kind, in scriptScope) {
	value := at.head
	head, kind := r.valueHead(value, at.to)
	switch kind {
	case Function:
		r.add(name, callable, in.container, span{at.from, head, at.to})
		r.code(head, at.to, in.inside(name))
	case Class:
		r.add(name, Class, in.container, span{at.from, head, at.to})
		r.members(head, in.inside(name))
	default:
		if plain != "" {
			r.add(name, plain, in.container, span{at.from, at.to, at.to})
		}
		if value < at.to && r.is(value, "{") {
			r.object(value, in.inside(name))
			value = r.next(value)
		}
		r.code(value, at.to, in.inside(""))
	}
}
