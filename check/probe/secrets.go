package probe

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"html"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/model"
)

// indexed is the length of the prefix by which secrets are found, and so the least that one has.
const indexed = 3

// secret is the real value of a hidden or masked field.
type secret struct {
	value, field, concealment string
}

func (s *secret) isCredential() bool {
	return isCredential(s.field[strings.LastIndex(s.field, ".")+1:])
}

// isCoded reports whether the value is more than words, and so no part of a name or a sentence by chance.
func (s *secret) isCoded() bool { return strings.ContainsAny(s.value, "0123456789@") }

// isTelling reports whether the value is unlikely to appear by chance.
func (s *secret) isTelling() bool {
	switch length := utf8.RuneCountInString(s.value); {
	case s.isCredential() || s.isCoded() && strings.ContainsFunc(s.value, unicode.IsLetter):
		return length >= 6
	case s.isCoded():
		return length >= 8
	default:
		return length >= 12
	}
}

// secrets are the concealed values in all raw data so far.
type secrets struct {
	byValue  map[string]*secret
	byPrefix map[string][]spelling
}

// spelling is a secret as it is, or as JSON or XML writes it.
type spelling struct {
	text string
	of   *secret
}

func newSecrets() *secrets {
	return &secrets{byValue: map[string]*secret{}, byPrefix: map[string][]spelling{}}
}

func (s *secrets) add(found secret) {
	if len(found.value) < indexed || strings.Contains(found.value, model.Masked) {
		return
	}
	if known := s.byValue[found.value]; known != nil {
		// Maps come in any order, and the report must not depend on it.
		if found.isCredential() && !known.isCredential() || found.isCredential() == known.isCredential() && found.field < known.field {
			*known = found
		}
		return
	}
	s.byValue[found.value] = &found
	quoted := encode(found.value)
	for _, text := range slices.Compact([]string{found.value, quoted[1 : len(quoted)-1], html.EscapeString(found.value), strings.Join(strings.Fields(found.value), " ")}) {
		if len(text) >= indexed {
			s.byPrefix[text[:indexed]] = append(s.byPrefix[text[:indexed]], spelling{text, &found})
		}
	}
}

func (s *secrets) collect(declared *declaration, o lotse.Observation) {
	// Derived columns are in no contract, so the projection has to say which of them are masked.
	projected, _ := model.Parse(o.Projected)
	shownClear := map[string]bool{}
	leaves(projected, "", func(path, leaf string) { shownClear[path] = shownClear[path] || !strings.HasPrefix(leaf, model.Masked) })
	walk := rawWalk{secrets: s, visited: map[uintptr]bool{}, concealment: func(path string) string {
		if isClear, shown := shownClear[path]; shown && !isClear {
			return masked
		}
		return declared.concealed[declared.listed(path)]
	}}
	walk.value(reflect.ValueOf(o.Raw), secret{}, 0)
}

// rawWalk goes through what a handler returned, which may be any Go value.
type rawWalk struct {
	*secrets
	concealment func(path string) string
	visited     map[uintptr]bool // the pointers and maps that lead to the current value
}

// value is given the field that holds v. All within a concealed field is concealed.
func (w rawWalk) value(v reflect.Value, at secret, depth int) {
	if !v.IsValid() || depth > model.MaxDepth {
		return
	}
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Map {
		if v.IsNil() || w.visited[v.Pointer()] {
			return
		}
		w.visited[v.Pointer()] = true
		defer delete(w.visited, v.Pointer())
	}
	if raw, ok := reflect.TypeAssert[json.RawMessage](v); ok {
		parsed, _ := model.Parse(raw)
		w.value(reflect.ValueOf(parsed), at, depth+1)
		return
	}
	if spelt, ok := spellScalar(v); ok {
		if at.value = spelt; at.concealment != "" {
			w.add(at)
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		w.value(v.Elem(), at, depth+1)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			w.value(v.Index(i), at, depth+1)
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			w.value(item, w.within(at, fmt.Sprint(key), ""), depth+1)
		}
	case reflect.Struct:
		for _, member := range model.Members(v.Type()) {
			if field, err := v.FieldByIndexErr(member.Index); err == nil && field.CanInterface() {
				w.value(field, w.within(at, member.Name, member.Tag), depth+1)
			}
		}
	default:
	}
}

func (w rawWalk) within(outer secret, name string, tag reflect.StructTag) secret {
	if outer.concealment != "" {
		return outer // a key in there is concealed too, and must not name the field in a report
	}
	inner := secret{field: join(outer.field, name)}
	if slices.Contains(strings.Split(tag.Get("lotse"), ","), hidden) {
		inner.concealment = hidden
	} else if tag.Get("mask") != "" {
		inner.concealment = masked
	}
	inner.concealment = cmp.Or(inner.concealment, w.concealment(inner.field))
	return inner
}

func spellScalar(v reflect.Value) (string, bool) {
	if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](v); ok && v.Kind() != reflect.Interface {
		spelt, _ := marshaler.MarshalText() // what cannot be written cannot leak as text
		return string(spelt), true
	}
	switch {
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), true
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, 64), true
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return string(v.Bytes()), true
	}
	return "", false
}

// scan visits the longest secret at each place of a text. A short one must stand as a word of its own.
func (s *secrets) scan(said string, visit func(found *secret, start, end int)) {
	for i := 0; i+indexed <= len(said) && len(s.byValue) > 0; i++ {
		var longest spelling
		for _, candidate := range s.byPrefix[said[i:i+indexed]] {
			end := i + len(candidate.text)
			if len(candidate.text) > len(longest.text) && strings.HasPrefix(said[i:], candidate.text) &&
				(len(candidate.text) >= 16 || isWordBoundary(said, i) && isWordBoundary(said, end)) {
				longest = candidate
			}
		}
		if longest.of != nil {
			visit(longest.of, i, i+len(longest.text))
			i += len(longest.text) - 1
		}
	}
}

func isWordBoundary(said string, at int) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !inWord(utf8.DecodeLastRuneInString(said[:at])) || !inWord(utf8.DecodeRuneInString(said[at:]))
}

// redact also takes out the values that are too plain to be reported as leaks.
func (s *secrets) redact(said string) string {
	var b strings.Builder
	done := 0
	s.scan(said, func(_ *secret, start, end int) {
		b.WriteString(said[done:start] + "[concealed]")
		done = end
	})
	return b.String() + said[done:]
}
