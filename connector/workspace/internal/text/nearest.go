package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse/fault"
)

// The codes of errors for text that should be in one place of a file.
const (
	CodeNotFound  = "TextNotFound"
	CodeAmbiguous = "AmbiguousMatch"
)

// MostListed is how many lines [ListLines] names.
const MostListed = 20

// ListLines names the first lines of so many matches, for a message.
func ListLines(lines []int, total int) string {
	lines = lines[:min(len(lines), MostListed)]
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines), "[]"), " ", ", ")
	switch {
	case total > len(lines):
		return fmt.Sprintf("lines %s and %d more", list, total-len(lines))
	case len(lines) == 1:
		return "line " + list
	}
	return "lines " + list
}

// LineAt returns the number of the line at an offset, counted from 1.
func LineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// Nearest describes, for an error's details, the part of text that is most like what was wanted and not found.
func Nearest(text, wanted string) []string {
	start, end, ok := mostAlike(text, wanted)
	if !ok {
		return []string{"Nothing in the file is like it."}
	}
	start, end = widen(text, start, end)
	near := text[start:end]
	var details []string
	if strings.Contains(dense(near), dense(wanted)) {
		details = append(details, "Only the white space differs.")
	}
	if strings.Contains(strings.Trim(wanted, "\n"), "\n") {
		for line := range strings.SplitSeq(wanted, "\n") {
			if !strings.Contains(near, line) {
				details = append(details, "The first line that differs is your "+fault.Quote(line)+".")
				break
			}
		}
	}
	return append(details, fmt.Sprintf("The nearest text is at line %d:", LineAt(text, start)), near)
}

// mostAlike slides a window over text, and finds where it shares the most trigrams with wanted.
// White space does not count. The time is linear, however long the lines are.
func mostAlike(text, wanted string) (start, end int, ok bool) {
	haystack, needle := dense(text), dense(wanted)
	const gram = 3
	width := len(needle) - gram + 1
	counts := make([]int32, 1<<16) // by the hash of a trigram
	for i := range width {
		counts[trigram(needle[i:])]++
	}
	missing := slices.Clone(counts) // from the window; negative where it has too many
	shared, best := 0, 0
	for i := 0; width > 0 && i+gram <= len(haystack); i++ {
		if i >= width {
			leaving := trigram(haystack[i-width:])
			if missing[leaving]++; missing[leaving] > 0 {
				shared--
			}
		}
		entering := trigram(haystack[i:])
		if missing[entering]--; missing[entering] >= 0 {
			shared++
		}
		if shared > best {
			best, start, end = shared, max(i-width+1, 0), i+gram
		}
	}
	if best == 0 || best*3 < width {
		return 0, 0, false
	}
	// The first best window ends with the last shared trigram, but may start too early.
	for counts[trigram(haystack[start:])] == 0 {
		start++
	}
	return offsetOfDense(text, start), offsetOfDense(text, end-1) + 1, true
}

// trigram hashes three bytes, whatever their letter case.
func trigram(s string) uint16 {
	return uint16((uint32(s[0])<<16 | uint32(s[1])<<8 | uint32(s[2]) | 0x202020) * 0x9E3779B1 >> 16)
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

// dense returns s without its white space.
func dense(s string) string {
	var kept strings.Builder
	kept.Grow(len(s))
	for i := range len(s) {
		if !isSpace(s[i]) {
			kept.WriteByte(s[i])
		}
	}
	return kept.String()
}

// offsetOfDense returns the offset in s of the byte that dense(s) has at n.
func offsetOfDense(s string, n int) int {
	for i := range len(s) {
		if isSpace(s[i]) {
			continue
		}
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

// widen extends a range to whole lines, or in a very long line to whole characters.
func widen(text string, start, end int) (int, int) {
	const margin = 200
	for least := start - margin; start > 0 && text[start-1] != '\n' && (start > least || !utf8.RuneStart(text[start])); {
		start--
	}
	for most := end + margin; end < len(text) && text[end] != '\n' && (end < most || !utf8.RuneStart(text[end])); {
		end++
	}
	return start, end
}
