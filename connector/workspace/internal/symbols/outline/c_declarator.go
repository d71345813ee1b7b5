package outline

import "strings"

// declared finds the name in one declarator, or returns -1. typed says that its type stands before from.
// Any word may be a macro, so where two could be the name, the one that looks less like a macro is.
func (r cReader) declared(from, to int, typed bool) (name int, isFunction bool) {
	name = -1
	for i := from; i < to; i = r.nextPastAngles(i) {
		switch text := r.text(i); {
		case text == "operator" && r.at(i+1).class != none && !oneOf(r.text(i+1), ";", ",", "=", "["), text == "~":
			return -1, false
		case isAttribute(text) && r.is(i+1, "("):
			typed = typed || strings.Contains(text, "typeof")
			i++
		case text == "(" && r.wrapsDeclarator(i) && !isFunction:
			first, last := r.inside(i)
			name = -1
			r.nested(func() { name, isFunction = r.declared(first, last, true) })
			return name, isFunction || last == first+1 && r.is(last+1, "(")
		case !r.isWord(i), isQualifier(text):
		case oneOf(text, "struct", "union", "enum"), text == "class" && r.isWord(i+1):
			name, isFunction, typed = -1, false, true
			i++
		case isCKeyword(text):
			if isFunction && !looksLikeMacro(r.text(name)) {
				return name, true
			}
			name, isFunction, typed = -1, false, true
		case !typed:
			typed = true
			if r.is(i+1, "(") && !r.wrapsDeclarator(i+1) {
				i++
			}
		case name == i-1 && !isFunction && isUpper(text) && r.is(i+1, "(") && r.is(i+2, "("): // int name OF((int a))
			return name, true
		case r.is(i+1, "(") && !r.wrapsDeclarator(i+1):
			if r.outranksAsFunction(i, name, isFunction) {
				name, isFunction = i, true
			}
			i++
		case !isFunction && (name < 0 || !looksLikeMacro(text) || looksLikeMacro(r.text(name)) || !r.endsName(i-1)):
			name = i
		}
	}
	return name, isFunction
}

// outranksAsFunction reports whether the word at i, which has a list behind it, is a likelier name than the one so far.
func (r cReader) outranksAsFunction(i, name int, isFunction bool) bool {
	if isFunction {
		return isUpper(r.text(name)) && !looksLikeMacro(r.text(i))
	}
	isAlignment := name >= 0 && looksLikeMacro(r.text(i)) && r.at(i+2).class == literal
	return !isAlignment
}

func (r cReader) endsName(i int) bool { return r.is(i, "]") || r.isWord(i) && !isCKeyword(r.text(i)) }

// wrapsDeclarator tells the brackets of "(*name)" and "(name)(...)" from a parameter list.
func (r cReader) wrapsDeclarator(open int) bool {
	return oneOf(r.text(open+1), "*", "^") || r.isWord(open+1) && r.is(r.next(open), "(")
}

func looksLikeMacro(name string) bool { return isUpper(name) || strings.HasPrefix(name, "__") }

func isAttribute(text string) bool {
	return oneOf(text, "__attribute__", "__attribute", "__declspec", "asm", "__asm", "__asm__", "alignas", "_Alignas",
		"typeof", "__typeof", "__typeof__", "noexcept", "throw")
}

func isQualifier(text string) bool {
	return oneOf(text, "const", "volatile", "restrict", "__restrict", "static", "extern", "inline", "__inline", "__inline__",
		"typedef", "register", "_Thread_local", "__thread", "_Noreturn", "__extension__", "constexpr", "virtual", "explicit")
}

func isCKeyword(text string) bool {
	return isQualifier(text) || oneOf(text, "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned",
		"struct", "union", "enum", "_Bool", "_Complex")
}
