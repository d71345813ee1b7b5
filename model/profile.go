package model

import "slices"

// Profile is a set of a model's fields that an agent may fill for one purpose.
type Profile string

// The profiles.
const (
	Create Profile = "create"
	Update Profile = "update"
	Filter Profile = "filter"
)

// Profiles lists every [Profile].
var Profiles = []Profile{Create, Update, Filter}

// ClearParam is the parameter through which an update sets fields to null.
const ClearParam = "clear"

// Params derives a tool's parameters from a profile.
//
// For Create, a field is required unless it is optional, nullable or has a
// default. For Filter, none is. An Update requires the model's [Model.Key],
// and takes `clear` if one of its fields is nullable. Inside nested models,
// hidden and guarded fields are left out.
func (m *Model) Params(profile Profile) *Model {
	params := &Model{Name: m.Name, Place: m.Place, source: m}
	var key *Field
	if profile == Update {
		if key = m.Key(); key != nil {
			param := *key
			param.Optional, param.Nullable, param.Default, param.Fill = false, false, nil, nil
			if key.Hidden {
				params.mistakes = append(params.mistakes, Mistakef(m.Place, "%s is identified by its first ID, %s, which is hidden, so an update cannot take it", m.Name, key.Name))
			}
			params.Fields = append(params.Fields, &param)
		} else {
			params.mistakes = append(params.mistakes, Mistakef(m.Place, "%s has no ID field, so an update cannot say which one it means", m.Name))
		}
	}
	nested, partial := map[*Model]*Model{}, map[*Model]*Model{}
	for _, field := range m.Fields {
		if field == key || !slices.Contains(field.Fill, profile) {
			continue
		}
		param := field.writable(nested)
		param.Fill = nil
		if profile != Create {
			param = param.withoutDefaults(partial)
			param.Optional = true
		}
		param.Clearable = profile == Update && field.Nullable
		params.Fields = append(params.Fields, param)
	}
	return params.WithClear()
}

// withoutDefaults keeps a default from overwriting a stored value, also within an object.
func (f *Field) withoutDefaults(done map[*Model]*Model) *Field {
	out := *f
	out.Optional, out.Default = !f.Required(), nil
	if f.Model == nil {
		return &out
	}
	if out.Model = done[f.Model]; out.Model == nil {
		out.Model = f.Model.With()
		done[f.Model] = out.Model
		for i, inner := range f.Model.Fields {
			out.Model.Fields[i] = inner.withoutDefaults(done)
		}
	}
	return &out
}

// WithClear returns the parameters with `clear` added, if any is [Field.Clearable].
func (m *Model) WithClear() *Model {
	var names []string
	for _, field := range m.Fields {
		if field.Clearable {
			names = append(names, field.Name)
		}
	}
	if names == nil {
		return m
	}
	out := m.With()
	out.Fields = append(slices.DeleteFunc(out.Fields, func(f *Field) bool { return f.clears }), &Field{
		Name: ClearParam, Description: "Fields to set to null.", Optional: true,
		Type: List, Items: &Field{Type: String, Enum: names}, clears: true,
	})
	return out
}

// Sent returns the names under which a handler may find arguments: all but that of `clear`.
func (m *Model) Sent() []string {
	return (&Model{Fields: slices.DeleteFunc(slices.Clone(m.Fields), func(f *Field) bool { return f.clears })}).Names()
}

// AsParams returns the model without its hidden and guarded fields, at every
// depth, for use as a tool's parameters.
func (m *Model) AsParams() *Model { return m.writable(map[*Model]*Model{}) }

func (m *Model) writable(done map[*Model]*Model) *Model {
	if out, ok := done[m]; ok {
		return out
	}
	out := &Model{Name: m.Name, Place: m.Place, source: m}
	done[m] = out
	for _, field := range m.Fields {
		if !field.Hidden && !field.Guarded {
			out.Fields = append(out.Fields, field.writable(done))
		}
	}
	return out
}

func (f *Field) writable(done map[*Model]*Model) *Field {
	out := *f
	if f.Model != nil {
		out.Model = f.Model.writable(done)
	}
	if f.Items != nil {
		out.Items = f.Items.writable(done)
	}
	return &out
}

// Conceals reports whether the field is hidden or masked, or holds one that is.
func (f *Field) Conceals() bool { return f.conceals(map[*Model]bool{}) }

func (f *Field) conceals(seen map[*Model]bool) bool {
	switch {
	case f.Hidden || f.Mask != "":
		return true
	case f.Items != nil:
		return f.Items.conceals(seen)
	case f.Model == nil || seen[f.Model]:
		return false
	}
	seen[f.Model] = true
	return slices.ContainsFunc(f.Model.Fields, func(inner *Field) bool { return inner.conceals(seen) })
}

// Filterable reports whether a query may take the field as a filter. Filtering
// by a concealed value would reveal it one guess at a time.
func (f *Field) Filterable() bool {
	return !f.Conceals() || !f.Hidden && f.Lookup && f.Type.Scalar()
}
