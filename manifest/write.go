package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lotse-mcp/lotse/model"
)

// Marshal writes one file of a manifest for people to review: keys in a fixed
// order, nothing that is unset, and on one line what fits there. The same value
// gives the same bytes, which [Unmarshal] reads back.
func Marshal[T Document | Part](file *T) ([]byte, error) {
	var w writer
	root := w.node(reflect.ValueOf(file))
	if w.err != nil {
		return nil, w.err
	}
	var out bytes.Buffer
	for pair := range slices.Chunk(root.Content, 2) {
		if section := pair[1]; section.Kind == yaml.MappingNode {
			section.Style = 0
			if out.Len() > 0 {
				out.WriteByte('\n')
			}
		}
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: pair}), encoder.Close()); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

type writer struct{ err error }

func (w *writer) node(v reflect.Value) *yaml.Node {
	switch {
	case v.Kind() == reflect.Pointer:
		return w.node(v.Elem())
	case v.Kind() == reflect.Interface:
		return w.plain(v.Interface())
	case v.Kind() == reflect.Struct:
		return w.structure(v)
	case v.Kind() == reflect.Slice:
		kind, content := yaml.SequenceNode, []*yaml.Node(nil)
		if isMap(v.Type()) {
			kind = yaml.MappingNode
		}
		for _, item := range v.Seq2() {
			if kind == yaml.MappingNode {
				content, item = append(content, textNode(item.Field(0).String())), item.Field(1)
			}
			content = append(content, w.node(item))
		}
		return collection(kind, content)
	case v.Kind() == reflect.String && v.Type() != numberType:
		return textNode(v.String())
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v.Interface())}
}

func (w *writer) structure(v reflect.Value) *yaml.Node {
	members := layoutOf(v.Type())
	var content []*yaml.Node
	for _, m := range members {
		field := v.FieldByIndex(m.Index)
		if field.IsZero() {
			continue
		}
		if value := w.node(field); field.Kind() != reflect.Struct || len(value.Content) > 0 {
			content = append(content, textNode(m.key), value)
		}
	}
	if short := members.short(); short != nil && len(content) == 2 && content[0].Value == short.key {
		return content[1]
	}
	return collection(yaml.MappingNode, content)
}

// plain writes any value that encoding/json can.
func (w *writer) plain(value any) *yaml.Node {
	var content []*yaml.Node
	switch value := value.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case string, bool, json.Number:
		return w.node(reflect.ValueOf(value))
	case []any:
		for _, item := range value {
			content = append(content, w.plain(item))
		}
		return collection(yaml.SequenceNode, content)
	case model.Record:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			content = append(content, textNode(key), w.plain(value[key]))
		}
		return collection(yaml.MappingNode, content)
	}
	text, err := json.Marshal(value)
	parsed, _ := model.Parse(text) // it fails only after err
	w.err = errors.Join(w.err, err)
	return w.plain(parsed)
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	// A block scalar is unsafe with white space at its ends, and 1e999 would be read back as a number.
	if strings.TrimSpace(text) != strings.TrimSuffix(text, "\n") || text == "\n" || text == "<<" ||
		strings.ContainsAny(text, "\u0085\u2028\u2029") || model.IsNumber(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// collection goes on one line if it is short and holds no more than lists of scalars.
func collection(kind yaml.Kind, content []*yaml.Node) *yaml.Node {
	const longestLine = 90
	node := &yaml.Node{Kind: kind, Content: content}
	if width(node) <= longestLine && !slices.ContainsFunc(content, needsBlock) {
		node.Style = yaml.FlowStyle
	}
	return node
}

func needsBlock(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode || strings.Contains(node.Value, "\n") || slices.ContainsFunc(node.Content, needsBlock)
}

func width(node *yaml.Node) int {
	total := len(node.Value) + len(", ")
	for _, inner := range node.Content {
		total += width(inner)
	}
	return total
}
