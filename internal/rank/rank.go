// Package rank finds the tools that a plain-language task asks for.
//
// A task is read as an intent (to read, create, change or remove) and some
// concepts, each of which a thesaurus lets appear under several words. A tool
// scores by BM25F for the concepts that it mentions. That score is then weighed
// by whether the tool does what is intended, whether it acts on the thing that
// the task names, and how much of its own name the task leaves unexplained.
package rank

import (
	"cmp"
	"slices"
	"strings"
)

// Tool is what a search reads of one tool.
type Tool struct {
	Name, Description, Toolset string
	Target                     string // such as a route or an SQL statement
	Params                     []Param
	Returns                    string   // the name of its answer's model
	Fields                     []string // of its answer
	Writes, List               bool
}

// Param is what a search reads of one parameter.
type Param struct {
	Name, Description string
	Enum              []string
}

// Search returns the positions of the tools that bear on the query, best first.
// A tool whose name is the query comes before all others.
func (x *Index) Search(query string) []int {
	scores := x.score(x.parse(query))
	named, isName := x.Named(query)
	var found []int
	for i, score := range scores {
		if score > 0 && (!isName || i != named) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	x.diversify(found, scores)
	if isName {
		return slices.Insert(found, 0, named)
	}
	return found
}

// diversify keeps the variants of one tool from filling the first page: each
// further hit on the same kind of thing counts for less.
func (x *Index) diversify(found []int, scores []float64) {
	leaders := found[:min(len(found), 40)]
	seen := map[string]float64{}
	for _, i := range leaders {
		head := strings.Join(x.tools[i].head, " ")
		scores[i] /= 1 + repeatPenalty*seen[head]
		seen[head]++
	}
	slices.SortStableFunc(leaders, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
}

// Named returns the position of the tool whose name is the query.
func (x *Index) Named(query string) (position int, ok bool) {
	position, ok = x.names[strings.ToLower(strings.Trim(query, " \t\r\n`\"'"))]
	return position, ok
}
