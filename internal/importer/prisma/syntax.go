package prisma

import "slices"

// block is a model, view, enum, type, datasource or generator.
type block struct {
	keyword string
	member
	members []*member
}

// member is a field, an enum's value or a setting. It is also the head of a block.
type member struct {
	name string
	place
	doc        doc
	attributes attributes

	typeName       string
	list, optional bool
	setting        value
}

// value is a string, a name, a call or a list.
type value struct {
	// label is the name of an argument that has one.
	label  string
	text   string
	isCall bool
	// items are the arguments of a call or the items of a list.
	items []value
	place
}

// attributes are calls, named without their @.
type attributes []value

func (all attributes) get(name string) *value {
	if i := slices.IndexFunc(all, func(a value) bool { return a.text == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (all attributes) has(name string) bool { return all.get(name) != nil }

// named returns the argument with a label, or no value.
func (v *value) named(label string) value {
	if v != nil {
		if i := slices.IndexFunc(v.items, func(item value) bool { return item.label == label }); i >= 0 {
			return v.items[i]
		}
	}
	return value{}
}

// main returns the argument whose label may be left out.
func (v *value) main(label string) value {
	if labeled := v.named(label); labeled.label != "" {
		return labeled
	}
	return v.named("")
}

// names reads a list of fields, or a single one.
func (v value) names() (names []string) {
	if v.text != "" {
		return []string{v.text}
	}
	for _, item := range v.items {
		names = append(names, item.text)
	}
	return names
}

func (b *block) find(name string) *member {
	if i := slices.IndexFunc(b.members, func(m *member) bool { return m.name == name }); i >= 0 {
		return b.members[i]
	}
	return nil
}

// stored is the name that @map gives, or else the member's own.
func (m *member) stored() string {
	if mapped := m.attributes.get("map"); mapped != nil {
		return mapped.main("name").text
	}
	return m.name
}
