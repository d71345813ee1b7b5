package model

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Member is a struct field under the name that a model gives it.
type Member struct {
	Name      string
	Index     []int // for [reflect.Value.FieldByIndex]
	Type      reflect.Type
	Tag       reflect.StructTag
	OmitEmpty bool

	inherited []reflect.StructTag // of the embedded structs that lead to it
}

// Members lists the exported fields of a struct type, with those of embedded
// structs in their place. Of two with one name, the less deeply embedded wins.
// The result is shared: do not change it.
func Members(t reflect.Type) []Member {
	if known, ok := membersByType.Load(t); ok {
		return known.([]Member)
	}
	all := members(t, Member{}, nil)
	visible := slices.DeleteFunc(slices.Clone(all), func(m Member) bool {
		return slices.ContainsFunc(all, func(other Member) bool {
			return other.Name == m.Name && len(other.Index) < len(m.Index)
		})
	})
	membersByType.Store(t, visible)
	return visible
}

var membersByType sync.Map // reflect.Type → []Member

func members(t reflect.Type, parent Member, enclosing []reflect.Type) []Member {
	if slices.Contains(enclosing, t) {
		return nil
	}
	var all []Member
	for field := range t.Fields() {
		options := strings.Split(field.Tag.Get("json"), ",")
		if field.Tag.Get("json") == "-" {
			continue
		}
		member := Member{
			Name: options[0], Type: field.Type, Tag: field.Tag,
			Index:     slices.Concat(parent.Index, field.Index),
			OmitEmpty: slices.Contains(options[1:], "omitempty") || slices.Contains(options[1:], "omitzero"),
			inherited: parent.inherited,
		}
		embedded := field.Type
		if embedded.Kind() == reflect.Pointer {
			embedded = embedded.Elem()
		}
		switch {
		case field.Anonymous && member.Name == "" && embedded.Kind() == reflect.Struct:
			member.inherited = append(slices.Clip(member.inherited), field.Tag)
			all = append(all, members(embedded, member, append(slices.Clip(enclosing), t))...)
		case field.IsExported():
			if member.Name == "" {
				member.Name = field.Name
			}
			all = append(all, member)
		}
	}
	return all
}
