package lint

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

type set map[string]bool

var (
	readingVerbs = spell.Set(`get list read fetch retrieve find search query show describe view check count lookup preview browse inspect
		validate download export compare estimate`)
	destroyingVerbs = spell.Set(`delete remove destroy purge erase wipe`)
	creatingVerbs   = spell.Set(`create add insert put upsert register start set write save`)
	otherVerbs      = spell.Set(`update edit move rename send run execute call open close cancel void merge upload toggle trigger
		enable disable stop restore undo mark schedule approve submit`)
)

func isVerb(word string) bool {
	return readingVerbs[word] || destroyingVerbs[word] || creatingVerbs[word] || otherVerbs[word]
}

// verbOf returns the first verb in a name, and the words up to and with it. Both are empty if it has none.
func verbOf(name string) (verb, lead string) {
	words := spell.Words(name)
	if i := slices.IndexFunc(words, isVerb); i >= 0 {
		return words[i], strings.Join(words[:i+1], " ")
	}
	return "", ""
}

// stem makes the singular and the plural of a noun, or the forms of a verb in -s, read alike.
func stem(word string) string {
	if base, found := strings.CutSuffix(word, "ies"); found {
		return base + "y"
	}
	return strings.TrimRight(word, "es")
}

func stems(name string) []string {
	words := spell.Words(name)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}
