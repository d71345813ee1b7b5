package openapi

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// Bounds on the schema of one parameter. Below them it is free-form, and the API checks it.
const (
	maxInputDepth  = 5
	maxInputFields = 120
	maxEnum        = 300
)

// inputter turns a schema into a parameter that every host accepts.
type inputter struct {
	*description
	maxDepth int
	fields   int
	uploads  bool
}

// input goes as deep as it can without making the schema too large.
func (d *description) input(s *schema, description string, uploads bool) manifest.Field {
	for depth := maxInputDepth; ; depth-- {
		t := &inputter{description: d, maxDepth: depth, uploads: uploads}
		if f := t.field(s, description, nil); t.fields <= maxInputFields || depth == 1 {
			return f
		}
	}
}

var shownFormats = wordSet("date date-time byte uuid uri email")

func (t *inputter) field(s *schema, description string, enclosing []*node) manifest.Field {
	t.fields++
	var f manifest.Field
	var notes []string
	depth := len(enclosing)
	exhausted := depth >= t.maxDepth || t.fields > maxInputFields && t.maxDepth > 1 || slices.Contains(enclosing, s.identity)
	switch {
	case s.isFile() && t.uploads:
		f = upload
	case s.isScalar():
		f, notes = scalarInput(s)
	case s.kind == arrayKind && !slices.Contains(enclosing, s.identity) && depth <= maxInputDepth:
		f = manifest.Field{Items: new(t.item(t.of(s.items), s, enclosing)), Min: lowBound(s), Max: highBound(s)}
	case s.kind == objectKind && s.properties != nil && !exhausted:
		f.Fields, notes = t.properties(s, append(slices.Clip(enclosing), s.identity)), t.alternatives(s)
	case s.kind == objectKind && s.properties == nil && t.of(s.values).isScalar():
		values, _ := scalarInput(t.of(s.values))
		f = manifest.Field{Type: model.Map, Items: &values}
	case s.kind == objectKind:
		f, notes = manifest.Field{Type: model.Map, Items: &manifest.Field{Type: model.JSON}}, t.outline(s)
	default:
		f, notes = t.mixed(s)
	}
	if f.Fields == nil && f.Items == nil && f.Type == "" { // all its properties are read-only
		f = manifest.Field{Type: model.Map, Items: &manifest.Field{Type: model.JSON}}
	}
	if lengths := []int{200, 100}; depth < len(lengths) {
		notes = slices.Insert(notes, 0, brief(cmp.Or(description, s.description), lengths[depth]))
	}
	if s.deprecated {
		notes = slices.Insert(notes, 0, "Deprecated.")
	}
	f.Description = sentences(notes...)
	return f
}

// item counts a list as a level only if it holds another list, which may be itself.
func (t *inputter) item(item, list *schema, enclosing []*node) manifest.Field {
	if item.kind == arrayKind {
		enclosing = append(slices.Clip(enclosing), list.identity)
	}
	bare := *item
	bare.description = ""
	return t.field(&bare, "", enclosing)
}

func (t *inputter) properties(s *schema, enclosing []*node) (fields manifest.Map[manifest.Field]) {
	for _, p := range s.properties {
		if inner := t.of(p.node); !inner.readOnly && p.name != "" {
			f := t.field(inner, "", enclosing)
			if !slices.Contains(s.required, p.name) {
				f.Required = new(false)
			}
			fields = append(fields, manifest.Entry[manifest.Field]{Name: p.name, Value: f})
		}
	}
	return fields
}

// upload is how an agent gives a file.
var upload = manifest.Field{Fields: manifest.Map[manifest.Field]{
	{Name: "name", Value: manifest.Field{Type: model.String, Description: "The file's name, with its extension."}},
	{Name: "content", Value: manifest.Field{Type: model.String}},
	{Name: "encoding", Value: manifest.Field{Enum: []string{"text", "base64"}, Default: "text"}},
}}

func scalarInput(s *schema) (f manifest.Field, notes []string) {
	f.Type = scalarTypes[s.kind]
	switch fits := s.kind == stringKind || !slices.ContainsFunc(s.enum, func(member string) bool { return !model.IsNumber(member) }); {
	case s.kind == booleanKind:
		if len(s.enum) == 1 {
			notes = append(notes, "Must be "+s.enum[0]+".")
		}
	case s.enum != nil && len(s.enum) <= maxEnum && fits:
		f.Enum = s.enum
		if s.kind != stringKind && len(s.enumTitles) == len(s.enum) {
			notes = append(notes, ruleOf(s, ""))
		}
	default:
		f.Min, f.Max = lowBound(s), highBound(s)
		if s.format == "unix-time" {
			notes = append(notes, ruleOf(s, ""))
		}
	}
	if s.kind == stringKind && f.Enum == nil {
		if shownFormats[s.format] {
			f.Format = s.format
		}
		if _, err := regexp.Compile(s.pattern); err == nil { // Go lacks look-arounds; the API checks those
			f.Pattern = s.pattern
		}
	}
	// The API applies its own default. Sent by us, it would overwrite a stored value.
	if s.fallback != "" && len(s.fallback) < 40 {
		notes = append(notes, "Default: "+s.fallback+".")
	}
	return f, notes
}

// lowBound and highBound leave out what only restates the type, or is far beyond what an agent sends.
func lowBound(s *schema) json.Number {
	low, _ := s.min.Float64()
	if high, err := s.max.Float64(); low <= -1e9 || low == 0 && s.kind != integerKind && s.kind != numberKind || err == nil && low > high {
		return ""
	}
	return s.min
}

func highBound(s *schema) json.Number {
	if high, _ := s.max.Float64(); high >= 1e9 || high >= 1000 && s.kind == stringKind {
		return ""
	}
	return s.max
}

// alternatives says what the merged fields of several objects cannot.
func (d *description) alternatives(s *schema) []string {
	sets := requiredSets(s)
	if sets == nil {
		return nil
	}
	return []string{"Give " + describeSets(sets) + ".", d.exampleNote(s)}
}

// requiredSets returns what each alternative of an object needs beyond what all
// do. It is nil if one of them needs nothing more.
func requiredSets(s *schema) [][]string {
	var sets [][]string
	for _, v := range s.variants {
		set := slices.DeleteFunc(slices.Clone(v.required), func(name string) bool { return slices.Contains(s.required, name) || s.property(name) == nil })
		if len(set) == 0 {
			return nil
		}
		if !slices.ContainsFunc(sets, func(known []string) bool { return slices.Equal(known, set) }) {
			sets = append(sets, set)
		}
	}
	return sets
}

func describeSets(sets [][]string) string {
	const mostSets = 8
	texts := make([]string, min(len(sets), mostSets))
	for i := range texts {
		texts[i] = strings.Join(sets[i], " and ")
	}
	return strings.Join(texts, ", or ")
}

// outline names the fields of an object whose schema is cut off.
func (d *description) outline(s *schema) []string {
	if s.properties == nil {
		return nil
	}
	names := make([]string, len(s.properties))
	for i, p := range s.properties {
		names[i] = p.name
	}
	return []string{"Fields: " + spell.List(names, 12) + ".", d.exampleNote(s)}
}

// mixed takes a value of several kinds as free-form, and says in words what they are.
func (d *description) mixed(s *schema) (manifest.Field, []string) {
	f := manifest.Field{Type: model.JSON}
	var kinds []string
	for _, v := range s.variants {
		text := string(v.kind)
		switch {
		case v.enum != nil:
			text = spell.List(v.enum, 8)
		case v.kind == stringKind && v.format != "uuid":
			f.Format = model.FormatText
		case v.properties != nil:
			text = "an object (" + strings.TrimSuffix(strings.TrimPrefix(d.outline(v)[0], "Fields: "), ".") + ")"
		case v.kind == arrayKind && d.of(v.items).kind != "":
			text = "array of " + string(d.of(v.items).kind)
		}
		if text != "" && !slices.Contains(kinds, text) && len(kinds) < 5 {
			kinds = append(kinds, text)
		}
	}
	if kinds == nil {
		return f, nil
	}
	if f.Format == model.FormatText {
		return f, []string{"One of: " + strings.Join(kinds, "; ") + "."}
	}
	return f, []string{"One of: " + strings.Join(kinds, "; ") + ".", d.exampleNote(s)}
}
