package rest_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// judge holds requests against a description as it was published, and shares no
// code with the importer or the bridge. Every value is checked by
// santhosh-tekuri/jsonschema, with formats asserted.
type judge struct {
	root       spot
	compiler   *jsonschema.Compiler
	operations []*judgedOperation
}

type judgedOperation struct {
	spot
	method, path string
	params       []spot
	route        *regexp.Regexp
	slots        []string
	fixedQuery   url.Values
	// literals counts the path's fixed characters. Of the routes that match, a server takes that with the most.
	literals int
}

func (op *judgedOperation) String() string { return op.method + " " + op.path }

// spot is a place in the description.
type spot struct {
	pointer string
	value   any
}

func (s spot) at(keys ...string) spot {
	for _, key := range keys {
		object, _ := s.value.(map[string]any)
		s = spot{s.pointer + "/" + url.PathEscape(strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")), object[key]}
	}
	return s
}

func (s spot) text(key string) string {
	text, _ := s.at(key).value.(string)
	return text
}

func (s spot) keys() []string {
	object, _ := s.value.(map[string]any)
	return slices.Sorted(maps.Keys(object))
}

func (s spot) list() (spots []spot) {
	items, _ := s.value.([]any)
	for i, item := range items {
		spots = append(spots, spot{s.pointer + "/" + strconv.Itoa(i), item})
	}
	return spots
}

func (j *judge) follow(s spot) spot {
	if ref := s.text("$ref"); ref != "" {
		return j.follow(j.root.at(strings.Split(ref, "/")[1:]...))
	}
	return s
}

func readDescription(t *testing.T, name string) (document any) {
	t.Helper()
	packed, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var source io.Reader
	if source, err = gzip.NewReader(bytes.NewReader(packed)); err == nil && strings.Contains(name, ".yaml") {
		err = yaml.NewDecoder(source).Decode(&document)
	} else if err == nil {
		document, err = jsonschema.UnmarshalJSON(source)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

const descriptionURL = "urn:description"

var descriptionSlot = regexp.MustCompile(`\{([^{}]+)\}`)

func newJudge(t *testing.T, document any) *judge {
	t.Helper()
	j := &judge{root: spot{value: document}, compiler: jsonschema.NewCompiler()}
	j.compiler.AssertFormat()
	// Before 3.1, schemas are of the fourth draft. Their `nullable` does not matter, as no call here sends null.
	if j.compiler.DefaultDraft(jsonschema.Draft4); strings.HasPrefix(j.root.text("openapi"), "3.1") {
		j.compiler.DefaultDraft(jsonschema.Draft2020)
		modernize(j.root.at("components"), "")
	}
	for _, path := range j.root.at("paths").keys() {
		item := j.root.at("paths", path)
		for _, method := range item.keys() {
			if item.at(method, "responses").value != nil {
				j.operations = append(j.operations, j.readOperation(item, method, path))
			}
		}
	}
	if err := j.compiler.AddResource(descriptionURL, document); err != nil {
		t.Fatal(err)
	}
	return j
}

// modernize respells two forms of older drafts, which OpenAI's description has
// and for which the validator rightly refuses to compile a schema of 2020-12.
func modernize(s spot, anchor string) {
	object, _ := s.value.(map[string]any)
	if object["$recursiveAnchor"] == true {
		anchor = "#" + s.pointer
		delete(object, "$recursiveAnchor")
	}
	if object["$recursiveRef"] != nil {
		object["$ref"] = anchor
		delete(object, "$recursiveRef")
	}
	if object["exclusiveMinimum"] == true {
		object["exclusiveMinimum"] = object["minimum"]
	}
	for key := range object {
		modernize(s.at(key), anchor)
	}
	for _, item := range s.list() {
		modernize(item, anchor)
	}
}

func (j *judge) readOperation(item spot, method, path string) *judgedOperation {
	op := &judgedOperation{spot: item.at(method), method: strings.ToUpper(method), path: path}
	template, query, _ := strings.Cut(path, "?")
	op.fixedQuery, _ = url.ParseQuery(query)
	fixed := descriptionSlot.Split(template, -1)
	op.literals = len(strings.Join(fixed, "")) + len(query)
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	op.route = regexp.MustCompile("^" + strings.Join(fixed, "([^/]+)") + "$")
	for _, slot := range descriptionSlot.FindAllStringSubmatch(template, -1) {
		op.slots = append(op.slots, slot[1])
	}
	for _, p := range slices.Concat(op.at("parameters").list(), item.at("parameters").list()) {
		p = j.follow(p)
		if !slices.ContainsFunc(op.params, func(own spot) bool { return own.text("name") == p.text("name") && own.text("in") == p.text("in") }) {
			op.params = append(op.params, withSchema(p))
		}
	}
	return op
}

// withSchema moves the keywords that Swagger 2.0 has on a parameter to where the validator can compile them.
func withSchema(p spot) spot {
	if object := p.value.(map[string]any); object["type"] != nil {
		schema := maps.Clone(object)
		if delete(schema, "required"); schema["type"] == "file" {
			schema["type"] = "string"
		}
		object["schema"] = schema
	}
	return p
}

// sentRequest is what a mock received, with the path below the API's base.
type sentRequest struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

// routes returns the operations that a request reaches. There are several only where a description repeats a route.
func (j *judge) routes(r *sentRequest) (best []*judgedOperation) {
	for _, op := range j.operations {
		if op.method != r.method || !strings.HasPrefix(r.path, op.path[:strings.IndexAny(op.path+"{", "{?")]) || !op.route.MatchString(r.path) ||
			slices.ContainsFunc(slices.Collect(maps.Keys(op.fixedQuery)), func(name string) bool { return r.query.Get(name) != op.fixedQuery.Get(name) }) {
			continue
		}
		if best == nil || op.literals > best[0].literals {
			best = []*judgedOperation{op}
		} else if op.literals == best[0].literals {
			best = append(best, op)
		}
	}
	return best
}

func (j *judge) check(op *judgedOperation, r *sentRequest) error {
	media, mediaParams, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	form, err := readForm(media, mediaParams["boundary"], r.body)
	if err != nil {
		return err
	}
	given := map[string]wireFields{"query": nestFields(r.query), "formData": form, "path": {}, "header": {}}
	for i, value := range op.route.FindStringSubmatch(r.path)[1:] {
		value, _ = url.PathUnescape(value)
		given["path"][op.slots[i]] = []string{value}
	}
	takesBody := op.at("requestBody").value != nil
	var faults []error
	for _, p := range op.params {
		name, in := p.text("name"), p.text("in")
		if in == "header" && slices.Contains([]string{"Accept", "Content-Type", "Authorization"}, name) {
			continue // as OpenAPI prescribes
		}
		if values := r.header.Values(name); values != nil {
			given["header"][name] = values
		}
		takesBody = takesBody || in == "body" || in == "formData"
		sent := given[in].take(name)
		if in == "query" && sent == nil {
			sent = j.takeExploded(given[in], p, op.params)
		}
		switch {
		case in == "body" && len(r.body) > 0:
			faults = append(faults, j.checkBody(p.at("schema"), spot{}, media, form, r.body))
		case sent != nil:
			faults = append(faults, j.checkField(name, p.at("schema"), p, sent))
		case p.at("required").value == true:
			faults = append(faults, fmt.Errorf("%s is missing from the %s", name, in))
		}
	}
	for name := range given["query"] {
		if !op.fixedQuery.Has(name) {
			faults = append(faults, fmt.Errorf("the query has the undeclared %s", name))
		}
	}
	switch body := j.follow(op.at("requestBody")); {
	case media != "" && !takesBody:
		faults = append(faults, errors.New("there is a body, and none is declared"))
	case media == "" && body.at("required").value == true:
		faults = append(faults, errors.New("the body is missing"))
	case media != "" && body.value != nil:
		content := body.at("content", media)
		faults = append(faults, j.checkBody(content.at("schema"), content.at("encoding"), media, form, r.body))
	}
	return errors.Join(faults...)
}

func (j *judge) checkField(name string, schema, style spot, sent any) error {
	value, err := j.readField(sent, schema, style)
	if err = cmp.Or(err, j.validate(schema, value)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (j *judge) checkBody(schema, encoding spot, media string, form wireFields, body []byte) error {
	var value any = string(body)
	var err error
	switch {
	case schema.value == nil:
		return fmt.Errorf("no body of %s is declared", media)
	case strings.HasSuffix(media, "json"):
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(body))
	case form != nil:
		fields := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(form)) {
			if fields[name], err = j.readField(form[name], j.fieldSchema(schema, name), encoding.at(name)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		value = fields
	}
	return cmp.Or(err, j.validate(schema, value))
}

func (j *judge) validate(schema spot, value any) error {
	compiled, err := j.compiler.Compile(descriptionURL + "#" + schema.pointer)
	if err != nil {
		return fmt.Errorf("the description's own schema is invalid: %w", err)
	}
	if err := compiled.Validate(value); err != nil {
		text, _ := json.Marshal(value)
		_, reason, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%.300s\nin %.300s", reason, text)
	}
	return nil
}
