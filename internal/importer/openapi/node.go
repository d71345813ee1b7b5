package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// node is a value of a description, whether that was JSON or YAML. Every method
// takes a nil node, and one of another kind than expected, as absent: real
// descriptions are slightly invalid, and one fault must not stop the rest.
type node struct {
	kind   nodeKind
	text   string // of a scalar, as written
	keys   []string
	values []*node // of an object or array
	file   *file   // of an object, for its $ref
	index  map[string]*node
}

type nodeKind byte

const (
	nullNode nodeKind = iota
	textNode
	plainNode // a number or boolean
	arrayNode
	objectNode
)

const maxNesting = 500

var errNesting = fmt.Errorf("it nests deeper than %d levels", maxNesting)

// get follows keys down through objects.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		n = n.child(key)
	}
	return n
}

func (n *node) child(key string) *node {
	const worthIndexing = 32
	if n == nil || n.kind != objectNode {
		return nil
	}
	if len(n.keys) < worthIndexing {
		if i := slices.Index(n.keys, key); i >= 0 {
			return n.values[i]
		}
		return nil
	}
	if n.index == nil {
		n.index = make(map[string]*node, len(n.keys))
		for i, key := range slices.Backward(n.keys) {
			n.index[key] = n.values[i]
		}
	}
	return n.index[key]
}

// str returns the text of the scalar under the keys, or "".
func (n *node) str(keys ...string) string {
	if n = n.get(keys...); n == nil {
		return ""
	}
	return n.text
}

func (n *node) is(key string) bool { return strings.EqualFold(n.str(key), "true") }

func (n *node) isObject() bool { return n != nil && n.kind == objectNode }

func (n *node) items() []*node {
	if n == nil || n.kind != arrayNode {
		return nil
	}
	return n.values
}

// texts returns the scalars of an array, or a scalar as a list of one.
func (n *node) texts() []string {
	if n != nil && n.kind == textNode {
		return []string{n.text}
	}
	var texts []string
	for _, item := range n.items() {
		if item.kind == textNode || item.kind == plainNode {
			texts = append(texts, item.text)
		} else if item.kind == nullNode {
			texts = append(texts, "null")
		}
	}
	return texts
}

// entries yields each key once.
func (n *node) entries() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for i := 0; n.isObject() && i < len(n.keys); i++ {
			if n.child(n.keys[i]) == n.values[i] && !yield(n.keys[i], n.values[i]) {
				return
			}
		}
	}
}

// combined makes the schema {keyword: [parts...]}.
func combined(keyword string, parts ...*node) *node {
	return &node{kind: objectNode, keys: []string{keyword}, values: []*node{{kind: arrayNode, values: parts}}}
}

func (f *file) parse(text []byte) (*node, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		var document yaml.Node
		if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
			return nil, err
		}
		return f.fromYAML(document.Content[0], map[*yaml.Node]*node{}, 0)
	}
	root, err := f.fromJSON(jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n")), syntax.Err)
	}
	return root, err
}

func (f *file) fromJSON(dec *jsontext.Decoder) (*node, error) {
	token, err := dec.ReadToken()
	switch {
	case err != nil:
		return nil, err
	case dec.StackDepth() > maxNesting:
		return nil, errNesting
	case token.Kind() == jsontext.KindNull:
		return &node{}, nil
	case token.Kind() == jsontext.KindString:
		return &node{kind: textNode, text: token.String()}, nil
	case token.Kind() != jsontext.KindBeginObject && token.Kind() != jsontext.KindBeginArray:
		return &node{kind: plainNode, text: token.String()}, nil
	}
	n, end := &node{kind: arrayNode}, jsontext.KindEndArray
	if token.Kind() == jsontext.KindBeginObject {
		n, end = &node{kind: objectNode, file: f}, jsontext.KindEndObject
	}
	for dec.PeekKind() != end {
		if n.kind == objectNode {
			if token, err = dec.ReadToken(); err != nil {
				return nil, err
			}
			n.keys = append(n.keys, token.String())
		}
		value, err := f.fromJSON(dec)
		if err != nil {
			return nil, err
		}
		n.values = append(n.values, value)
	}
	_, err = dec.ReadToken()
	return n, err
}

// fromYAML shares the node of an anchor among its aliases, so that they cost nothing.
func (f *file) fromYAML(y *yaml.Node, anchors map[*yaml.Node]*node, depth int) (*node, error) {
	switch {
	case depth > maxNesting:
		return nil, errNesting
	case y.Kind == yaml.AliasNode && anchors[y.Alias] == nil:
		return nil, fmt.Errorf("line %d: the alias *%s is part of its own anchor", y.Line, y.Value)
	case y.Kind == yaml.AliasNode:
		return anchors[y.Alias], nil
	}
	n := &node{kind: map[yaml.Kind]nodeKind{yaml.SequenceNode: arrayNode, yaml.MappingNode: objectNode}[y.Kind], file: f}
	if y.Kind == yaml.ScalarNode {
		switch y.ShortTag() {
		case "!!null":
		case "!!int", "!!float", "!!bool":
			n.kind, n.text = plainNode, y.Value
		default:
			n.kind, n.text = textNode, y.Value
		}
	}
	var merged []*node
	for i, inner := range y.Content {
		if n.kind == objectNode && i%2 == 0 {
			continue
		}
		value, err := f.fromYAML(inner, anchors, depth+1)
		switch {
		case err != nil:
			return nil, err
		case n.kind == arrayNode:
			n.values = append(n.values, value)
		case y.Content[i-1].Tag == "!!merge":
			merged = append(append(merged, value), value.items()...)
		default:
			n.keys, n.values = append(n.keys, y.Content[i-1].Value), append(n.values, value)
		}
	}
	for _, other := range merged {
		for key, value := range other.entries() {
			if !slices.Contains(n.keys, key) {
				n.keys, n.values = append(n.keys, key), append(n.values, value)
			}
		}
	}
	if y.Anchor != "" {
		anchors[y] = n
	}
	return n, nil
}
