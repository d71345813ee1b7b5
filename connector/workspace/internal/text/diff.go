package text

import (
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Change replaces the bytes from Start to End of a text with New.
type Change = udiff.Edit

// Unified returns a unified diff, which is empty for equal texts.
func Unified(oldName, newName, before, after string) (string, error) {
	return udiff.ToUnified(oldName, newName, before, byLines(before, Change{End: len(before), New: after}), udiff.DefaultContextLines)
}

// mostCompared bounds the bytes that [byLines] compares again. Past it, its changes are right but coarse.
const mostCompared = 32 << 20

// byLines splits a change into those of its lines that differ.
func byLines(text string, whole Change) []Change {
	var changes []Change
	allowance := mostCompared
	var split func(Change)
	split = func(change Change) {
		parts := udiff.Lines(text[change.Start:change.End], change.New)
		for _, part := range parts {
			part.Start, part.End = part.Start+change.Start, part.End+change.Start
			// After a hundred differences, the library returns all that remains as one.
			size := part.End - part.Start + len(part.New)
			if len(parts) > 1 && size <= allowance && strings.Count(text[part.Start:part.End], "\n") > 1 {
				allowance -= size
				split(part)
			} else {
				changes = append(changes, part)
			}
		}
	}
	split(withoutEqualLines(text, whole))
	return changes
}

// withoutEqualLines drops the lines that a change starts and ends with on both sides,
// so that a small edit of a large file is cheap to compare.
func withoutEqualLines(text string, c Change) Change {
	for line := range strings.Lines(c.New) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(text[c.Start:c.End], line) {
			break
		}
		c.Start, c.New = c.Start+len(line), c.New[len(line):]
	}
	for {
		line := lastLine(c.New)
		if line == "" || line != lastLine(text[c.Start:c.End]) {
			return c
		}
		c.End, c.New = c.End-len(line), c.New[:len(c.New)-len(line)]
	}
}

func lastLine(s string) string { return s[strings.LastIndexByte(strings.TrimSuffix(s, "\n"), '\n')+1:] }

// narrow splits a change into the least that has the same effect.
func narrow(text string, whole Change) []Change {
	changes := []Change{whole}
	if strings.Contains(text[whole.Start:whole.End], "\n") {
		changes = byLines(text, whole)
	}
	for i := range changes {
		c := &changes[i]
		for c.New != "" {
			_, size := utf8.DecodeRuneInString(c.New)
			if !strings.HasPrefix(text[c.Start:c.End], c.New[:size]) {
				break
			}
			c.Start, c.New = c.Start+size, c.New[size:]
		}
		for c.New != "" {
			_, size := utf8.DecodeLastRuneInString(c.New)
			if !strings.HasSuffix(text[c.Start:c.End], c.New[len(c.New)-size:]) {
				break
			}
			c.End, c.New = c.End-size, c.New[:len(c.New)-size]
		}
	}
	return changes
}
