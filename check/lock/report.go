package lock

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// Outcome is what became of a lock's file.
type Outcome string

// The outcomes.
const (
	Checked  Outcome = "checked" // it was only read
	Created  Outcome = "created"
	Updated  Outcome = "updated"
	Replaced Outcome = "replaced" // it was damaged, so there was nothing to compare with
)

// Report is the result of [Check] or [Update].
type Report struct {
	File    string   `json:"file"`
	Outcome Outcome  `json:"outcome"`
	Changes []Change `json:"changes"`
}

// Fails reports whether a change is of the given class or a graver one.
func (r *Report) Fails(least Class) bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Class.rank() <= least.rank() })
}

// Summary counts the changes in one sentence.
func (r *Report) Summary() string { return r.summary(line(r.File)) }

func (r *Report) summary(file string) string {
	var counts []string
	for _, class := range Classes {
		if n := r.count(func(c Change) bool { return c.Class == class }); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, class))
		}
	}
	tally := strings.Join(counts, ", ")
	if n := r.count(func(c Change) bool { return c.Widens }); n == 1 {
		tally += "; 1 widens exposure"
	} else if n > 1 {
		tally += fmt.Sprintf("; %d widen exposure", n)
	}
	switch {
	case r.Outcome == Created:
		return "Wrote " + file + "."
	case r.Outcome == Replaced:
		return "Wrote " + file + " anew. It was damaged, so nothing was compared: review it against the last sound version."
	case r.Outcome == Updated:
		return "Updated " + file + ": " + tally + "."
	case counts == nil:
		return file + " is up to date."
	}
	return "Changes since " + file + ": " + tally + "."
}

func (r *Report) count(matches func(Change) bool) (n int) {
	for _, c := range r.Changes {
		if matches(c) {
			n++
		}
	}
	return n
}

// Text lays the report out for a terminal.
func (r *Report) Text() string {
	const margin = "          "
	var b strings.Builder
	for _, c := range r.Changes {
		values, lines := c.values()
		fmt.Fprintf(&b, "%-*s%s: %s", len(margin), c.Class, strings.Join(c.Path, " > "), c.Edit)
		if values != nil {
			b.WriteString(" (" + strings.Join(values, " -> ") + ")")
		}
		if c.Widens {
			b.WriteString("  [widens exposure]")
		}
		if c.Tools != nil {
			lines = append(lines, "in "+c.toolNames(word))
		}
		for _, text := range lines {
			b.WriteString("\n" + margin + "  " + text)
		}
		b.WriteByte('\n')
	}
	if len(r.Changes) > 0 {
		b.WriteByte('\n')
	}
	return b.String() + r.Summary() + "\n"
}

// Markdown lays the report out for a pull request. All that a server wrote is in code spans and blocks.
func (r *Report) Markdown() string {
	var b strings.Builder
	b.WriteString(r.summary(code(line(r.File))) + "\n")
	for i, c := range r.Changes {
		if i == 0 || r.Changes[i-1].Class != c.Class {
			fmt.Fprintf(&b, "\n### %s%s\n\n", strings.ToUpper(string(c.Class[:1])), c.Class[1:])
		}
		if b.WriteString("- "); c.Widens {
			b.WriteString("**Widens exposure:** ")
		}
		values, lines := c.values()
		b.WriteString(code(strings.Join(c.Path, " > ")) + " " + string(c.Edit))
		for i, value := range values {
			b.WriteString([...]string{": ", " → "}[i] + code(value))
		}
		if c.Tools != nil {
			b.WriteString(", in " + c.toolNames(func(name string) string { return code(word(name)) }))
		}
		if lines != nil { // each begins with + or -, so none can end the block
			b.WriteString("\n  ```diff\n  " + strings.Join(lines, "\n  ") + "\n  ```")
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// JSON gives the report to programs. Invisible characters are escaped.
func (r *Report) JSON() string {
	whole := *r
	if whole.Changes == nil {
		whole.Changes = []Change{}
	}
	data, _ := json.MarshalIndent(whole, "", indent) // it holds only strings and booleans
	var b strings.Builder
	for _, char := range string(data) {
		if char == '\n' || !invisible(char) {
			b.WriteRune(char)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, char) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String() + "\n"
}

func (c Change) toolNames(write func(string) string) string {
	const most = 4
	names := make([]string, len(c.Tools))
	for i, name := range c.Tools {
		names[i] = write(name)
	}
	return spell.List(names, most)
}

// values returns the change's values if they are short, and else the lines that differ.
func (c Change) values() (short, lines []string) {
	const longest = 60
	if both := c.Before + c.After; len(both) <= longest && !strings.Contains(both, "\n") {
		for _, value := range []string{c.Before, c.After} {
			if value != "" {
				short = append(short, phrase(value))
			} else if c.Edit == Changed {
				short = append(short, `""`)
			}
		}
		return short, nil
	}
	before, after := linesOf(c.Before), linesOf(c.After)
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for _, text := range before {
		lines = append(lines, "- "+line(text))
	}
	for _, text := range after {
		lines = append(lines, "+ "+line(text))
	}
	return nil, lines
}

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}
