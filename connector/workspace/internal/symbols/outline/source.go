package outline

import (
	"strings"
	"unicode/utf8"
)

const (
	maxSignature = 160 // bytes
	// maxLookahead bounds a guess, in tokens, so that a run of wrong ones costs linear time.
	maxLookahead = 400
)

// source is a file's tokens and the symbols found in them so far.
// Tokens go by index, any index is safe to ask about, and a range excludes its end.
type source struct {
	src        string
	tokens     []token
	directives []directive
	only       string // the one name that is wanted, or ""
	symbols    []Symbol
	depth      int
	tooDeep    bool
	steps      int // calls of next
}

func recognise(s syntax, recogniser func(*source)) func(src, only string) Outline {
	return func(src, only string) Outline {
		l := lex(s, src)
		file := &source{src: src, tokens: l.tokens, directives: l.directives, only: only}
		recogniser(file)
		return Outline{file.symbols, l.tooDeep || !l.mayGuess() || file.tooDeep || file.exhausted()}
	}
}

func (s *source) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{next: int32(i + 1), first: true}
	}
	return s.tokens[i]
}

func (s *source) text(i int) string {
	t := s.at(i)
	return s.src[t.start:t.end]
}

func (s *source) is(i int, text string) bool { return s.text(i) == text }
func (s *source) isWord(i int) bool          { return s.at(i).class == word }

// next steps over a token, or over a bracket with all that it holds.
func (s *source) next(i int) int {
	s.steps++
	return int(s.at(i).next)
}

// exhausted ends all guessing and descending in a file that is far costlier than real code,
// which takes a few steps for each token.
func (s *source) exhausted() bool { return s.steps > 25*(len(s.tokens)+maxLookahead) }

// inside returns the range within the bracket that opens at i.
func (s *source) inside(i int) (from, to int) {
	if to = s.next(i); s.at(to-1).class == closer {
		to--
	}
	return i + 1, to
}

// find returns the first of the texts that is outside brackets, or else to.
func (s *source) find(from, to int, texts ...string) int {
	for i := from; i < to; i = s.next(i) {
		if oneOf(s.text(i), texts...) {
			return i
		}
	}
	return to
}

// findPastAngles is find for a range that may hold type arguments.
func (s *source) findPastAngles(from, to int, texts ...string) int {
	for i := from; i < to; i = s.nextPastAngles(i) {
		if oneOf(s.text(i), texts...) {
			return i
		}
	}
	return to
}

// nextPastAngles is next, but also steps over type arguments. A "<" that nothing closes is a comparison.
func (s *source) nextPastAngles(i int) int {
	if !s.is(i, "<") || s.exhausted() {
		return s.next(i)
	}
	for at, open, n := i, 0, 0; n < maxLookahead; at, n = s.next(at), n+1 {
		switch s.text(at) {
		case "<":
			open++
		case ">":
			if open--; open == 0 {
				return at + 1
			}
		case ";", "&&", "||", ")", "]", "}", "":
			return i + 1
		}
	}
	return i + 1
}

// pastAngles steps over the type arguments at i, if there are any.
func (s *source) pastAngles(i int) int {
	if s.is(i, "<") {
		return s.nextPastAngles(i)
	}
	return i
}

// nested runs a recogniser one level further in, unless that is too deep.
func (s *source) nested(read func()) {
	if s.depth >= maxDepth {
		s.tooDeep = true
	} else if !s.exhausted() {
		s.depth++
		read()
		s.depth--
	}
}

// span is where a definition stands: its signature is from..head, and the whole is from..to.
type span struct{ from, head, to int }

// declarator returns the span of one name in "int a, b;", which goes from first up to end.
// One that a comma sets on a later line than the type stands by itself.
func (s *source) declarator(statement, first, end int) span {
	if s.is(first-1, ",") && s.at(first).line > s.at(statement).line {
		statement = first
	}
	return span{statement, end, end + 1}
}

func (s *source) add(name string, kind Kind, container string, at span) {
	if name == "" || name == "_" || s.only != "" && name != s.only {
		return
	}
	first, last := s.at(at.from), s.at(min(max(at.to, at.from+1), len(s.tokens))-1)
	s.symbols = append(s.symbols, Symbol{
		Name: strings.Clone(name), Kind: kind, Container: strings.Clone(container),
		Line:      int(first.line),
		EndLine:   int(last.line) + strings.Count(strings.TrimSuffix(s.src[last.start:last.end], "\n"), "\n"),
		Signature: s.signature(at.from, at.head, holdsValue(kind)),
	})
}

// holdsValue tells the kinds whose signature is just their first line, since a value can be of any length.
func holdsValue(kind Kind) bool {
	return kind == Constant || kind == Variable || kind == Field || kind == Macro
}

// signature joins tokens on one line, without the comments between them.
func (s *source) signature(from, to int, firstLine bool) string {
	for to = min(to, len(s.tokens)); to > from && oneOf(s.text(to-1), ";", ","); {
		to--
	}
	var b strings.Builder
	for i := from; i < to; i++ {
		t := s.at(i)
		if i > from && t.first && firstLine {
			return b.String() + "…"
		}
		if s.is(i, ",") && s.at(i+1).first && s.at(i+1).class == closer {
			continue
		}
		hugsBracket := t.first && (t.class == closer || s.at(i-1).class == opener)
		if i > from && t.start > s.at(i-1).end && !hugsBracket {
			b.WriteByte(' ')
		}
		text, _, broken := strings.Cut(s.src[t.start:min(t.end, t.start+maxSignature+1)], "\n")
		if last := s.next(i) - 1; text == "{" && last+1 < to && s.at(last).line > t.line && s.isWord(last+1) {
			text, i = "{…}", last // the name follows, as in "typedef struct {…} name"
		}
		if b.WriteString(text); broken || b.Len() > maxSignature {
			return shorten(b.String()) + "…"
		}
	}
	return b.String()
}

func shorten(text string) string {
	end := min(len(text), maxSignature)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func oneOf(text string, texts ...string) bool {
	for _, t := range texts { //nolint:modernize // unlike slices.Contains, this is inlined in the hottest loops
		if t == text {
			return true
		}
	}
	return false
}

// isUpper tells the names that are constants or macros by convention.
func isUpper(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}
