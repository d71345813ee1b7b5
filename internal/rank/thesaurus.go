package rank

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed thesaurus.txt
var thesaurusText string

// longestPhrase is the most words in an entry of the thesaurus or among the verbs.
const longestPhrase = 3

// lexicon is the thesaurus by stems.
type lexicon struct {
	spelt   map[string][]string
	related map[string][]weighted
}

var thesaurus = sync.OnceValue(func() *lexicon {
	l := &lexicon{spelt: map[string][]string{}, related: map[string][]weighted{}}
	for line := range strings.Lines(thesaurusText) {
		line, _, _ = strings.Cut(line, "#")
		if short, full, ok := strings.Cut(line, "="); ok {
			for _, entry := range l.entries(short) {
				l.spelt[entry] = stems(full)
			}
		} else if from, to, ok := strings.Cut(line, ">"); ok {
			l.relate(l.entries(from), l.entries(to), asSynonym)
		} else {
			synonyms := l.entries(line)
			l.relate(synonyms, synonyms, asSynonym)
		}
	}
	return l
})

func (l *lexicon) entries(list string) []string {
	var entries []string
	for phrase := range strings.SplitSeq(list, ",") {
		var terms []string
		for _, term := range stems(phrase) {
			terms = append(terms, l.spellOut(term)...)
		}
		if terms != nil {
			entries = append(entries, strings.Join(terms, " "))
		}
	}
	return entries
}

func (l *lexicon) relate(from, to []string, weight float64) {
	for _, entry := range from {
		for _, other := range to {
			if other != entry {
				l.related[entry] = append(l.related[entry], weighted{other, weight})
			}
		}
	}
}

// spellOut returns the stems that an abbreviation stands for, or else the stem itself.
func (l *lexicon) spellOut(term string) []string {
	if full := l.spelt[term]; full != nil {
		return full
	}
	return []string{term}
}
