package outline

import "strings"

// goChunk is the text of one top-level declaration.
type goChunk struct {
	keyword    string
	start, end int
}

var goStops = [256]bool{'\n': true, '/': true, '"': true, '\'': true, '`': true, '(': true, ')': true, '{': true, '}': true, ';': true}

// splitGo cuts a file where its declarations begin, which is many times cheaper than parsing it.
// If the brackets do not add up, each keyword in the first column begins one.
func splitGo(src string) []goChunk {
	chunks, balanced := splitGoBy(src, false)
	if !balanced {
		chunks, _ = splitGoBy(src, true)
	}
	return chunks
}

func splitGoBy(src string, column bool) (chunks []goChunk, balanced bool) {
	l := lexer{src: src}
	depth := 0
	for atStart := true; l.pos < len(src); {
		if atStart && (depth == 0 || column) {
			if depth == 0 {
				l.skipBlanks()
			}
			if keyword := src[l.pos:l.wordEnd(l.pos)]; oneOf(keyword, "func", "type", "var", "const") && !continuesGo(src, l.pos) {
				if n := len(chunks); n > 0 {
					chunks[n-1].end = l.pos
				}
				chunks, depth = append(chunks, goChunk{keyword, l.pos, len(src)}), 0
			}
		}
		var change int
		change, atStart = l.nextGoStop(depth == 0 || column)
		depth += change
	}
	return chunks, depth == 0
}

// continuesGo reports whether a func at the offset is the value of the line before.
func continuesGo(src string, at int) bool {
	before := strings.TrimRight(src[:at], " \t\n")
	if !strings.HasPrefix(src[at:], "func(") || before == "" {
		return false
	}
	return strings.IndexByte("=,", before[len(before)-1]) >= 0
}

// nextGoStop goes past the next bracket, literal, comment or, if lines matter, end of a statement.
func (l *lexer) nextGoStop(lines bool) (depthChange int, atStart bool) {
	src, at := l.src, l.pos
	for at < len(src) && (!goStops[src[at]] || src[at] == '\n' && !lines) {
		at++
	}
	if l.pos = at; at == len(src) {
		return 0, false
	}
	switch src[at] {
	case '"', '\'':
		l.pos = l.quotedEnd(src[at:at+1], false)
		return 0, false
	case '`':
		l.pos = l.past(at+1, "`")
		return 0, false
	case '/':
		if l.comment() {
			return 0, true
		}
	case '(', '{':
		depthChange = 1
	case ')', '}':
		depthChange = -1
	default:
		atStart = true
	}
	l.pos++
	return depthChange, atStart
}

// mayDefine rules out most declarations that only use a name.
func (c goChunk) mayDefine(src, name string) bool {
	text := src[c.start:c.end]
	if c.keyword == "func" {
		return goFuncName(text) == name
	}
	for at := 0; ; at++ {
		n := strings.Index(text[at:], name)
		if n < 0 {
			return false
		}
		at += n
		end := at + len(name)
		if at == 0 || isWordByte[text[at-1]] || end < len(text) && isWordByte[text[end]] {
			continue
		}
		before := strings.TrimRight(text[:at], " \t")
		if before == c.keyword || strings.ContainsAny(before[len(before)-1:], "\n,({;/") {
			return true
		}
	}
}

// goFuncName returns the first word after "func" and any receiver.
func goFuncName(text string) string {
	l := lexer{src: text, pos: len("func")}
	for depth := 0; l.pos < len(text); {
		switch b := l.peek(0); {
		case depth > 0 || b == '(' || b == '/':
			change, _ := l.nextGoStop(false)
			depth += change
		case b <= ' ':
			l.pos++
		default:
			return text[l.pos:l.wordEnd(l.pos)]
		}
	}
	return ""
}
