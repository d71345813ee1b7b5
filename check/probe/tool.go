package probe

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// The tools that Lotse adds to a connector.
const (
	readMore     = "read_more"
	searchTools  = "search_tools"
	callQuery    = "call_query"
	callMutation = "call_mutation"
)

// tool is what the walk knows of a tool, and how it has fared.
type tool struct {
	name              string
	params            []*param // by name
	strict            bool     // the schema forbids other arguments
	writes, openWorld bool
	// via is the dispatcher through which an unlisted tool is called.
	via string
	// plumbing is called only as an answer says.
	plumbing bool
	// speaksLotse is set for the tools of any server that has read_more.
	speaksLotse bool
	// declared is nil for a foreign tool.
	declared *declaration
	skipped  string

	calls int
	// starts are the calls that the walk made up or was offered, without pages and mistakes.
	starts []*exchange
}

type param struct {
	name     string
	required bool
	// kind is the declared kind of ID.
	kind string
	// typ is that of the items if the parameter takes a list, and empty if any will do.
	typ      string
	list     bool
	format   string
	enum     []any
	fallback any // the default
	example  any
	maximum  json.Number
}

func newTool(name string, inputSchema []byte) *tool {
	t := &tool{name: name}
	parsed, _ := model.Parse(inputSchema) // a malformed schema names no parameter
	root := object(parsed)
	t.strict = root["additionalProperties"] == false
	properties := object(root["properties"])
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		node := resolve(root, properties[name])
		p := &param{name: name, required: slices.Contains(array(root["required"]), any(name)), fallback: node["default"]}
		if examples := array(node["examples"]); len(examples) > 0 {
			p.example = examples[0]
		}
		if p.list = typeOf(node) == "array"; p.list {
			node = resolve(root, node["items"])
		}
		p.typ, p.format, p.enum = typeOf(node), text(node["format"]), array(node["enum"])
		if only, ok := node["const"]; ok {
			p.enum = []any{only}
		}
		p.maximum, _ = node["maximum"].(json.Number)
		t.params = append(t.params, p)
	}
	return t
}

// resolve follows local references, and takes the first alternative that is not null.
func resolve(root model.Record, schema any) model.Record {
	node := model.Record{}
	for range 8 { // a reference may lead back to itself
		var inner any
		for key, value := range object(schema) {
			if _, set := node[key]; !set {
				node[key] = value
			}
		}
		if pointer, ok := strings.CutPrefix(text(object(schema)["$ref"]), "#/"); ok {
			inner = root
			for step := range strings.SplitSeq(pointer, "/") {
				inner = object(inner)[step]
			}
		}
		for _, combinator := range []string{"anyOf", "oneOf", "allOf"} {
			for _, alternative := range array(object(schema)[combinator]) {
				if inner == nil && object(alternative)["type"] != "null" {
					inner = alternative
				}
			}
		}
		schema = inner
	}
	return node
}

func typeOf(node model.Record) string {
	for _, name := range array(node["type"]) {
		if name != "null" {
			return text(name)
		}
	}
	return text(node["type"])
}

func (t *tool) param(name string) *param {
	for _, p := range t.params {
		if p.name == name {
			return p
		}
	}
	return nil
}

// paramLike returns the parameter with the first of the folded names that the tool has.
func (t *tool) paramLike(names ...string) *param {
	for _, name := range names {
		for _, p := range t.params {
			if fold(p.name) == name {
				return p
			}
		}
	}
	return nil
}

// valueKeys are the keys of [Options.Values] that supply p, the most specific first.
func (t *tool) valueKeys(p *param) []string {
	return []string{t.name + "." + p.name, cmp.Or(p.kind, p.name), p.name}
}

func (t *tool) firstAnswer() *exchange {
	for _, x := range t.starts {
		if !x.failed {
			return x
		}
	}
	return nil
}

// fit gives a scalar the parameter's type, if that loses nothing.
func (p *param) fit(value any) (_ any, ok bool) {
	switch spelt := scalar(value); p.typ {
	case "string":
		value = spelt
	case "integer", "number":
		if !model.IsNumber(spelt) {
			return nil, false
		}
		value = json.Number(spelt)
	case "boolean", "object", "array":
		return nil, false
	}
	return p.wrap(value), true
}

func (p *param) wrap(value any) any {
	if _, isList := value.([]any); p.list && !isList {
		return []any{value}
	}
	return value
}

// read types a value that the user supplied.
func (p *param) read(supplied string) any {
	parsed, err := model.Parse([]byte(supplied))
	if _, isList := parsed.([]any); err != nil || p.typ == "string" && (!p.list || !isList) {
		parsed = supplied
	}
	return p.wrap(parsed)
}
