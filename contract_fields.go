package lotse

import (
	"encoding/json"
	"slices"

	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// FieldContract is a parameter or a shown field. In a list of them, the fields
// of a nested model follow the field that holds it. See [model.Field].
type FieldContract struct {
	Name  string
	Path  string // such as customer.name; lists and maps add nothing to it
	Depth int    // 0 at the top
	// SameAs is set if its fields are listed elsewhere, which keeps recursive
	// models finite. It is that field's path, or [present.Itself].
	SameAs string

	Type              model.Type
	Items             *FieldContract // of a list or map; it has no name or path
	Format            string
	Enum              []string
	ID                string
	Nullable          bool
	Mask              model.Mask
	Lookup, Untrusted bool
	Description, Rule string

	Required, Clearable bool
	Default             any
	Min, Max            json.Number
	Pattern             string
	// Control marks a parameter that the pipeline adds, such as cursor.
	Control bool

	Place string
}

// Leaf returns the field itself, or the innermost item of a list or map.
func (f FieldContract) Leaf() FieldContract {
	for f.Items != nil {
		f = *f.Items
	}
	return f
}

func fieldContract(f *model.Field) FieldContract {
	c := FieldContract{
		Name: f.Name, Type: f.Type, Format: f.Format, Enum: f.Enum, ID: f.ID, Nullable: f.Nullable,
		Mask: f.Mask, Lookup: f.Lookup, Untrusted: f.Untrusted, Description: f.Description, Rule: f.Rule,
		Required: f.Required(), Clearable: f.Clearable, Default: f.Default, Min: f.Min, Max: f.Max, Pattern: f.Pattern,
		Place: f.Place,
	}
	if f.Items != nil {
		items := fieldContract(f.Items)
		items.Name, c.Items = "", &items
	}
	return c
}

func paramContracts(params *model.Model, controls []string) []FieldContract {
	var all []FieldContract
	listedAt := map[*model.Model]string{}
	var walk func(m *model.Model, prefix string, depth int)
	walk = func(m *model.Model, prefix string, depth int) {
		for _, f := range m.Fields {
			c, inner := fieldContract(f), f.Leaf().Model
			c.Path, c.Depth, c.SameAs = prefix+f.Name, depth, listedAt[inner]
			c.Control = depth == 0 && slices.Contains(controls, f.Name)
			all = append(all, c)
			if inner != nil && c.SameAs == "" {
				listedAt[inner] = c.Path
				walk(inner, c.Path+".", depth+1)
			}
		}
	}
	walk(params, "", 0)
	return all
}

func shownContracts(p *present.Presenter) []FieldContract {
	var all []FieldContract
	for _, shown := range p.Shown() {
		c := fieldContract(shown.Field)
		c.Path, c.Depth, c.SameAs = shown.Path, shown.Depth, shown.SameAs
		all = append(all, c)
	}
	return all
}

// hiddenPaths lists the hidden fields of a model and of those within it, each model's under its shortest path.
func hiddenPaths(root *model.Model) []string {
	var paths []string
	prefixes := map[*model.Model]string{root: ""}
	for queue := []*model.Model{root}; len(queue) > 0; queue = queue[1:] {
		prefix := prefixes[queue[0]]
		for _, f := range queue[0].Fields {
			inner := f.Leaf().Model
			if _, seen := prefixes[inner]; f.Hidden {
				paths = append(paths, prefix+f.Name)
			} else if inner != nil && !seen {
				prefixes[inner], queue = prefix+f.Name+".", append(queue, inner)
			}
		}
	}
	return paths
}
