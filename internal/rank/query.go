package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// task is a query, understood.
type task struct {
	intent
	concepts []concept
}

// concept is one thing that a task mentions, with the terms that may stand for it.
type concept struct {
	// own is the term that the task itself used.
	own    string
	terms  []weighted
	weight float64
	// aside marks what only places the object: "issue" in "add a label to an issue".
	aside bool
}

type word struct {
	text, stem  string
	opensClause bool
	capitalized bool
}

func (w word) isPlural() bool {
	return strings.HasSuffix(w.text, "s") && !stopWords[w.text] && !slices.ContainsFunc([]string{"ss", "us", "is"}, func(end string) bool { return strings.HasSuffix(w.text, end) })
}

func (w word) isInflected() bool {
	return w.isPlural() || strings.HasSuffix(w.text, "ed")
}

func phraseOf(words []word) string {
	stems := make([]string, len(words))
	for i, w := range words {
		stems[i] = w.stem
	}
	return strings.Join(stems, " ")
}

func (x *Index) split(query string) []word {
	var words []word
	for clause := range strings.FieldsFuncSeq(query, func(r rune) bool { return strings.ContainsRune(",;:.!?—", r) }) {
		for i, text := range spell.Words(clause) {
			if strings.IndexFunc(text, unicode.IsLetter) < 0 && x.postings[text] == nil {
				continue
			}
			for _, term := range thesaurus().spellOut(stem(text)) {
				words = append(words, word{text, term, i == 0, i > 0 && strings.Contains(clause, " "+strings.ToUpper(text[:1])+text[1:])})
			}
		}
	}
	return words
}

func (x *Index) parse(query string) task {
	words := x.split(query)
	t := task{intent: x.readIntent(words)}
	aside, hasObject, previous := false, false, ""
	for i := 0; i < len(words); {
		w := words[i]
		if w.text == "me" && i > 0 && i <= t.verb+1 { // "show me" is not about me
			i++
			continue
		}
		c, length := x.conceptAt(words[i:])
		aside = !w.opensClause && (aside || hasObject && prepositions[w.text])
		isVerb := i == t.verb
		if isVerb && length == 1 {
			c.terms = append(c.terms, splitVerb(words[i:])...)
		}
		i += length
		if len(c.terms) == 0 {
			continue
		}
		if c.isPlain(isVerb && length > 1) {
			c.weight = plainWordWeight
		} else if !isVerb && !stopWords[w.text] {
			if !hasObject {
				t.narrow(words[:i])
			}
			hasObject = true
		}
		if c.aside = aside; aside {
			c.weight *= asideWeight
		}
		t.add(c)
		x.addPair(&t, previous, c.own)
		previous = c.own
	}
	return t
}

// isPlain reports whether the concept only says what to do, as "create" and "get rid of" do.
func (c concept) isPlain(isVerbPhrase bool) bool {
	return plainWords()[c.own] || isVerbPhrase && plainWords()[c.terms[0].term]
}

func (t *task) add(c concept) {
	if !slices.ContainsFunc(t.concepts, func(known concept) bool { return known.own == c.own }) {
		t.concepts = append(t.concepts, c)
	}
}

// addPair rewards tools that have two words side by side, in either order:
// "members of a team" are "team members".
func (x *Index) addPair(t *task, first, second string) {
	if x.postings[first] != nil && x.postings[second] != nil {
		weight := pairWeight * (x.rarity(first) + x.rarity(second))
		t.add(concept{own: pair(first, second), terms: []weighted{{pair(first, second), 1}, {pair(second, first), 1}}, weight: weight, aside: true})
	}
}

// splitVerb returns the synonyms of a verb whose particle follows its object: "sign him up".
func splitVerb(words []word) []weighted {
	for _, later := range words[1:] {
		if related := thesaurus().related[pair(words[0].stem, later.text)]; particles[later.text] && related != nil {
			return related
		}
	}
	return nil
}

// conceptAt reads the concept that the words begin with, and says how many it took.
func (x *Index) conceptAt(words []word) (concept, int) {
	for length := min(longestPhrase, len(words)); length > 1; length-- {
		phrase := phraseOf(words[:length])
		terms := slices.Clone(thesaurus().related[phrase])
		if joined := stem(words[0].text + words[1].text); length == 2 && !stopWords[words[0].text] && len(words[1].text) > 1 && x.postings[joined] != nil {
			terms = append(terms, weighted{joined, 1})
		}
		if terms == nil {
			continue
		}
		for _, w := range words[:length] {
			if !stopWords[w.text] && !plainWords()[w.stem] {
				terms = append(terms, weighted{w.stem, asPartOfPhrase})
			}
		}
		return concept{own: phrase, terms: append(terms, weighted{phrase, 1}), weight: phraseWeight}, length
	}
	w := words[0]
	c := concept{own: w.stem, terms: slices.Clone(thesaurus().related[w.stem]), weight: 1}
	if stopWords[w.text] {
		c.weight = hintWeight
		return c, 1
	}
	// An unknown proper name is most often a person's, and no misspelling.
	if w.capitalized && x.postings[w.stem] == nil && c.terms == nil {
		return concept{own: w.stem, terms: thesaurus().related[stem("someone")], weight: hintWeight}, 1
	}
	c.terms = append(c.terms, x.lookalikes(w)...)
	c.terms = append(c.terms, weighted{w.stem, 1})
	return c, 1
}
