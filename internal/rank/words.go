package rank

import (
	"iter"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// A term is a word's stem or, for two words in a row, both stems with a space between.

func pair(first, second string) string { return first + " " + second }

// stem leaves alone the words that the stemmer would merge with unrelated ones.
func stem(word string) string {
	if singular := strings.TrimSuffix(word, "s"); unstemmed[singular] {
		return singular
	}
	return english.Stem(word, true)
}

var unstemmed = spell.Set("setting author organization listing getting posting meeting booking identity position general customer importer")

// tokens yields the runs of letters and digits, without allocating.
func tokens(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// stemmer remembers its answers, since the tools of one connector repeat their words.
type stemmer map[string][]string

// terms returns the stems of a text in order, abbreviations spelt out, without stop words.
func (known stemmer) terms(text string) []string {
	var terms []string
	for token := range tokens(text) {
		stems, ok := known[token]
		if !ok {
			for _, word := range spell.Words(token) {
				if !stopWords[word] {
					stems = append(stems, thesaurus().spellOut(stem(word))...)
				}
			}
			known[token] = stems
		}
		terms = append(terms, stems...)
	}
	return terms
}

var (
	determiners  = spell.Set("a an the this that these those my our your their his her its it them some all every another someone somebody something")
	prepositions = spell.Set("in on of to for from with by at into onto under about as via through between within across inside whenever so because")
	stopWords    = spell.Set(`a an the this that these those our your their his her its it them they he she him we us you i my mine
		some any all every each another other someone somebody something anyone anybody anything everything one ones
		in on of to for from with by at into onto under about as via through between within across inside over up out off
		and or but if so than then because whenever while not no
		is are was were be been being am do does did done doing have has had having can could would should will shall may might must
		what which who whom whose when where why how there here please want wants need needs let lets just also still already
		really very too again now ever yet much many lot lots few specific specified given particular certain existing
		s t d ll ve re m don doesn didn isn hey hi thanks ok okay`)
)
