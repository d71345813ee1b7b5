package merge

import (
	"reflect"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/manifest"
)

// Why an edit is in conflict.
const (
	bothChanged   = "the import changed it too"
	bothAdded     = "the import now has another of this name"
	theyRemoved   = "the import no longer has it"
	changedButOut = "stays deleted, though the import changed it"
)

// merged is the three-way merge of one value of the format. The path is for the report.
func merged[T any](m *merger, path string, base, ours, theirs T) T {
	out, _ := reflect.TypeAssert[T](m.value(path, reflect.ValueOf(base), reflect.ValueOf(ours), reflect.ValueOf(theirs)))
	return out
}

func (m *merger) value(path string, base, ours, theirs reflect.Value) reflect.Value {
	switch t := ours.Type(); {
	case equalValues(base, theirs), equalValues(ours, theirs):
		return ours
	case equalValues(base, ours):
		return theirs
	case t == fieldType && bothReshaped(base, ours, theirs):
	case t.Kind() == reflect.Struct:
		return m.structure(path, base, ours, theirs)
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct && !base.IsNil() && !ours.IsNil() && !theirs.IsNil():
		out := reflect.New(t.Elem())
		out.Elem().Set(m.value(path, base.Elem(), ours.Elem(), theirs.Elem()))
		return out
	case isMap(t):
		return m.mapping(path, base, ours, theirs)
	case t == namesType:
		names := mergeNames(base.Interface().([]string), ours.Interface().([]string), theirs.Interface().([]string))
		// An empty enum allows everything, so it is no set like the others.
		if !strings.HasSuffix(path, ".enum") || min(base.Len(), ours.Len(), theirs.Len(), len(names)) > 0 {
			return reflect.ValueOf(names)
		}
	}
	m.conflict(path, bothChanged)
	return ours
}

// bothReshaped reports whether both sides made another kind of thing of a field, whose keys would not mix.
func bothReshaped(base, ours, theirs reflect.Value) bool {
	kind := func(v reflect.Value) [4]any {
		f := v.Interface().(manifest.Field)
		return [4]any{f.Type, f.Model, f.Fields == nil, f.Items == nil}
	}
	return kind(base) != kind(ours) && kind(base) != kind(theirs) && kind(ours) != kind(theirs)
}

func (m *merger) structure(path string, base, ours, theirs reflect.Value) reflect.Value {
	out := reflect.New(ours.Type()).Elem()
	for _, member := range membersOf(ours.Type()) {
		at := member.Index
		out.FieldByIndex(at).Set(m.value(strings.TrimPrefix(path+"."+member.key, "."), base.FieldByIndex(at), ours.FieldByIndex(at), theirs.FieldByIndex(at)))
	}
	return out
}

func (m *merger) mapping(path string, base, ours, theirs reflect.Value) reflect.Value {
	_, inBase := entriesOf(base)
	ourNames, inOurs := entriesOf(ours)
	theirNames, inTheirs := entriesOf(theirs)
	out := reflect.Zero(ours.Type())
	for _, name := range interleave(ourNames, theirNames) {
		if value := m.entry(path+"."+name, inBase[name], inOurs[name], inTheirs[name]); value.IsValid() {
			entry := reflect.New(ours.Type().Elem()).Elem()
			entry.Field(0).SetString(name)
			entry.Field(1).Set(value)
			out = reflect.Append(out, entry)
		}
	}
	return out
}

// entry merges what one name holds. An invalid value stands for none.
func (m *merger) entry(path string, base, ours, theirs reflect.Value) reflect.Value {
	switch {
	case !base.IsValid() && !ours.IsValid():
		return theirs
	case !base.IsValid():
		if theirs.IsValid() && !equalValues(ours, theirs) {
			m.conflict(path, bothAdded)
		}
	case !ours.IsValid():
		if !equalValues(base, theirs) {
			m.conflict(path, changedButOut)
		}
	case theirs.IsValid():
		return m.value(path, base, ours, theirs)
	case equalValues(base, ours):
		return theirs
	default:
		m.conflict(path, theyRemoved)
	}
	return ours
}

// mergeNames merges lists as sets, in our order.
func mergeNames(base, ours, theirs []string) []string {
	return without(interleave(ours, theirs), func(name string) bool {
		return slices.Contains(base, name) && (!slices.Contains(ours, name) || !slices.Contains(theirs, name))
	})
}

// interleave adds to ours what only theirs has, each behind the item that it follows there.
func interleave[T comparable](ours, theirs []T) []T {
	out, next := slices.Clone(ours), 0
	for _, item := range theirs {
		if i := slices.Index(out, item); i >= 0 {
			next = i + 1
		} else {
			out, next = slices.Insert(out, next, item), next+1
		}
	}
	return out
}
