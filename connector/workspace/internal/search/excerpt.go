package search

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// A longer line is clipped to this many characters.
const lineChars = 400

// excerpt takes a line of any length in pieces, and keeps its start and what lies around its first match.
type excerpt struct {
	chars    int // so far
	head     []byte
	window   []byte // the characters that lead up to the match, and some behind it
	passed   int    // characters before the window
	matched  bool
	matchEnd int // in characters
}

// add takes the next piece, with the offset in it at which the first match ends, or -1.
func (e *excerpt) add(piece []byte, matchEnd int) {
	e.head = append(e.head, firstChars(piece, lineChars-e.chars)...)
	if !e.matched {
		e.matched = matchEnd >= 0
		lead := piece
		if e.matched {
			lead = piece[:matchEnd]
		}
		piece = piece[len(lead):]
		e.chars += utf8.RuneCount(lead)
		e.window = lastChars(append(e.window, lastChars(lead, lineChars)...), lineChars)
		e.passed, e.matchEnd = max(0, e.chars-lineChars), e.chars
	}
	e.window = append(e.window, firstChars(piece, e.matchEnd+lineChars-e.chars)...)
	e.chars += utf8.RuneCount(piece)
}

// hit shows the line around its match.
func (e *excerpt) hit() hit {
	if e.chars <= lineChars {
		return hit{Text: string(e.head)}
	}
	first := max(0, min(e.matchEnd-lineChars/2, e.chars-lineChars))
	shown := e.window[len(firstChars(e.window, first-e.passed)):]
	return hit{
		Text:    string(firstChars(shown, lineChars)),
		Clipped: fmt.Sprintf("characters %d-%d of %d", first+1, first+lineChars, e.chars),
	}
}

// context shows the line's start.
func (e *excerpt) context() string {
	if e.chars <= lineChars {
		return string(e.head)
	}
	return fmt.Sprintf("%s[clipped: %d more characters]", e.head, e.chars-lineChars)
}

func hitOf(line []byte, matchEnd int) hit {
	if len(line) <= lineChars {
		return hit{Text: string(line)}
	}
	var e excerpt
	e.add(line, min(matchEnd, len(line)))
	return e.hit()
}

func contextOf(line []byte) string {
	e := excerpt{head: firstChars(line, lineChars), chars: utf8.RuneCount(line)}
	return e.context()
}

func withoutLineEnd(line []byte) []byte {
	if line, ended := bytes.CutSuffix(line, []byte("\n")); ended {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return line
}

func firstChars(text []byte, n int) []byte {
	end := 0
	for ; n > 0 && end < len(text); n-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	return text[:end]
}

func lastChars(text []byte, n int) []byte {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	return text[start:]
}
