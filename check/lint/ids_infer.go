package lint

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// anyID is what a tool yields whose answer may hold any kind of ID. Once an
// agent can call such a tool, nothing can be said to be out of its reach.
const anyID = "*"

var (
	idEndings = spell.Set("id ids uuid uuids")
	// A caller makes up IDs of these kinds, or has them from outside the server.
	ownIDs = spell.Set("request correlation idempotency trace external client session conversation thread")
	// Fields of these names identify something, without saying what.
	bareIDs = spell.Set("id ids uuid uuids key identifier")
	// Some servers take one of these for an ID.
	naturalKeys = spell.Set("name slug code number path sha")
)

// inferIDs gives kinds of ID to the fields of foreign tools, by their names.
func inferIDs(tools []*tool) {
	kinds := map[string]string{} // by stem
	for _, t := range tools {
		for i, param := range t.params {
			noun := nounOfID(param.name)
			if noun == "" || ownIDs[noun] || creates(t, noun) {
				continue
			}
			if kinds[stem(noun)] == "" {
				kinds[stem(noun)] = noun
			}
			t.params[i].id = kinds[stem(noun)]
		}
	}
	for _, t := range tools {
		for i, f := range t.shown {
			kind, unsure := shownKind(t, f, kinds)
			t.shown[i].id, t.opaque = kind, t.opaque || unsure
		}
	}
}

// shownKind returns the kind of ID that an output field may hold, and whether it may as well hold any other.
func shownKind(t *tool, f field, kinds map[string]string) (kind string, unsure bool) {
	words, holder := spell.Words(f.name), f.owner
	if isWrapper(holder) {
		holder = t.name
	}
	switch {
	case len(words) == 1 && bareIDs[words[0]]:
		kind = kindIn(stems(holder), kinds)
		return kind, kind == ""
	case len(words) == 1 && naturalKeys[words[0]]:
		return kindIn(stems(holder), kinds), false
	}
	// Both invoice_id and a plain invoice may hold one.
	return kindIn(stems(f.name), kinds), slices.ContainsFunc(words, func(word string) bool { return roles[word] || word == "by" })
}

// nounOfID returns invoice for parent_invoice_id, and "" for a name that is no ID or does not say of what.
func nounOfID(name string) string {
	words := spell.Words(name)
	if len(words) < 2 || !idEndings[words[len(words)-1]] {
		return ""
	}
	noun := words[len(words)-2]
	if roles[noun] {
		return ""
	}
	return noun
}

// roles name the part that a thing plays, and not what it is: an assignee_id is a user's.
var roles = spell.Set("parent child source target from to destination assignee owner author reviewer creator recipient sender before after item object entity resource record")

// creates reports whether the tool makes the thing, so that its caller may choose the ID.
func creates(t *tool, noun string) bool {
	verb, _ := verbOf(t.name)
	return creatingVerbs[verb] && slices.Contains(stems(t.name), stem(noun))
}

// kindIn returns the kind that the last fitting word names.
func kindIn(words []string, kinds map[string]string) string {
	for _, word := range slices.Backward(words) {
		if kind := kinds[word]; kind != "" {
			return kind
		}
	}
	return ""
}

var wrappers = spell.Set("items data results result records rows nodes entries list")

func isWrapper(name string) bool { return wrappers[strings.ToLower(name)] }
