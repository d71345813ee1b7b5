package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/model"
)

// Limits on what aliases may add to one manifest.
const (
	maxAliasedValues = 100_000
	maxAliasedBytes  = 8 << 20
)

// decoder fills the document's types from YAML nodes. The target's type says
// how a scalar is read, so `no` and `1.10` stay the text that was written.
type decoder struct {
	name     string // of the current file
	mistakes []error
	fatal    error

	depth, aliasDepth           int
	aliasedValues, aliasedBytes int
}

func (d *decoder) mistakef(at *yaml.Node, format string, args ...any) {
	d.mistakes = append(d.mistakes, model.Mistakef(placeAt(d.name, at.Line), format, args...))
}

func (d *decoder) mismatch(key, node *yaml.Node, wanted string) {
	found := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.ScalarNode: fault.Quote(node.Value)}[node.Kind]
	subject := "this"
	if key != node {
		subject = key.Value
	}
	d.mistakef(key, "%s must be %s, not %s", subject, wanted, found)
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// visit calls read with the node, or with the one that it is an alias of, within the limits.
func (d *decoder) visit(node *yaml.Node, read func(*yaml.Node)) {
	at, aliasDepth := node, d.aliasDepth
	if node.Kind == yaml.AliasNode {
		node = node.Alias
		d.aliasDepth++
	}
	if d.aliasDepth > 0 {
		d.aliasedValues += 1 + len(node.Content)
		d.aliasedBytes += len(node.Value)
	}
	d.depth++
	switch {
	case d.fatal != nil:
	case d.depth > model.MaxDepth:
		d.fatal = model.Mistakef(placeAt(d.name, at.Line), "this nests deeper than %d levels", model.MaxDepth)
	case d.aliasedValues > maxAliasedValues || d.aliasedBytes > maxAliasedBytes:
		d.fatal = model.Mistakef(placeAt(d.name, at.Line), "aliases add more than %d values or %d MiB", maxAliasedValues, maxAliasedBytes>>20)
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		d.mistakef(node, "the tag %s has no meaning here; quote text that begins with !", node.Tag)
	default:
		read(node)
	}
	d.depth, d.aliasDepth = d.depth-1, aliasDepth
}

// decode stores node in v. key is the node's key, or for an item the node itself.
func (d *decoder) decode(key, node *yaml.Node, v reflect.Value) {
	d.visit(node, func(node *yaml.Node) {
		switch {
		case v.Kind() == reflect.Pointer:
			before := len(d.mistakes)
			v.Set(reflect.New(v.Type().Elem()))
			if d.decode(key, node, v.Elem()); len(d.mistakes) > before && v.Elem().Kind() != reflect.Struct {
				v.SetZero() // or the zero would be reported as a second mistake
			}
		case v.Kind() == reflect.Struct:
			d.structure(key, node, v)
		case isMap(v.Type()):
			d.entries(key, node, v)
		case isNull(node):
			d.mistakef(key, `%s has no value; for the word null, or text that begins with # or {, use quotes`, fault.Quote(key.Value))
		case v.Kind() == reflect.Slice:
			d.list(key, node, v)
		case v.Kind() == reflect.Interface:
			v.Set(reflect.ValueOf(d.plain(node)))
		default:
			d.scalar(key, node, v)
		}
	})
}

// pairs calls read for each key of a mapping, and then for those that `<<` merges in.
func (d *decoder) pairs(node *yaml.Node, seen map[string]int, read func(key, value *yaml.Node)) {
	own := map[string]int{}
	var merged []*yaml.Node
	for i := 0; i < len(node.Content) && d.fatal == nil; i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			d.mistakef(key, "a key must be plain text")
		case own[key.Value] != 0:
			d.mistakef(key, "the key %s is given twice; the first is on line %d", fault.Quote(key.Value), own[key.Value])
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = value.Content
		case key.Tag == "!!merge":
			merged = []*yaml.Node{value}
		case seen[key.Value] == 0:
			read(key, value)
		}
		own[key.Value] = key.Line
	}
	if seen == nil && merged == nil {
		return
	}
	if seen == nil {
		seen = map[string]int{}
	}
	maps.Copy(seen, own)
	for _, other := range merged {
		d.visit(other, func(other *yaml.Node) {
			if other.Kind == yaml.MappingNode {
				d.pairs(other, seen, read)
			} else {
				d.mismatch(other, other, "a mapping")
			}
		})
	}
}

func (d *decoder) structure(key, node *yaml.Node, v reflect.Value) {
	origin := &Origin{}
	if located, ok := reflect.TypeAssert[interface{ origin() *Origin }](v.Addr()); ok {
		origin = located.origin()
	}
	origin.file, origin.line = d.name, key.Line
	members := layoutOf(v.Type())
	switch {
	case isNull(node):
	case members.short() != nil && (node.Kind == yaml.ScalarNode || node.Kind == yaml.SequenceNode && members.short().Type.Kind() == reflect.Slice):
		d.decode(key, node, v.FieldByIndex(members.short().Index))
	case node.Kind != yaml.MappingNode:
		d.mismatch(key, node, "a mapping with keys such as "+strings.Join(members.keys()[:2], " and "))
	default:
		d.pairs(node, nil, func(key, value *yaml.Node) {
			m := members.find(key.Value)
			if m == nil {
				d.unknownKey(key, members, node.Style == yaml.FlowStyle && isNull(value))
				return
			}
			if key.Line != origin.line {
				origin.keys = append(origin.keys, keyLine{m.key, key.Line})
			}
			d.decode(key, value, v.FieldByIndex(m.Index))
		})
	}
}

func (d *decoder) unknownKey(key *yaml.Node, members layout, afterComma bool) {
	hint := spell.Hint(key.Value, members.keys())
	if afterComma {
		hint = "Within { }, text that holds a comma needs quotes."
	}
	d.mistakef(key, "there is no key %s here. %s", fault.Quote(key.Value), hint)
}

func (d *decoder) entries(key, node *yaml.Node, v reflect.Value) {
	add := func(name string) reflect.Value {
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		entry := v.Index(v.Len() - 1)
		entry.Field(0).SetString(name)
		return entry.Field(1)
	}
	switch {
	case isNull(node):
	case node.Kind == yaml.MappingNode:
		v.Grow(len(node.Content) / 2)
		d.pairs(node, nil, func(key, value *yaml.Node) { d.decode(key, value, add(key.Value)) })
	case v.Type() == masksType:
		var names []string
		d.list(key, node, reflect.ValueOf(&names).Elem())
		for _, name := range names {
			add(name).SetString(string(model.MaskFull))
		}
	default:
		d.mismatch(key, node, "a mapping of names")
	}
}

// list takes a single item for a list of one.
func (d *decoder) list(key, node *yaml.Node, v reflect.Value) {
	if node.Kind != yaml.SequenceNode {
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		d.decode(key, node, v.Index(0))
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		d.decode(item, item, v.Index(i))
	}
}

func (d *decoder) scalar(key, node *yaml.Node, v reflect.Value) {
	text, wanted, ok := node.Value, "text", node.Kind == yaml.ScalarNode
	switch {
	case v.Type() == durationType:
		duration, err := time.ParseDuration(text)
		v.SetInt(int64(duration))
		wanted, ok = "a time with its unit, such as 30s", err == nil
	case v.Kind() == reflect.Int:
		n, err := strconv.Atoi(text)
		v.SetInt(int64(n))
		wanted, ok = "a whole number", err == nil
	case v.Kind() == reflect.Bool:
		text = strings.ToLower(text)
		v.SetBool(text == "true")
		wanted, ok = "true or false", text == "true" || text == "false"
	case v.Type() == numberType && !model.IsNumber(text):
		wanted, ok = "a number such as 1000 or 0.5", false
	default:
		v.SetString(text)
	}
	if !ok {
		d.mismatch(key, node, wanted)
	}
}

// plain reads a free-form value into the types of [model.Parse].
func (d *decoder) plain(node *yaml.Node) any {
	var value any = "" // stays only after a mistake
	d.visit(node, func(node *yaml.Node) {
		switch {
		case isNull(node):
			value = nil
		case node.Kind == yaml.SequenceNode:
			items := make([]any, len(node.Content))
			for i, item := range node.Content {
				items[i] = d.plain(item)
			}
			value = items
		case node.Kind == yaml.MappingNode:
			value = d.plainRecord(node)
		default:
			value = plainScalar(node)
		}
	})
	return value
}

func (d *decoder) plainRecord(node *yaml.Node) model.Record {
	out := model.Record{}
	d.pairs(node, nil, func(key, value *yaml.Node) {
		if isNull(value) && value.Value == "" {
			d.mistakef(key, "%s has no value; a placeholder needs quotes: %q", fault.Quote(key.Value), "{"+key.Value+"}")
		}
		out[key.Value] = d.plain(value)
	})
	return out
}

func plainScalar(node *yaml.Node) any {
	switch {
	case node.Style != 0:
		return node.Value
	case node.Value == "true" || node.Value == "false":
		return node.Value == "true"
	case model.IsNumber(node.Value):
		return json.Number(node.Value)
	}
	return node.Value
}
