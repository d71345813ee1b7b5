package lock

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/client"
)

// Pin records what a server lists: its tools' whole definitions, its prompts,
// resources and instructions. It calls no tool. Where the server repeats one of
// the secrets, the record holds [redacted].
func Pin(ctx context.Context, c *client.Client, secrets ...string) (*Lock, error) {
	root := &node{}
	root.add(kindServer, "", c.Info().Name)
	root.set("instructions", c.Info().Instructions)

	tools, err := c.Tools(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing tools: %w", err)
	}
	addSorted(root, tools, pinTool)

	prompts, err := c.Prompts(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing prompts: %w", err)
	}
	addSorted(root, prompts, pinPrompt)

	for _, list := range []func(context.Context) ([]client.Resource, error){c.Resources, c.Templates} {
		resources, err := list(ctx)
		if err != nil && !lacksMethod(err) {
			return nil, fmt.Errorf("listing resources: %w", err)
		}
		addSorted(root, resources, pinResource)
	}
	root.redact(newRedactor(secrets))
	root.numberTwins()
	return &Lock{root}, nil
}

// lacksMethod allows for the many servers that offer only one of the two lists of resources.
func lacksMethod(err error) bool {
	const methodNotFound = -32601
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Code == methodNotFound
}

func pinTool(root *node, t client.Tool) {
	var definition map[string]any
	decoder := json.NewDecoder(bytes.NewReader(t.Raw))
	decoder.UseNumber()
	_ = decoder.Decode(&definition) // the client has read it as an object
	if definition["name"] == t.Name {
		delete(definition, "name")
	}
	pinMembers(root.add(kindTool, t.Name, ""), definition)
}

func pinMembers(n *node, object map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		pinValue(n.add(name, "", ""), object[name])
	}
}

// pinValue gives different JSON different facts, apart from the order of an object's members.
func pinValue(n *node, value any) {
	switch value := value.(type) {
	case map[string]any:
		pinMembers(n, value)
	case []any:
		if !slices.ContainsFunc(value, func(item any) bool { _, isObject := item.(map[string]any); return isObject }) {
			n.value = listText(value)
			return
		}
		for i, item := range value {
			pinValue(n.add("item", strconv.Itoa(i+1), ""), item)
		}
	case string:
		if n.value = value; value == "" || json.Valid([]byte(value)) {
			n.value = jsonText(value)
		}
	default:
		n.value = jsonText(value)
	}
}

func pinPrompt(root *node, p client.Prompt) {
	n := root.add("prompt", p.Name, "")
	n.set("description", p.Description)
	for _, a := range p.Arguments {
		argument := n.add("argument", a.Name, "")
		argument.flag("required", a.Required)
		argument.set("description", a.Description)
	}
}

func pinResource(root *node, r client.Resource) {
	n := root.add("resource", cmp.Or(r.URI, r.Template), "")
	if r.URI == "" {
		n.kind = "template"
	}
	n.set("name", r.Name)
	n.set("description", r.Description)
	n.set("media_type", r.MediaType)
}

func newRedactor(secrets []string) *strings.Replacer {
	const shortest = 6 // removing less would garble ordinary words
	var pairs []string
	// Longest first, so that no tail is left of a secret that begins with another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...)
}

func (n *node) redact(secrets *strings.Replacer) {
	n.name, n.value = secrets.Replace(n.name), secrets.Replace(n.value)
	for _, c := range n.children {
		if n.kind != "" { // below a section, a kind may be a key that the server wrote
			c.kind = secrets.Replace(c.kind)
		}
		c.redact(secrets)
	}
}
