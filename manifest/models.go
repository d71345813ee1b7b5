package manifest

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/model"
)

func (b *builder) addModels(declared []*Entry[Model]) {
	// Names and the types of IDs come first, so that the order of models does not matter.
	for _, e := range declared {
		b.models[e.Name] = &model.Model{Name: e.Name, Place: e.Value.place()}
		for i := range e.Value.Fields {
			b.noteIDTypes(&e.Value.Fields[i].Value)
		}
	}
	for _, e := range declared {
		m := b.models[e.Name]
		m.Fields = b.fields(e.Name, e.Value.Fields)
		b.hide(m, &e.Value)
		b.restrict(m, &e.Value)
	}
	// Freeze checks only the models that a tool reaches.
	var checker model.Checker
	for _, e := range declared {
		checker.Check(b.models[e.Name])
	}
	b.app.Reject(checker.Mistakes...)
}

func (b *builder) noteIDTypes(f *Field) {
	if f.ID != "" {
		types := b.idTypes[f.ID]
		if f.Type != "" && !slices.Contains(types, f.Type) {
			types = append(types, f.Type)
		}
		b.idTypes[f.ID] = types
	}
	if f.Items != nil {
		b.noteIDTypes(f.Items)
	}
	for i := range f.Fields {
		b.noteIDTypes(&f.Fields[i].Value)
	}
}

func (b *builder) fields(owner string, declared Map[Field]) []*model.Field {
	fields := make([]*model.Field, len(declared))
	for i := range declared {
		fields[i] = b.field(owner, declared[i].Name, &declared[i].Value)
	}
	return fields
}

func (b *builder) field(owner, name string, f *Field) *model.Field {
	out := &model.Field{
		Name: name, Description: f.Description, Rule: f.Rule, Place: f.place(),
		Type: b.typeOf(f), Format: f.Format, Enum: f.Enum, ID: f.ID, Nullable: f.Nullable, Clearable: f.Clearable,
		Hidden: f.Hidden, Mask: f.Mask, Lookup: f.Lookup, Untrusted: f.Untrusted, Guarded: f.Guarded,
		Optional: f.Required != nil && !*f.Required, Default: f.Default, Min: f.Min, Max: f.Max, Pattern: f.Pattern,
	}
	if out.Type == TypePath {
		out.Type, b.loosePaths = model.String, append(b.loosePaths, out)
	}
	if f.Required != nil && *f.Required && f.Default != nil {
		b.mistakef(out.Place, "%s.%s is required, so its default would never apply", owner, name)
	}
	if f.Items != nil {
		out.Items = b.field(owner, name, f.Items)
		out.Items.Name = ""
	}
	switch {
	case f.Model != "" && f.Fields != nil:
		b.mistakef(out.Place, "%s.%s has both a model and fields; keep one", owner, name)
		fallthrough
	case f.Fields != nil:
		inline := owner + "." + name
		out.Model = &model.Model{Name: inline, Place: out.Place, Fields: b.fields(inline, f.Fields)}
	case f.Model != "":
		var ok bool
		if out.Model, ok = find(b, f.placeOf("model"), "model", f.Model, b.models); !ok {
			out.Model = &model.Model{Name: f.Model}
		}
	}
	return out
}

func (b *builder) typeOf(f *Field) model.Type {
	switch {
	case b.models[string(f.Type)] != nil && !slices.Contains(model.Types, f.Type):
		b.mistakef(f.place(), "%s is a model, not a type; write {model: %[1]s}", f.Type)
		return model.String
	case f.Type != "":
		return f.Type
	case f.Model != "" || f.Fields != nil:
		return model.Object
	case f.Items != nil:
		return model.List
	case f.ID == "":
		return model.String
	}
	types, _ := find(b, f.place(), "model with the ID kind", f.ID, b.idTypes)
	if len(types) > 1 {
		b.mistakef(f.place(), "models give the ID kind %s as %s and as %s; say which type this has", f.ID, types[0], types[1])
	}
	if len(types) == 0 {
		return model.String
	}
	return types[0]
}

// hide adds a hidden name that is no field, so that showing or filtering it is refused by name.
func (b *builder) hide(m *model.Model, declared *Model) {
	place := declared.placeOf("hidden")
	for _, name := range declared.Hidden {
		if field := m.Field(name); field != nil {
			field.Hidden = true
			continue
		}
		// What only looks like it hides a declared field would leave that field showing.
		head := name[:strings.IndexAny(name+".", ".,")]
		if i := slices.IndexFunc(m.Fields, func(f *model.Field) bool { return spell.Fold(f.Name) == spell.Fold(head) }); i >= 0 || strings.Contains(name, ",") {
			b.mistakef(place, "%s hides %q, which is none of its fields. List exact names in [ ], and hide a nested field in its own model.", m.Name, name)
		}
		m.Fields = append(m.Fields, &model.Field{Name: name, Type: model.String, Hidden: true, Place: place})
	}
}

func (b *builder) restrict(m *model.Model, declared *Model) {
	each := func(origin *Origin, key string, names []string, change func(*model.Field)) {
		for _, name := range names {
			if field := m.Field(name); field != nil {
				change(field)
			} else {
				b.mistakef(origin.placeOf(key), "%s has no field %q, which %s names. %s", m.Name, name, key, spell.Hint(name, m.Names()))
			}
		}
	}
	each(&declared.Origin, "guarded", declared.Guarded, func(f *model.Field) { f.Guarded = true })
	each(&declared.Origin, "lookup", declared.Lookup, func(f *model.Field) { f.Lookup = true })
	for _, e := range declared.Masked {
		if e.Value == "" {
			b.mistakef(declared.placeOf("masked"), "%s.%s needs a mask: full, last4 or email", m.Name, e.Name)
		}
		each(&declared.Origin, "masked", []string{e.Name}, func(f *model.Field) { f.Mask = e.Value })
	}
	fill := func(profile model.Profile, names []string) {
		each(&declared.Fillable.Origin, string(profile), names, func(f *model.Field) { f.Fill = append(f.Fill, profile) })
	}
	fill(model.Create, declared.Fillable.Create)
	fill(model.Update, declared.Fillable.Update)
	fill(model.Filter, declared.Fillable.Filter)
}

func (b *builder) addIDKind(name string, declared *IDKind) {
	find(b, declared.place(), "model with the ID kind", name, b.idTypes)
	b.app.IDKind(lotse.IDKind{Name: name, Forms: declared.Forms, Means: declared.Means, Place: declared.place()})
}
