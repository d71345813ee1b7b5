package present

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lotse-mcp/lotse/model"
)

// Block is something for the host to render. One without a source is left out.
type Block struct {
	Type   string // "markdown" or "mermaid"
	Source string
}

// ChartKind is a way to draw items.
type ChartKind string

// The kinds of chart.
const (
	Table ChartKind = "table" // Markdown
	Bar   ChartKind = "bar"   // Mermaid
	Line  ChartKind = "line"  // Mermaid
	Pie   ChartKind = "pie"   // Mermaid
)

// ChartKinds lists every [ChartKind].
var ChartKinds = []ChartKind{Table, Bar, Line, Pie}

// Chart draws the items of one answer. The same items give the same text.
type Chart struct {
	Kind  ChartKind
	Title string
	// Columns are the fields of a table. The default is all that are shown.
	Columns []string
	// Items with the same Label make one bar, point or slice: the sum of their
	// Value or, without one, their number.
	Label, Value string
}

func (c *compiler) checkCharts(root *shape) {
	for _, chart := range c.spec.Charts {
		switch {
		case !slices.Contains(ChartKinds, chart.Kind):
			c.mistakef("has a chart of the unknown kind %q; the kinds are table, bar, line and pie", chart.Kind)
		case chart.Kind != Table && chart.Label == "":
			c.mistakef("has a %s chart without a label", chart.Kind)
		}
		for _, path := range slices.Concat(chart.Columns, []string{chart.Label, chart.Value}) {
			if path != "" {
				c.checkPath(root, path, "a chart")
			}
		}
	}
}

// draw says so in the title when the items are only a part of their list.
func (c Chart) draw(items []model.Record, shown []string, partial bool) Block {
	title := c.Title
	if partial {
		title = strings.TrimSpace(title + " (this page only)")
	}
	if c.Kind == Table {
		if c.Columns != nil {
			shown = c.Columns
		}
		return Block{Type: "markdown", Source: table(title, shown, items)}
	}
	labels, values := c.series(items)
	if labels == nil {
		return Block{}
	}
	var b strings.Builder
	if c.Kind == Pie {
		b.WriteString("pie")
		if title != "" {
			b.WriteString("\n  title " + mermaidText(title))
		}
		for i, label := range labels {
			fmt.Fprintf(&b, "\n  %s : %s", label, values[i])
		}
	} else {
		b.WriteString("xychart-beta")
		if title != "" {
			b.WriteString("\n  title \"" + mermaidText(title) + `"`)
		}
		fmt.Fprintf(&b, "\n  x-axis [%s]\n  %s [%s]", strings.Join(labels, ", "), c.Kind, strings.Join(values, ", "))
	}
	return Block{Type: "mermaid", Source: b.String()}
}

// series sums exactly, so that 0.1 and 0.2 make 0.3. Labels come quoted, in the order first seen.
func (c Chart) series(items []model.Record) (labels, values []string) {
	sums := map[string]*big.Rat{}
	for _, item := range items {
		amount := big.NewRat(1, 1)
		if c.Value != "" {
			text := textOf(lookup(item, c.Value))
			if !model.IsNumber(text) {
				continue
			}
			amount.SetString(text)
		}
		label := `"` + mermaidText(textOf(lookup(item, c.Label))) + `"`
		if sums[label] == nil {
			sums[label] = new(big.Rat)
			labels = append(labels, label)
		}
		sums[label].Add(sums[label], amount)
	}
	for _, label := range labels {
		digits, _ := sums[label].FloatPrec()
		values = append(values, sums[label].FloatString(digits))
	}
	return labels, values
}

// mermaidText writes all that Mermaid could read as syntax as an entity code.
func mermaidText(text string) string {
	if text == "" {
		return "(empty)"
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			b.WriteByte(' ')
		case r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".,-_/()+@'?!", r):
			b.WriteRune(r)
		default:
			b.WriteString("#" + strconv.Itoa(int(r)) + ";")
		}
	}
	return b.String()
}

var markdownText = strings.NewReplacer(
	"\r\n", " ", "\n", " ", "\r", " ", `\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`,
	"[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "&", `\&`, "$", `\$`,
)

func table(title string, columns []string, items []model.Record) string {
	var b strings.Builder
	if title != "" {
		b.WriteString("**" + markdownText.Replace(title) + "**\n\n")
	}
	row := func(cell func(column string) string) {
		for _, column := range columns {
			b.WriteString("| " + cell(column) + " ")
		}
		b.WriteString("|\n")
	}
	row(markdownText.Replace)
	row(func(string) string { return "---" })
	for _, item := range items {
		row(func(column string) string {
			if value := lookup(item, column); value != nil {
				return markdownText.Replace(textOf(value))
			}
			return ""
		})
	}
	return b.String()
}
