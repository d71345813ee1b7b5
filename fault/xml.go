package fault

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// XML renders the <tool_error> element within about 1 KiB or budget bytes,
// whichever is more. Text that does not fit is shortened and says by how much.
func (e *Error) XML(budget int) []byte {
	text := e.render(math.MaxInt)
	for room := budget / 2; len(text) > budget && room >= 64; room = room * 3 / 4 {
		text = e.render(room)
	}
	return []byte(text)
}

// render gives each element at most room bytes of text.
func (e *Error) render(room int) string {
	var b strings.Builder
	b.WriteString(`<tool_error code="` + attribute(e.Code) + `"`)
	if e.Applied != "" {
		b.WriteString(` applied="` + attribute(string(e.Applied)) + `"`)
	}
	b.WriteString(">\n")
	element := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&b, "  <%s>%s</%s>\n", name, escapeWithin(text, room), name)
		}
	}
	element("message", e.Message)
	element("details", strings.Join(e.Details, "\n"))
	element("recovery", e.Recovery)
	element("available_actions", strings.Join(e.Tools, ", "))
	switch seconds := int(math.Ceil(e.RetryAfter.Seconds())); {
	case seconds == 1:
		element("retry_after", "1 second")
	case seconds > 1:
		element("retry_after", strconv.Itoa(seconds)+" seconds")
	}
	b.WriteString("</tool_error>")
	return b.String()
}

func attribute(text string) string {
	const longest = 64
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') {
			return r
		}
		return -1
	}, text[:min(len(text), longest)])
}

// escapeWithin leaves quotes and line ends readable, which encoding/xml would not.
func escapeWithin(text string, room int) string {
	var b strings.Builder
	for i, r := range text {
		if b.Len() >= room {
			fmt.Fprintf(&b, "… (%d more bytes left out)", len(text)-i)
			break
		}
		if r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
			r = unicode.ReplacementChar // XML cannot hold these at all
		}
		b.WriteString(markup.Replace(string(r)))
	}
	return b.String()
}
