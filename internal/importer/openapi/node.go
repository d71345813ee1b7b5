package openapi

import (
	"iter"
	"slices"
	"strings"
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
		switch item.kind {
		case textNode, plainNode:
			texts = append(texts, item.text)
		case nullNode:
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

// set adds a key to an object that is made here.
func (n *node) set(key string, value *node) {
	n.keys, n.values, n.index = append(n.keys, key), append(n.values, value), nil
}

// combined makes the schema {keyword: [parts...]}.
func combined(keyword string, parts ...*node) *node {
	return &node{kind: objectNode, keys: []string{keyword}, values: []*node{{kind: arrayNode, values: parts}}}
}
