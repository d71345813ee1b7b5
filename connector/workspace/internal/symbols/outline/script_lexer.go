package outline

import "strings"

// script takes what is particular to JavaScript and TypeScript. The code within
// a template or a JSX element is kept, between braces; their text becomes literals.
func (l *lexer) script() bool {
	switch l.peek(0) {
	case '`':
		l.template()
		return true
	case '/':
		return l.comment() || l.expectsValue() && l.regexp()
	case '<':
		return l.jsx && l.expectsValue() && l.tryElement()
	case '#':
		if l.pos == 0 && l.peek(1) == '!' {
			l.pos = l.lineEnd()
		} else {
			l.emit(word, l.wordEnd(l.pos+1))
		}
		return true
	}
	return l.plain()
}

// expectsValue tells a regular expression from a division, and JSX from a comparison.
func (l *lexer) expectsValue() bool {
	n := len(l.tokens)
	if n == 0 {
		return true
	}
	last := l.tokens[n-1]
	switch text := l.src[last.start:last.end]; last.class {
	case word:
		return oneOf(text, "return", "typeof", "case", "in", "of", "void", "delete", "throw", "yield", "await", "else", "do", "default")
	case mark:
		if text == "!" && n > 1 && !last.first { // TypeScript's "value! / 2"
			before := l.tokens[n-2]
			return before.end != last.start || before.class == mark || before.class == opener || l.src[before.start:before.end] == "return"
		}
		return text != "++" && text != "--" && (text != "<" || l.peek(0) != '<')
	case closer:
		return text == "}" && l.lineStart || text == ")" && l.peek(0) == '/' && l.closesCondition()
	default:
		return last.class == opener
	}
}

// closesCondition reports whether the last token ends "if (...)".
func (l *lexer) closesCondition() bool {
	open := 0
	for i := len(l.tokens) - 1; i > max(0, len(l.tokens)-maxLookahead); i-- {
		switch l.tokens[i].class {
		case closer:
			open++
		case opener:
			if open--; open == 0 {
				return oneOf(l.src[l.tokens[i-1].start:l.tokens[i-1].end], "if", "while", "for")
			}
		default:
		}
	}
	return false
}

// mayGuess stops the guessing once wrong guesses have cost a few times the source's length.
func (l *lexer) mayGuess() bool { return l.wasted <= 4*len(l.src) }

func (l *lexer) regexp() bool {
	at := l.pos + 1
	for inClass := false; l.mayGuess() && at < len(l.src) && l.src[at] != '\n'; at++ {
		switch l.src[at] {
		case '\\':
			at++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				l.emit(literal, l.wordEnd(at+1))
				return true
			}
		}
	}
	l.wasted += at - l.pos
	return false
}

func (l *lexer) template() {
	for at := l.pos + 1; at < len(l.src); at++ {
		switch {
		case l.src[at] == '\\':
			at++
		case l.src[at] == '`':
			l.emit(literal, at+1)
			return
		case strings.HasPrefix(l.src[at:], "${") && l.mayDescend():
			l.emit(literal, at+1)
			l.embedded()
			at = l.pos - 1
		}
	}
	l.emit(literal, len(l.src))
}

func (l *lexer) mayDescend() bool {
	l.tooDeep = l.tooDeep || l.depth >= maxDepth
	return l.depth < maxDepth
}

// embedded reads from an opening brace to the one that closes it.
func (l *lexer) embedded() {
	l.depth++
	outside := l.brackets
	for l.step(); l.pos < len(l.src) && l.brackets > outside; {
		l.step()
	}
	l.depth--
}

// tryElement reads a JSX element. If that fails, the "<" began type parameters, and nothing is consumed.
func (l *lexer) tryElement() bool {
	if !l.mayGuess() || !isWordByte[l.peek(1)] && l.peek(1) != '>' || !l.mayDescend() {
		return false
	}
	before := *l
	if l.element() || !l.mayGuess() {
		return true
	}
	before.wasted = l.wasted + l.pos - before.pos
	before.tokens = l.tokens[:len(before.tokens)]
	*l = before
	return false
}

func (l *lexer) element() bool {
	inTag, open := false, 0
	for at := l.pos; at < len(l.src); at++ {
		rest := l.src[at:]
		switch b := rest[0]; {
		case b == '{':
			l.emit(literal, at)
			l.embedded()
			at = l.pos - 1
		case !inTag && strings.HasPrefix(rest, "</"), inTag && strings.HasPrefix(rest, "/>"):
			at, inTag = l.past(at, ">")-1, false
			if open--; open == 0 {
				l.emit(literal, at+1)
				return true
			}
		case !inTag && b == '<':
			at, inTag = l.pastTagName(at)-1, true
			open++
		case !inTag && (b == '>' || b == '}'), inTag && strings.IndexByte(",;()", b) >= 0:
			l.pos = at
			return false
		case inTag:
			inTag = b != '>'
			at = l.pastTagPart(at) - 1
		}
	}
	l.pos = len(l.src)
	return false
}

// pastTagName steps over "<Name", and the type arguments of "<Name<T>".
func (l *lexer) pastTagName(at int) int {
	for at = l.wordEnd(at + 1); strings.HasPrefix(l.src[at:], "."); {
		at = l.wordEnd(at + 1)
	}
	if !strings.HasPrefix(l.src[at:], "<") {
		return at
	}
	for open := 0; at < len(l.src); at++ {
		if l.src[at] == '<' {
			open++
		} else if l.src[at] == '>' && l.src[at-1] != '=' {
			if open--; open == 0 {
				return at + 1
			}
		}
	}
	return at
}

// pastTagPart steps over a string, a comment or one byte within a tag.
func (l *lexer) pastTagPart(at int) int {
	switch rest := l.src[at:]; {
	case rest[0] == '"' || rest[0] == '\'':
		return l.past(at+1, rest[:1])
	case strings.HasPrefix(rest, "//"):
		return l.past(at, "\n")
	case strings.HasPrefix(rest, "/*"):
		return l.past(at+2, "*/")
	}
	return at + 1
}
