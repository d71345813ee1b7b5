package rank

import (
	"math"
	"slices"
	"strings"
)

// Index is a searchable set of tools. It is safe for concurrent use.
type Index struct {
	tools    []profile
	names    map[string]int
	postings map[string][]posting
	// vocabulary holds the single words among the terms, sorted.
	vocabulary []string
	// writeVerbs are the words with which the descriptions of writes begin.
	writeVerbs map[string]bool
}

// posting says how much a tool is about a term.
type posting struct {
	tool   int32
	weight float32
}

// New indexes the tools.
func New(tools []Tool) *Index {
	x := &Index{names: make(map[string]int, len(tools)), postings: map[string][]posting{}, writeVerbs: map[string]bool{}}
	b := builder{stemmer: stemmer{}, weights: map[string]float64{}, seen: map[string]bool{}}
	for i, t := range tools {
		x.names[t.Name] = i
		r := parseRoute(t.Target)
		x.tools = append(x.tools, b.profile(t, r))
		if summary, _ := splitDescription(t.Description); t.Writes {
			if terms := b.terms(summary); len(terms) > 0 {
				x.writeVerbs[terms[0]] = true
			}
		}
		b.read(t, r)
		for term, weight := range b.weights {
			x.postings[term] = append(x.postings[term], posting{int32(i), float32(weight)})
		}
	}
	for term := range x.postings {
		if !strings.Contains(term, " ") {
			x.vocabulary = append(x.vocabulary, term)
		}
	}
	slices.Sort(x.vocabulary)
	x.weighProfiles()
	return x
}

// rarity is the inverse document frequency, from near 0 to 1 whatever the number
// of tools. A passing mention counts as part of an occurrence, so that a word in
// the small print of many tools still tells apart the few that are about it.
func (x *Index) rarity(term string) float64 {
	occurrences := 0.0
	for _, p := range x.postings[term] {
		occurrences += min(float64(p.weight), 1)
	}
	tools := float64(len(x.tools))
	return math.Log(1+tools/(max(occurrences, 1)+raritySmoothing)) / math.Log(1+tools)
}

// builder weighs the terms of one tool at a time.
type builder struct {
	stemmer
	weights map[string]float64
	seen    map[string]bool
}

func (b *builder) read(t Tool, r route) {
	clear(b.weights)
	summary, details := splitDescription(t.Description)
	b.addTitle(t.Name, inName)
	b.addTitle(summary, inSummary)
	if r.method != "" {
		b.addTitle(strings.Join(r.fixed, " "), inRoute)
	} else {
		b.add(b.terms(t.Target), 0.5, 12)
	}
	b.add(b.terms(t.Toolset), inToolset, 4)
	b.add(b.terms(t.Returns), inModelName, 3)
	b.add(b.terms(details), inDetails, 20)
	b.add(b.terms(strings.Join(t.Fields, " ")), inAnswerField, 20)

	var names, values, notes []string
	for _, p := range t.Params {
		names = append(names, b.terms(p.Name)...)
		notes = append(notes, b.terms(firstSentence(p.Description))...)
		for _, value := range p.Enum[:min(len(p.Enum), mostEnumValues)] {
			values = append(values, b.terms(value)...)
		}
	}
	b.add(names, inParamName, 30)
	b.add(values, inEnum, 20)
	b.add(notes, inParamDescription, 40)
}

// mostEnumValues keeps lists of countries or event types from swamping a tool's words.
const mostEnumValues = 12

// addTitle adds a text that says what the tool is, and its pairs of words.
func (b *builder) addTitle(text string, weight float64) {
	terms := b.terms(text)
	weight = b.add(terms, weight, usualTitleLength)
	for i := 1; i < len(terms); i++ {
		b.weights[pair(terms[i-1], terms[i])] += weight
	}
}

// add counts each term of a field once, and for less if the field is longer than usual.
func (b *builder) add(terms []string, weight, usualLength float64) float64 {
	clear(b.seen)
	for _, term := range terms {
		b.seen[term] = true
	}
	weight /= max(1, 0.5+0.5*float64(len(b.seen))/usualLength)
	for term := range b.seen {
		b.weights[term] += weight
	}
	return weight
}

const deprecatedMark = "Deprecated."

// splitDescription parts the first sentence, which says what a tool does, from the rest.
func splitDescription(description string) (summary, details string) {
	description = strings.TrimSpace(strings.TrimPrefix(description, deprecatedMark))
	summary = firstSentence(description)
	summary, _, _ = strings.Cut(summary, " (")
	return summary, description[len(summary):]
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, ". ")
	text, _, _ = strings.Cut(text, "\n")
	return text
}
