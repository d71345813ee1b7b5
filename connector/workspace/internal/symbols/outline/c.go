package outline

import "strings"

// cReader reads C without expanding its macros. Since a header may be C++,
// it also knows namespaces and classes.
type cReader struct{ *source }

type cScope struct {
	container string
	isRecord  bool
}

func readC(s *source) {
	for _, d := range s.directives {
		if d.name == "" || s.only != "" && d.name != s.only {
			continue
		}
		tokens := lex(syntax{special: (*lexer).plain}, d.text).tokens
		macro := source{src: d.text, tokens: tokens}
		s.symbols = append(s.symbols, Symbol{
			Name: strings.Clone(d.name), Kind: Macro, Line: d.line, EndLine: d.line + strings.Count(strings.TrimSuffix(d.text, "\n"), "\n"),
			Signature: macro.signature(0, len(tokens), true),
		})
	}
	cReader{s}.declarations(0, len(s.tokens), cScope{})
}

func (r cReader) declarations(from, to int, in cScope) {
	for i := from; i < to; {
		switch text := r.text(i); {
		case text == "extern" && r.at(i+1).class == literal:
			i += 2
		case text == "{": // of extern "C" or a namespace
			r.body(i, in)
			i = r.next(i)
		case text == "namespace" && (r.isWord(i+1) || r.is(i+1, "{")):
			i = r.find(i, to, "{", ";")
		case text == "template" && r.is(i+1, "<"):
			i = r.nextPastAngles(i + 1)
		case oneOf(text, "using", "friend") && r.isWord(i+1):
			i = r.next(r.find(i, to, "{", ";"))
		case in.isRecord && r.is(i+1, ":") && oneOf(text, "public", "protected", "private"):
			i += 2
		case !r.isWord(i):
			i = r.next(i)
		default:
			if end := r.pastLoneMacro(i); end > i {
				i = end
			} else {
				i = r.declaration(i, to, in)
			}
		}
	}
}

func (r cReader) body(open int, in cScope) {
	from, to := r.inside(open)
	r.nested(func() { r.declarations(from, to, in) })
}

// pastLoneMacro steps over a macro that is a statement without a semicolon, such as __BEGIN_DECLS.
func (r cReader) pastLoneMacro(i int) int {
	end := i + 1
	if r.is(end, "(") {
		end = r.next(end)
	}
	following := r.at(end)
	if following.first && following.class == word && looksLikeMacro(r.text(i)) &&
		(following.line > r.at(end-1).line+1 || isCKeyword(r.text(end)) || r.text(end) == r.text(i)) {
		return end
	}
	return i
}

func (r cReader) declaration(from, to int, in cScope) (end int) {
	declarators, hasValue := from, false
	for i := from; i < to; i = r.next(i) {
		switch r.text(i) {
		case "=":
			hasValue = hasValue || !r.is(i-1, "operator")
		case ";":
			if body := r.oldStyleBody(from, i, to); body > 0 {
				return r.function(from, r.next(r.find(from, i, "(")), body, in)
			}
			r.declarators(span{from, i, i + 1}, declarators, in)
			return i + 1
		case "{":
			if hasValue {
				continue
			}
			keyword := r.recordKeyword(declarators, i)
			if keyword < 0 {
				return r.function(from, i, i, in)
			}
			r.record(from, keyword, i, in)
			declarators = r.next(i)
		}
	}
	return to
}

// oldStyleBody finds the brace of "int f(a, b) int a; int b; {", or returns 0.
func (r cReader) oldStyleBody(from, semicolon, to int) int {
	list := r.find(from, semicolon, "(")
	if list == semicolon || r.exhausted() || !r.isWord(r.next(list)) || !r.isWord(list+1) || !oneOf(r.text(list+2), ",", ")") {
		return 0
	}
	for i, n := semicolon, 0; i < to && n < maxLookahead; i, n = r.next(i), n+1 {
		if r.is(i, "{") {
			if r.is(i-1, ";") {
				return i
			}
			break
		}
	}
	return 0
}

func (r cReader) function(from, head, body int, in cScope) (end int) {
	name, isFunction := r.declared(from, r.find(from, head, ":"), false)
	if name < 0 && r.is(from+1, "(") && !isUpper(r.text(from)) && !isCKeyword(r.text(from)) {
		name, isFunction = from, true // it returns int, or is a constructor
	}
	if isFunction {
		kind, container := Function, in.container
		if r.is(name-1, "::") && r.isWord(name-2) {
			container = within(container, r.text(name-2))
		}
		if container != "" {
			kind = Method
		}
		r.add(r.text(name), kind, container, span{from, head, r.next(body)})
	}
	return r.next(body)
}

// recordKeyword returns the struct, union or enum whose members the brace opens, or -1.
func (r cReader) recordKeyword(from, brace int) int {
	keyword := -1
	for i := from; i < brace; i = r.next(i) {
		switch text := r.text(i); {
		case oneOf(text, "struct", "union", "enum", "class") && !r.is(i-1, "enum"):
			keyword = i
		case text == "(" && !isAttribute(r.text(i-1)) && (i != keyword+2 || !looksLikeMacro(r.text(i-1))):
			keyword = -1
		}
	}
	return keyword
}

func (r cReader) record(from, keyword, brace int, in cScope) {
	tag := ""
	for i := keyword + 1; i < brace && !oneOf(r.text(i), ":", "<"); i = r.next(i) {
		if r.isWord(i) && !r.is(i+1, "(") && !oneOf(r.text(i), "class", "final") {
			tag = r.text(i)
		}
	}
	kind := Struct
	if text := r.text(keyword); text == "enum" || text == "class" {
		kind = Kind(text)
	}
	end := r.next(brace)
	r.add(tag, kind, in.container, span{from, brace, end})
	if tag == "" { // the members go by the typedef or the field that follows
		if name, _ := r.declared(end, r.find(end, min(end+maxLookahead, len(r.tokens)), ";", ",", "="), true); name >= 0 {
			tag = r.text(name)
		}
	}
	container := within(in.container, tag)
	if kind != Enum {
		r.body(brace, cScope{container, true})
		return
	}
	for i, to := r.inside(brace); i < to; {
		comma := r.find(i, to, ",")
		if r.isWord(i) && !r.is(i+1, "(") {
			r.add(r.text(i), Constant, container, span{i, comma, comma})
		}
		i = comma + 1
	}
}

// declarators takes the names of a declaration that ends in a semicolon. They begin at first.
func (r cReader) declarators(whole span, first int, in cScope) {
	has := func(keyword string) bool { return r.find(whole.from, whole.head, keyword) < whole.head }
	isTypedef, isExtern := has("typedef"), has("extern")
	for i := first; i < whole.head; {
		end := r.findPastAngles(i, whole.head, ",")
		name, isFunction := r.declared(i, r.find(i, end, "=", ":"), i > whole.from)
		kind := Variable
		switch {
		case isTypedef:
			kind = Type
		case isFunction, isExtern && r.find(i, end, "=") == end:
			kind = Prototype
		case in.isRecord:
			kind = Field
		}
		if name >= 0 {
			r.add(r.text(name), kind, in.container, r.declarator(whole.from, i, end))
		}
		i = end + 1
	}
}
