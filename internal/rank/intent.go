package rank

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// intent is what a task wants done.
type intent struct {
	wants action
	// sureness is from 0 to 1.
	sureness float64
	// verb is the position of the word that says so, or -1.
	verb int
}

var (
	questionWords    = spell.Set("what which who whom whose when where why how is are was were does did has have any")
	verbPrepositions = spell.Set("to with on")
	leadIns          = spell.Set("please want wants need needs so and by")
	// A request may open with any number of these before it comes to the point.
	courtesies = spell.Set(`please can could would will you i we d ll like want wanna need to let lets s me us help hey hi ok okay just try trying
		go ahead and now also then should must quickly am m tool for a way`)
)

// readIntent looks at how a task opens: with a question, a known verb, or an
// unknown one that its object gives away ("refund that payment").
func (x *Index) readIntent(words []word) intent {
	start := 0
	if len(words) > 2 && words[0].text == "how" && (words[1].text == "to" || words[2].text == "i" || words[2].text == "we") {
		start = 2
	}
	for start < len(words)-1 && (courtesies[words[start].text] || isAdverb(words[start].text)) {
		start++
	}
	if start >= len(words) {
		return intent{verb: -1}
	}
	first := words[start]
	if questionWords[first.text] || first.text == "do" {
		return intent{reads, 1, -1}
	}
	if meaning := verbAt(words, start); meaning != 0 && !first.isInflected() {
		return intent{meaning, 1, start}
	}
	if _, undoes := opposite(first.text); undoes && !first.isInflected() && first.text != "unread" {
		return intent{deletes | performs, 0.8, start}
	}
	if takesObject(words[start:]) {
		return intent{writes, 0.7, start}
	}
	if later, ok := x.laterIntent(words, start); ok {
		return later
	}
	if x.writeVerbs[first.stem] && !first.isInflected() && start+1 < len(words) {
		return intent{writes, 0.5, start}
	}
	if slices.ContainsFunc(words, word.isPlural) || determiners[first.text] {
		return intent{reads, 0.5, -1}
	}
	return intent{reads, 0.2, -1}
}

// laterIntent is for a task that tells its story first: "the build broke, so restart it".
func (x *Index) laterIntent(words []word, start int) (intent, bool) {
	for i := start + 1; i < len(words); i++ {
		if words[i].opensClause || leadIns[words[i-1].text] {
			later := x.readIntent(words[i:]) // which looks further itself
			if later.verb >= 0 {
				later.verb += i
			}
			return later, later.sureness > 0.5
		}
	}
	return intent{}, false
}

// takesObject reports whether the first word is used as a verb: "ban that", "comment on the".
func takesObject(words []word) bool {
	switch {
	case len(words) < 2 || stopWords[words[0].text]:
		return false
	case determiners[words[1].text]:
		return true
	}
	return len(words) > 2 && !words[0].isInflected() && verbPrepositions[words[1].text] && determiners[words[2].text]
}

// narrow tells "show the invoices" from "show that invoice", given the words up to the object.
func (in *intent) narrow(words []word) {
	last := len(words) - 1
	switch {
	case in.wants != reads:
	case words[last].isPlural():
		in.wants = lists
	case in.verb >= 0 && last > 0 && (words[last-1].text == "this" || words[last-1].text == "that"):
		in.wants = gets
	}
}

func isAdverb(text string) bool {
	return strings.HasSuffix(text, "ally") || strings.HasSuffix(text, "tly") || strings.HasSuffix(text, "ily")
}

// verbAt returns the meaning of the longest verb phrase that begins at a word.
// Its particle may follow the object, as in "take the label off".
func verbAt(words []word, start int) action {
	for length := min(longestPhrase, len(words)-start); length > 1; length-- {
		if meaning := verbs()[phraseOf(words[start:start+length])]; meaning != 0 {
			return meaning
		}
	}
	for _, later := range words[start+1:] {
		if meaning := verbs()[pair(words[start].stem, later.text)]; meaning != 0 && particles[later.text] {
			return meaning
		}
	}
	return verbs()[words[start].stem]
}

var particles = spell.Set("up off out down away on over back")

// opposite returns follow for unfollow.
func opposite(text string) (string, bool) {
	base, ok := strings.CutPrefix(text, "un")
	return base, ok && len(base) >= 3 && !strings.HasPrefix(base, "i") && !strings.HasPrefix(base, "der") && base != "til"
}

// fit is 1 for a tool that does what is wanted, and less the further it is from that.
func (in intent) fit(does action) float64 {
	var fit float64
	switch {
	case in.wants&does != 0:
		fit = 1
	case in.wants&reads != 0 && does&reads != 0:
		fit = 0.78
	case in.wants&reads != 0 || does&reads != 0:
		fit = 0.5
	case does == deletes || in.wants == deletes && does&performs == 0:
		fit = 0.45
	case does&performs != 0:
		fit = 0.8
	default:
		fit = 0.65
	}
	return 1 - in.sureness*(1-fit)
}
