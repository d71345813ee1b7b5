package outline

import (
	"strings"
	"unicode/utf8"
)

func (l *lexer) rust() bool {
	switch b := l.peek(0); {
	case b == '/' && l.peek(1) == '*':
		l.nestedComment()
	case b == '"':
		l.emit(literal, l.quotedEnd(`"`, true))
	case b == '\'':
		if _, size := utf8.DecodeRuneInString(l.src[l.pos+1:]); l.peek(1) == '\\' || l.peek(1+size) == '\'' {
			return l.plain()
		}
		l.emit(literal, l.wordEnd(l.pos+1)) // a lifetime
	case b == 'r':
		return l.rustRaw(1)
	case (b == 'b' || b == 'c') && l.peek(1) == 'r':
		return l.rustRaw(2)
	default:
		return b == '/' && l.comment()
	}
	return true
}

func (l *lexer) nestedComment() {
	for open := 0; l.pos < len(l.src); {
		switch {
		case l.has("/*"):
			l.pos += 2
			open++
		case l.has("*/"):
			l.pos += 2
			if open--; open == 0 {
				return
			}
		default:
			l.pos++
		}
	}
}

// rustRaw takes r#"a string"# or r#name.
func (l *lexer) rustRaw(prefix int) bool {
	hashes := 0
	for l.peek(prefix+hashes) == '#' && hashes < 256 {
		hashes++
	}
	switch after := l.peek(prefix + hashes); {
	case after == '"':
		l.emit(literal, l.past(l.pos+prefix+hashes+1, `"`+strings.Repeat("#", hashes)))
	case hashes == 1 && isWordByte[after]:
		l.emit(word, l.wordEnd(l.pos+prefix+1))
	default:
		return false
	}
	return true
}

type rustReader struct{ *source }

type rustScope struct {
	container string
	kind      Kind // Module, Function, Type in an impl or a trait, Prototype in an extern block
}

func readRust(s *source) { rustReader{s}.items(0, len(s.tokens), rustScope{kind: Module}) }

func (r rustReader) name(i int) string { return strings.TrimPrefix(r.text(i), "r#") }

func (r rustReader) items(from, to int, in rustScope) {
	for i := from; i < to; {
		if i == from || r.at(i).first || oneOf(r.text(i-1), ";", "}") {
			i = r.pastAttributes(i)
			keyword := r.pastModifiers(i)
			if end := r.item(i, keyword, to, in); end > i {
				i = end
				continue
			}
			i = keyword
		}
		// A macro at the top mostly wraps items. One in code, such as quote!, only mentions them.
		isMacro := r.is(i-1, "!") && r.isWord(i-2) && !oneOf(r.text(i-2), "if", "while", "match", "return")
		if r.at(i).class == opener && (!isMacro || in.kind != Function) {
			r.body(i, in)
		}
		i = r.next(i)
	}
}

func (r rustReader) body(open int, in rustScope) {
	from, to := r.inside(open)
	r.nested(func() { r.items(from, to, in) })
}

func (r rustReader) pastAttributes(i int) int {
	for r.is(i, "#") && (r.is(i+1, "[") || r.is(i+1, "!") && r.is(i+2, "[")) {
		i = r.next(r.find(i, i+3, "["))
	}
	return i
}

func (r rustReader) pastModifiers(i int) int {
	for {
		switch text := r.text(i); {
		case text == "pub" && r.is(i+1, "("), text == "extern" && r.at(i+1).class == literal:
			i = r.next(i + 1)
		case oneOf(text, "pub", "async", "unsafe", "safe", "extern", "default", "auto"),
			text == "const" && oneOf(r.text(i+1), "fn", "unsafe", "async", "extern", "trait", "impl"):
			i++
		default:
			return i
		}
	}
}

// item returns the end of the item at from, or from if there is none.
func (r rustReader) item(from, keyword, to int, in rustScope) (end int) {
	switch text := r.text(keyword); {
	case text == "impl":
		head := r.findPastAngles(keyword, to, "{", ";")
		r.body(head, rustScope{within(in.container, r.implemented(keyword, head)), Type})
		return r.next(head)
	case text == "{" && r.find(from, keyword, "extern") < keyword:
		r.body(keyword, rustScope{in.container, Prototype})
		return r.next(keyword)
	case text == "macro_rules" && r.is(keyword+1, "!") && r.isWord(keyword+2):
		r.add(r.name(keyword+2), Macro, in.container, span{from, keyword + 3, r.next(keyword + 3)})
		return r.next(keyword + 3)
	case !r.isWord(keyword + 1):
		return from
	case text == "const" || text == "static" || text == "type":
		return r.binding(from, keyword, to, in)
	case oneOf(text, "fn", "struct", "union", "enum", "trait", "mod", "macro"):
		return r.block(from, keyword, to, in)
	}
	return from
}

// implemented names the type of "impl<T> Trait for &path::Type<T> where ...".
func (r rustReader) implemented(keyword, head int) (name string) {
	for i := keyword + 1; i < head && !r.is(i, "where"); i = r.nextPastAngles(i) {
		switch {
		case r.is(i, "for") && !r.is(i+1, "<"):
			name = ""
		case r.isWord(i) && (name == "" || r.is(i-1, "::")) && !oneOf(r.text(i), "dyn", "mut", "const"):
			name = r.name(i)
		}
	}
	return name
}

func (r rustReader) binding(from, keyword, to int, in rustScope) (end int) {
	name, kind := keyword+1, Constant
	switch r.text(keyword) {
	case "type":
		kind = Type
	case "static":
		if kind = Variable; oneOf(r.text(name), "mut", "ref") {
			name++
		}
	}
	if kind != Type && !r.is(name+1, ":") {
		return from
	}
	end = r.find(name, to, ";")
	r.add(r.name(name), kind, in.container, span{from, end, min(end+1, to)})
	r.nested(func() { r.items(r.find(name, end, "="), end, rustScope{in.container, Function}) })
	return end + 1
}

// block takes an item that ends in braces or a semicolon.
func (r rustReader) block(from, keyword, to int, in rustScope) (end int) {
	head := r.findPastAngles(keyword, to, "{", ";")
	name := r.name(keyword + 1)
	inner := within(in.container, name)
	add := func(kind Kind) { r.add(name, kind, in.container, span{from, head, min(r.next(head), to)}) }
	switch r.text(keyword) {
	case "fn":
		switch in.kind {
		case Type:
			add(Method)
		case Prototype:
			add(Prototype)
		default:
			add(Function)
		}
		r.body(head, rustScope{inner, Function})
	case "struct", "union":
		add(Struct)
		r.members(head, Field, inner)
	case "enum":
		add(Enum)
		r.members(head, Constant, inner)
	case "trait":
		add(Interface)
		r.body(head, rustScope{inner, Type})
	case "mod":
		add(Module)
		r.body(head, rustScope{inner, Module})
	case "macro":
		add(Macro)
	}
	return r.next(head)
}

func (r rustReader) members(open int, kind Kind, container string) {
	for i, to := r.inside(open); i < to; {
		i = r.pastAttributes(i)
		name, end := i, r.findPastAngles(i, to, ",")
		if r.is(i, "pub") {
			name = r.find(i, end, ":") - 1
		}
		if r.isWord(name) && (kind == Constant || r.is(name+1, ":")) {
			r.add(r.name(name), kind, container, span{i, end, end})
		}
		i = end + 1
	}
}
