package outline

import "strings"

// maxDepth bounds all recursion. What is nested deeper is passed over, and the outline is partial.
const maxDepth = 200

type class uint8

const (
	none class = iota
	word
	literal
	mark // an operator or a separator
	opener
	closer
)

type token struct {
	start, end int32
	line       int32
	// next is the index of the following token; for an opener, of the one after its closer.
	next   int32
	indent uint16 // of its line
	class  class
	first  bool // on its line
}

// syntax is what sets one language's tokens apart.
type syntax struct {
	// special takes a comment or a literal at the lexer's position, and reports whether there was one.
	special func(*lexer) bool
	jsx     bool
}

type lexer struct {
	syntax
	src    string
	pos    int
	tokens []token

	line, counted int // the line of the offset counted
	indent        uint16
	lineStart     bool // no token was seen since the line began
	depth         int  // of templates and JSX
	tooDeep       bool
	wasted        int // bytes that were read on a wrong guess
	preprocessor
}

var isWordByte = func() (table [256]bool) {
	for b := range table {
		table[b] = b >= 0x80 || b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	return table
}()

func lex(s syntax, src string) *lexer {
	l := &lexer{syntax: s, src: src, line: 1, tokens: make([]token, 0, len(src)/8+8)}
	l.startLine()
	for l.pos < len(src) {
		l.step()
	}
	pair(src, l.tokens)
	return l
}

// step reads one token, comment or space.
func (l *lexer) step() {
	switch b := l.src[l.pos]; {
	case b == '\n':
		l.pos++
		l.startLine()
	case b <= ' ':
		l.pos++
	case l.special(l):
	case l.has("\\\n"):
		l.pos += 2
	case '0' <= b && b <= '9':
		l.emit(literal, l.wordEnd(l.pos))
	case isWordByte[b]:
		l.emit(word, l.wordEnd(l.pos))
	case b == '(' || b == '[' || b == '{':
		l.emit(opener, l.pos+1)
	case b == ')' || b == ']' || b == '}':
		l.emit(closer, l.pos+1)
	default:
		l.emit(mark, l.pos+l.markLength())
	}
}

// markLength joins only the operators that a recogniser must not take for their parts.
// ">" stays alone, since it also ends type arguments.
func (l *lexer) markLength() int {
	if l.has("...") {
		return 3
	}
	switch l.src[l.pos:min(l.pos+2, len(l.src))] {
	case "=>", "->", "::", "==", "!=", "<=", "&&", "||", "++", "--":
		return 2
	}
	return 1
}

func (l *lexer) startLine() {
	l.lineStart, l.indent = true, 0
	for ; l.peek(0) == ' ' || l.peek(0) == '\t'; l.pos++ {
		if l.peek(0) == '\t' {
			l.indent |= 7
		}
		l.indent++
	}
}

// emit makes a token of the source up to end.
func (l *lexer) emit(c class, end int) {
	if end > l.pos && !l.skipping() {
		l.tokens = append(l.tokens, token{
			start: int32(l.pos), end: int32(end), line: int32(l.lineNumber()), indent: l.indent, class: c, first: l.lineStart,
		})
		l.countBracket(c)
	}
	l.pos, l.lineStart = end, false
}

func (l *lexer) lineNumber() int {
	if l.pos > l.counted {
		l.line += strings.Count(l.src[l.counted:l.pos], "\n")
		l.counted = l.pos
	}
	return l.line
}

func (l *lexer) peek(ahead int) byte {
	if l.pos+ahead < len(l.src) {
		return l.src[l.pos+ahead]
	}
	return 0
}

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.src[l.pos:], prefix) }

func (l *lexer) wordEnd(at int) int {
	for at < len(l.src) && isWordByte[l.src[at]] {
		at++
	}
	return at
}

func (l *lexer) lineEnd() int {
	if n := strings.IndexByte(l.src[l.pos:], '\n'); n >= 0 {
		return l.pos + n
	}
	return len(l.src)
}

// past returns the offset after the next closing, or the source's end.
func (l *lexer) past(at int, closing string) int {
	if n := strings.Index(l.src[at:], closing); n >= 0 {
		return at + n + len(closing)
	}
	return len(l.src)
}

// quotedEnd returns the end of a string with backslash escapes, whose quote is at the position.
func (l *lexer) quotedEnd(quote string, multiline bool) int {
	for at := l.pos + len(quote); at < len(l.src); at++ {
		switch b := l.src[at]; {
		case b == '\\':
			at++
		case b == '\n' && !multiline:
			return at
		case b == quote[0] && strings.HasPrefix(l.src[at:], quote):
			return at + len(quote)
		}
	}
	return len(l.src)
}

// comment skips a comment as C writes it.
func (l *lexer) comment() bool {
	switch {
	case l.has("//"):
		l.pos = l.lineEnd()
	case l.has("/*"):
		l.pos = l.past(l.pos+2, "*/")
	default:
		return false
	}
	return true
}

// plain takes the comments, strings and characters of C.
func (l *lexer) plain() bool {
	if b := l.peek(0); b != '"' && b != '\'' {
		return b == '/' && l.comment()
	}
	l.emit(literal, l.quotedEnd(l.src[l.pos:l.pos+1], false))
	return true
}

func (l *lexer) golang() bool {
	if l.peek(0) != '`' {
		return l.plain()
	}
	l.emit(literal, l.past(l.pos+1, "`"))
	return true
}

func (l *lexer) java() bool {
	if !l.has(`"""`) {
		return l.plain()
	}
	l.emit(literal, l.quotedEnd(`"""`, true))
	return true
}

// python leaves a string's prefix to be a word. Even in a raw string, a backslash hides a quote.
func (l *lexer) python() bool {
	switch b := l.peek(0); {
	case b == '#':
		l.pos = l.lineEnd()
	case b != '"' && b != '\'':
		return false
	case l.peek(1) == b && l.peek(2) == b:
		l.emit(literal, l.quotedEnd(l.src[l.pos:l.pos+3], true))
	default:
		return l.plain()
	}
	return true
}
