package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

var messageNames = []string{"message", "detail", "errordescription", "errormessage", "msg", "error", "title"}

// errorMessages returns the paths at which the description's errors hold their message.
func (d *description) errorMessages() []string {
	var paths []string
	seen := map[*node]bool{}
	consider := func(s *schema) {
		if !seen[s.identity] {
			seen[s.identity] = true
			if path := d.messagePath(s, 0); path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	for _, op := range d.operations {
		for code, response := range op.node.get("responses").entries() {
			if response = d.follow(response); code == "default" || strings.HasPrefix(code, "4") {
				if c := d.pickContent(response, responseMedia); c != nil {
					consider(c.schema)
				}
				consider(d.of(response.get("schema")))
			}
		}
	}
	for name, n := range cmp.Or(d.root.get("components", "schemas"), d.root.get("definitions")).entries() {
		if words := spell.Words(name); paths == nil && slices.Contains(words, "error") {
			consider(d.of(n))
		}
	}
	return paths[:min(len(paths), 4)]
}

func (d *description) messagePath(s *schema, depth int) string {
	for _, want := range messageNames {
		for _, p := range s.properties {
			if spell.Fold(p.name) == want && d.structured(d.of(p.node)).kind == stringKind {
				return p.name
			}
		}
	}
	for _, p := range s.properties {
		inner, step := d.structured(d.of(p.node)), p.name+"."
		if inner.kind == arrayKind {
			inner, step = d.of(inner.items), step+"0."
		}
		if depth == 0 && slices.Contains([]string{"error", "errors", "status", "detail"}, p.name) {
			if path := d.messagePath(inner, 1); path != "" {
				return step + path
			}
		}
	}
	return ""
}
