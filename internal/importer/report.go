package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Report tells the person who imports what was decided for them.
type Report struct {
	URL             string
	Tools, Toolsets int
	// Tables counts those of a database, which has no URL or toolsets.
	Tables    int
	Cost      Cost
	Variables []Variable

	Hidden, Masked, Freeform Fields
	// Writes counts the operations that were left out because they write.
	Writes int
	// Excluded lists those left out because they hand out a secret, and Skipped those that could not be imported.
	Excluded, Skipped []string
	// HasTenants says that each call needs a tenant.
	HasTenants bool
	// Unserved lists the tables that have no path to the tenant.
	Unserved []string
	Warnings []string
}

// Variable is one that the manifest reads from the environment.
type Variable struct {
	Name, Purpose string
	Required      bool
}

// Fields lists the models that have a field, by the field's name.
type Fields map[string][]string

// Add notes a field of a model.
func (f *Fields) Add(name, model string) {
	if *f == nil {
		*f = Fields{}
	}
	(*f)[name] = append((*f)[name], model)
}

func (f Fields) items() []string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if models := f[name]; len(models) == 1 {
			items = append(items, models[0]+"."+name)
		} else {
			items = append(items, fmt.Sprintf("%s (%d models)", name, len(models)))
		}
	}
	return items
}

// bytesPerToken is what tool definitions come to with the o200k tokenizer.
const bytesPerToken = 4.4

// Tokens estimates the tokens of so many bytes of tool definitions.
func Tokens(bytes int) int { return int(float64(bytes)/bytesPerToken/10+0.5) * 10 }

const unservedTitle = "Not served, for lack of a path to the tenant (mark them shared: true if all tenants may read them)"

func (r Report) String() string {
	var b strings.Builder
	switch r.Tables {
	case 1:
		fmt.Fprintf(&b, "Imported 1 table, with %d tools.\n", r.Tools)
	case 0:
		fmt.Fprintf(&b, "Imported %d tools in %d toolsets, for %s.\n", r.Tools, r.Toolsets, r.URL)
	default:
		fmt.Fprintf(&b, "Imported %d tables, with %d tools.\n", r.Tables, r.Tools)
	}
	fmt.Fprintf(&b, "The tool list costs about %d tokens", Tokens(r.Cost.Listed))
	if r.Cost.Searched {
		fmt.Fprintf(&b, ", as tools are found by search (about %d if all were listed)", Tokens(r.Cost.All))
	}
	b.WriteString(".\n")
	if r.Writes > 0 {
		fmt.Fprintf(&b, "Left out %d operations that write; --writes includes them.\n", r.Writes)
	}
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "\n%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Hidden, as credentials", wrapped(r.Hidden.items()))
	section("Masked, as personal data", wrapped(r.Masked.items()))
	section("Not shown, as they can hold anything (add them to a presenter's show if they are safe)", wrapped(r.Freeform.items()))
	section("Left out, as they hand out a secret", r.Excluded)
	section(unservedTitle, wrapped(r.Unserved))
	section("Skipped", r.Skipped)
	section("Warnings", r.Warnings)
	var variables []string
	for _, v := range r.Variables {
		need := "optional"
		if v.Required {
			need = "required"
		}
		variables = append(variables, fmt.Sprintf("%s (%s): %s", v.Name, need, v.Purpose))
	}
	section("Environment variables", variables)
	return b.String()
}

// wrapped joins items with commas into lines for a terminal.
func wrapped(items []string) []string {
	const width = 100
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) < width {
			lines[last] += ", " + item
		} else if lines = append(lines, item); last >= 0 {
			lines[last] += ","
		}
	}
	return lines
}
