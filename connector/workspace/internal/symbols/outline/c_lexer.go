package outline

import "strings"

// directive is a #define.
type directive struct {
	text string // from "#" on
	name string
	line int
}

// preprocessor reads every branch of an #if, since each may define something.
// It drops "#if 0", and the later branches of an #if whose first left a bracket open or closed one.
type preprocessor struct {
	directives []directive
	conditions []condition
	brackets   int // how many are open
	skipFrom   int // the number of conditions at which dropping began, or 0
}

type condition struct{ brackets int }

func (p *preprocessor) skipping() bool { return p.skipFrom > 0 }

func (p *preprocessor) countBracket(c class) {
	switch c {
	case opener:
		p.brackets++
	case closer:
		p.brackets--
	default:
	}
}

func (l *lexer) c() bool {
	if l.peek(0) != '#' || !l.lineStart {
		return l.plain()
	}
	start, line := l.pos, l.lineNumber()
	l.pos++
	keyword, argument := l.directiveWord(), l.directiveWord()
	isBare := l.peek(0) == '\n' || l.peek(0) == '/' || l.peek(0) == 0
	l.skipDirective()
	if keyword == "define" {
		l.directives = append(l.directives, directive{l.src[start:l.pos], argument, line})
	}
	l.branch(keyword, argument == "0" && isBare)
	return true
}

func (l *lexer) directiveWord() string {
	l.skipBlanks()
	start := l.pos
	l.pos = l.wordEnd(start)
	text := l.src[start:l.pos]
	l.skipBlanks()
	return text
}

func (l *lexer) skipBlanks() {
	for l.peek(0) == ' ' || l.peek(0) == '\t' {
		l.pos++
	}
}

func (l *lexer) skipDirective() {
	for l.pos < len(l.src) && l.peek(0) != '\n' {
		switch b := l.peek(0); {
		case b == '\\' && l.peek(1) == '\n':
			l.pos += 2
		case b == '"' || b == '\'':
			l.pos = l.quotedEnd(l.src[l.pos:l.pos+1], false)
		case b != '/' || !l.comment():
			l.pos++
		}
	}
}

func (p *preprocessor) branch(keyword string, never bool) {
	if strings.HasPrefix(keyword, "if") {
		p.conditions = append(p.conditions, condition{p.brackets})
	}
	n := len(p.conditions)
	if n == 0 || p.skipping() && p.skipFrom < n {
		if keyword == "endif" && n > 0 {
			p.conditions = p.conditions[:n-1]
		}
		return
	}
	switch {
	case keyword == "endif":
		p.conditions, p.skipFrom = p.conditions[:n-1], 0
	case !strings.HasPrefix(keyword, "if") && !strings.HasPrefix(keyword, "el"):
	case never || p.brackets != p.conditions[n-1].brackets:
		p.skipFrom = n
	default:
		p.skipFrom = 0
	}
}
