package probe

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// These read parsed JSON of any shape, and give the zero value for another one.

func object(value any) model.Record {
	record, _ := value.(model.Record)
	return record
}

func array(value any) []any {
	items, _ := value.([]any)
	return items
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// scalar spells a string or a number.
func scalar(value any) string {
	if number, ok := value.(json.Number); ok {
		return number.String()
	}
	return text(value)
}

func integer(value any) (int, bool) {
	number, _ := value.(json.Number)
	n, err := number.Int64()
	return int(n), err == nil
}

// encode gives the same text for equal values.
func encode(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // all values here were parsed from JSON
	return strings.TrimSuffix(b.String(), "\n")
}

// leaves visits each string and number, in a fixed order, with its dotted path. A list adds nothing to the path.
func leaves(value any, path string, visit func(path, leaf string)) {
	switch value := value.(type) {
	case model.Record:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			leaves(value[key], join(path, key), visit)
		}
	case []any:
		for _, item := range value {
			leaves(item, path, visit)
		}
	case string, json.Number:
		visit(path, scalar(value))
	}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// isBlank reports whether a value holds only zero values, or masks of them.
func isBlank(value any) bool {
	blank := true
	leaves(value, "", func(_, leaf string) {
		blank = blank && (leaf == "" || leaf == "0" || leaf == model.Masked || strings.HasPrefix(leaf, "0001-01-01"))
	})
	return blank
}
