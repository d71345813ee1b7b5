package tables

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/model"
)

// Description tells an agent what it may ask of a table, in few tokens.
type Description struct {
	Table       string   `json:"table"`
	Description string   `json:"description,omitempty"`
	ColumnCount int      `json:"column_count,omitempty" rule:"There are many tables, so this is only their list. Pass tables or search to get columns and relations."`
	Key         []string `json:"key,omitempty"`
	Columns     []string `json:"columns,omitempty"`
	Relations   []string `json:"relations,omitempty"`
	Insert      []string `json:"insert,omitempty" rule:"The columns that can be given; * marks those that must be."`
	Update      []string `json:"update,omitempty"`
	Delete      bool     `json:"delete,omitempty"`
}

// Outline is the entry of a table in a long list.
func (t *Table) Outline() Description {
	return Description{Table: t.Name, Description: t.Description, ColumnCount: len(t.Shown)}
}

// Describe leaves out all that is hidden, and without writes all that concerns those.
func (t *Table) Describe(writes bool) Description {
	d := Description{Table: t.Name, Description: t.Description}
	if key := t.keyFields(); !slices.ContainsFunc(key, func(name string) bool { return !t.nameable(name) }) {
		d.Key = key
	}
	for _, name := range t.Shown {
		d.Columns = append(d.Columns, describeColumn(t.Model.Field(name)))
	}
	for _, r := range t.Relations {
		d.Relations = append(d.Relations, describeRelation(t, r))
	}
	if !writes {
		return d
	}
	for _, f := range t.Fillable(model.Create).Fields {
		if d.Insert = append(d.Insert, f.Name); f.Required() {
			d.Insert[len(d.Insert)-1] += "*"
		}
	}
	d.Update, d.Delete = t.Fillable(model.Update).Names(), t.Deletable && !t.Shared
	return d
}

func describeColumn(f *model.Field) string {
	k := kindOf(f)
	words := []string{quoteName(f.Name) + ": " + string(k)}
	switch {
	case f.Mask != "" && f.Lookup:
		words = append(words, "masked, lookup by = only")
	case f.Mask != "":
		words = append(words, "masked")
	case f.Leaf().Enum != nil:
		words[0] += " (" + spell.List(f.Leaf().Enum, 40) + ")"
	}
	if f.Nullable {
		words = append(words, "nullable")
	}
	text := strings.Join(words, ", ")
	if about := strings.TrimSpace(strings.Replace(f.Description, f.Rule, "", 1) + " " + f.Rule); about != "" {
		text += ". " + about
	}
	return text
}

func describeRelation(t *Table, r *Relation) string {
	text := quoteName(r.Name) + ": one " + quoteName(r.Target)
	if r.Many {
		text = quoteName(r.Name) + ": many " + quoteName(r.Target)
	}
	if r.refers() && len(r.On) == 1 && slices.Contains(t.Shown, r.On[0].From) {
		text += fmt.Sprintf(", by %s", quoteName(r.On[0].From))
	}
	return text
}

// Mentions reports whether a word is part of the table's name or description, or of a shown column's name.
func (t *Table) Mentions(word string) bool {
	word = strings.TrimSuffix(spell.Fold(word), "s")
	return slices.ContainsFunc(slices.Concat([]string{t.Name, t.Description}, t.Shown), func(text string) bool {
		return strings.Contains(spell.Fold(text), word)
	})
}
