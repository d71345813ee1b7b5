package lock

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const blankBraille = '\u2800'

// invisible reports whether a reviewer could overlook the character, or a terminal obey it.
func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsPrint(r) || r == blankBraille || r == utf8.RuneError ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// quote writes a Go string literal in which every character shows.
func quote(text string) string {
	var b strings.Builder
	for _, r := range strconv.Quote(text) {
		if invisible(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// line returns text as it is if that shows all of it and survives an editor, and else quoted.
func line(text string) string {
	if strings.HasPrefix(text, `"`) || strings.HasSuffix(text, " ") || strings.ContainsFunc(text, invisible) {
		return quote(text)
	}
	return text
}

// phrase is [line] for a value that follows a colon.
func phrase(text string) string {
	if strings.HasPrefix(text, " ") {
		return quote(text)
	}
	return line(text)
}

// word is [line] for a kind or a name. A colon within it is safe, since only one before a space ends it.
func word(text string) string {
	if text == "" || strings.ContainsAny(text[:1], "#|") || strings.Contains(text, " ") || strings.HasSuffix(text, ":") {
		return quote(text)
	}
	return line(text)
}

// label writes a key. The name of a nested field is its whole path.
func label(kind, name string) string {
	if name == "" {
		return word(kind)
	}
	return word(kind) + " " + word(name)
}
