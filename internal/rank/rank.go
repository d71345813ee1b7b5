// Package rank finds the tools that a plain-language task asks for.
package rank

import (
	"slices"
	"strings"
	"unicode"
)

// Tool is what a search reads of one tool.
type Tool struct {
	Name, Description, Toolset string
	Target                     string // such as a route
	Params                     string // their names
	Writes, List               bool
}

// Index is a searchable set of tools. It is safe for concurrent use.
type Index struct {
	texts []string
}

// New indexes the tools.
func New(tools []Tool) *Index {
	index := &Index{}
	for _, t := range tools {
		index.texts = append(index.texts, strings.ToLower(strings.Join([]string{t.Name, t.Description, t.Toolset, t.Target, t.Params}, " ")))
	}
	return index
}

// Search returns the positions of the tools that hold a word of the query, those with the most first.
func (x *Index) Search(query string) []int {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	scores := make([]int, len(x.texts))
	var found []int
	for i, text := range x.texts {
		for _, word := range words {
			if strings.Contains(text, word) {
				scores[i]++
			}
		}
		if scores[i] > 0 {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return scores[b] - scores[a] })
	return found
}
