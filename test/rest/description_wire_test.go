package rest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// This file reads the text of a query or form back into values, as OpenAPI's styles say.

// wireFields hold, by name, either the texts that were sent or, for name[key], more wireFields.
type wireFields map[string]any

func nestFields(values url.Values) wireFields {
	root := wireFields{}
	for name, texts := range values {
		steps, level := strings.Split(strings.ReplaceAll(strings.TrimSuffix(name, "[]"), "]", ""), "["), root
		for _, step := range steps[:len(steps)-1] {
			inner, ok := level[step].(wireFields)
			if !ok {
				inner = wireFields{}
				level[step] = inner
			}
			level = inner
		}
		level[steps[len(steps)-1]] = texts
	}
	return root
}

// take removes what was sent under a name, which may itself hold brackets.
func (f wireFields) take(name string) any {
	head, rest, nested := strings.Cut(strings.TrimSuffix(name, "[]"), "[")
	sent := f[head]
	if inner, ok := sent.(wireFields); ok && nested {
		if sent = inner.take(strings.Replace(rest, "]", "", 1)); len(inner) > 0 {
			return sent
		}
	}
	delete(f, head)
	return sent
}

// explodedObject is an object in the style form, whose keys stand in the query as names of their own.
type explodedObject wireFields

// takeExploded gives such an object the names that no parameter has. It returns nil if there are none.
func (j *judge) takeExploded(query wireFields, p spot, params []spot) any {
	shapes := j.shapes(p.at("schema"))
	if !allowsType(shapes, "object") || separatorOf(p) != "" || p.text("style") == "deepObject" {
		return nil
	}
	object := explodedObject{}
	for name := range query {
		isDeclared := slices.ContainsFunc(params, func(other spot) bool { return strings.TrimSuffix(other.text("name"), "[]") == name })
		if !isDeclared && (j.below(shapes, "properties", name) != nil || j.below(shapes, "additionalProperties") != nil) {
			object[name] = query.take(name)
		}
	}
	if len(object) == 0 {
		return nil
	}
	return object
}

// readForm returns nil for a body that is no form.
func readForm(media, boundary string, body []byte) (wireFields, error) {
	switch media {
	case "application/x-www-form-urlencoded":
		values, err := url.ParseQuery(string(body))
		return nestFields(values), err
	case "multipart/form-data":
		values := url.Values{}
		for reader := multipart.NewReader(bytes.NewReader(body), boundary); ; {
			part, err := reader.NextPart()
			if errors.Is(err, io.EOF) {
				return nestFields(values), nil
			} else if err != nil {
				return nil, err
			}
			content, _ := io.ReadAll(part) // the next part reports a broken one
			values.Add(part.FormName(), string(content))
		}
	}
	return nil, nil
}

// readField takes the style from a parameter or from a form field's encoding.
func (j *judge) readField(sent any, schema, style spot) (any, error) {
	shapes := j.shapes(schema)
	if object, ok := sent.(explodedObject); ok {
		return j.typed(wireFields(object), shapes), nil
	}
	texts, flat := sent.([]string)
	isDeep := style.text("style") == "deepObject"
	switch {
	case !flat && !isDeep:
		return nil, errors.New("it has brackets, but not the style deepObject")
	case !flat || isDeep || !allowsType(shapes, "array") || len(texts) == 1 && allowsType(shapes, "string"):
		return j.typed(sent, shapes), nil
	}
	if separator := separatorOf(style); separator != "" && len(texts) > 1 {
		return nil, fmt.Errorf("it is repeated, where %q should separate its items", separator)
	} else if separator != "" {
		texts = strings.Split(texts[0], separator)
	}
	if list, err := jsonschema.UnmarshalJSON(strings.NewReader(texts[0])); err == nil && strings.HasPrefix(texts[0], "[") && style.text("in") == "" {
		return list, nil // a form's part that holds objects is JSON
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = j.typed([]string{text}, j.below(shapes, "items"))
	}
	return items, nil
}

// separatorOf returns "" where the items of a list each repeat its name.
func separatorOf(p spot) string {
	explode, stated := p.at("explode").value.(bool)
	switch in := p.text("in"); {
	case p.text("type") != "":
		return map[string]string{"": ",", "csv": ",", "ssv": " ", "tsv": "\t", "pipes": "|"}[p.text("collectionFormat")]
	case in == "path" || in == "header":
		return ","
	case explode || !stated && (p.text("style") == "" || p.text("style") == "form"):
		return ""
	}
	return map[string]string{"": ",", "form": ",", "spaceDelimited": " ", "pipeDelimited": "|"}[p.text("style")]
}

// typed makes of text what one of the shapes allows. What fits none stays as it is, for the validator to refuse.
func (j *judge) typed(sent any, shapes []spot) any {
	if texts, ok := sent.([]string); ok {
		if len(texts) > 1 {
			return sent
		}
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(texts[0]))
		var fits bool
		switch value.(type) {
		case json.Number:
			fits = allowsType(shapes, "integer") || allowsType(shapes, "number")
		case bool:
			fits = allowsType(shapes, "boolean")
		case map[string]any:
			fits = allowsType(shapes, "object")
		}
		if fits {
			return value
		}
		return texts[0]
	}
	fields := sent.(wireFields)
	var items []any
	for allowsType(shapes, "array") && fields[strconv.Itoa(len(items))] != nil {
		items = append(items, j.typed(fields[strconv.Itoa(len(items))], j.below(shapes, "items")))
	}
	if len(items) == len(fields) {
		return items
	}
	object := map[string]any{}
	for key, inner := range fields {
		object[key] = j.typed(inner, slices.Concat(j.below(shapes, "properties", key), j.below(shapes, "additionalProperties")))
	}
	return object
}

// shapes returns a schema and all that it refers to or combines.
func (j *judge) shapes(schema spot) []spot {
	if schema = j.follow(schema); schema.value == nil {
		return nil
	}
	all := []spot{schema}
	for _, part := range slices.Concat(schema.at("allOf").list(), schema.at("anyOf").list(), schema.at("oneOf").list()) {
		all = append(all, j.shapes(part)...)
	}
	return all
}

func (j *judge) below(shapes []spot, keys ...string) (inner []spot) {
	for _, shape := range shapes {
		inner = append(inner, j.shapes(shape.at(keys...))...)
	}
	return inner
}

func (j *judge) fieldSchema(body spot, name string) spot {
	return append(j.below(j.shapes(body), "properties", name), spot{})[0]
}

func allowsType(shapes []spot, name string) bool {
	return slices.ContainsFunc(shapes, func(shape spot) bool {
		names, _ := shape.at("type").value.([]any)
		return shape.text("type") == name || slices.Contains(names, any(name))
	})
}
