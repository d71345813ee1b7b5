package manifest

import "slices"

// Map is a YAML mapping that keeps its order.
type Map[T any] []Entry[T]

// Entry is one named value of a [Map].
type Entry[T any] struct {
	Name  string
	Value T
}

func (Entry[T]) isEntry() {}

// Get returns the named value, or nil.
func (m Map[T]) Get(name string) *T {
	if i := slices.IndexFunc(m, func(e Entry[T]) bool { return e.Name == name }); i >= 0 {
		return &m[i].Value
	}
	return nil
}

// Set replaces the named value, or adds it at the end.
func (m *Map[T]) Set(name string, value T) {
	if existing := m.Get(name); existing != nil {
		*existing = value
	} else {
		*m = append(*m, Entry[T]{name, value})
	}
}

// record returns nil for an empty map.
func record(m Map[any]) map[string]any {
	if len(m) == 0 {
		return nil
	}
	out := make(map[string]any, len(m))
	for _, e := range m {
		out[e.Name] = e.Value
	}
	return out
}
