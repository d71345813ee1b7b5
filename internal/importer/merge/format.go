package merge

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/lotse-mcp/lotse/manifest"
)

// member is a field of one of the manifest's types, under its key in the format.
type member struct {
	reflect.StructField
	key string
	// short says that it may stand for its whole struct.
	short bool
}

var knownMembers sync.Map // reflect.Type → []member

func membersOf(t reflect.Type) []member {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if known, ok := knownMembers.Load(t); ok {
		return known.([]member)
	}
	var members []member
	for _, field := range reflect.VisibleFields(t) {
		if tag := strings.Split(field.Tag.Get("key"), ","); tag[0] != "" {
			members = append(members, member{field, tag[0], slices.Contains(tag[1:], "short")})
		}
	}
	knownMembers.Store(t, members)
	return members
}

var (
	anyType   = reflect.TypeFor[any]()
	namesType = reflect.TypeFor[[]string]()
	fieldType = reflect.TypeFor[manifest.Field]()
	masksType = reflect.TypeFor[manifest.Masks]()
	toolsType = reflect.TypeFor[manifest.Map[manifest.Tool]]()
)

// isMap reports whether a type is a [manifest.Map].
func isMap(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && strings.HasPrefix(t.Elem().Name(), "Entry[")
}

// typeUnder returns the type of what a key holds.
func typeUnder(t reflect.Type, key string) reflect.Type {
	under := anyType
	if isMap(t) {
		under = t.Elem().Field(1).Type
	}
	for _, m := range membersOf(t) {
		if m.key == key {
			under = m.Type
		}
	}
	if under.Kind() == reflect.Pointer {
		return under.Elem()
	}
	return under
}

// entriesOf reads a [manifest.Map].
func entriesOf(v reflect.Value) (names []string, values map[string]reflect.Value) {
	values = make(map[string]reflect.Value, v.Len())
	for _, entry := range v.Seq2() {
		name := entry.Field(0).String()
		names, values[name] = append(names, name), entry.Field(1)
	}
	return names, values
}

// equal compares meanings: where a value was read and the order of a mapping do not count.
func equal[T any](a, b T) bool { return equalValues(reflect.ValueOf(a), reflect.ValueOf(b)) }

func equalValues(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		return a.IsNil() == b.IsNil() && (a.IsNil() || equalValues(a.Elem(), b.Elem()))
	case reflect.Struct:
		return !slices.ContainsFunc(membersOf(a.Type()), func(m member) bool { return !equalValues(a.FieldByIndex(m.Index), b.FieldByIndex(m.Index)) })
	case reflect.Slice:
		return a.Len() == b.Len() && (a.Len() == 0 || equalItems(a, b))
	case reflect.Interface:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return a.Equal(b)
}

func equalItems(a, b reflect.Value) bool {
	if isMap(a.Type()) {
		names, inA := entriesOf(a)
		_, inB := entriesOf(b)
		return !slices.ContainsFunc(names, func(name string) bool { return !inB[name].IsValid() || !equalValues(inA[name], inB[name]) })
	}
	for i := range a.Len() {
		if !equalValues(a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}
