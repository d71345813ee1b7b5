package sensitive

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// set holds terms. A term is up to three words joined, so apiKey, api_key and apikey read alike.
type set map[string]bool

// phrase is the words of a name, without the digits that number them: password2 is a password.
type phrase []string

func phraseOf(name string) (words phrase) {
	for _, word := range spell.Words(name) {
		switch bare := strings.TrimRight(word, "0123456789"); {
		case bare == "line" && word != bare, bare == "" && words.last() == "line":
			words = append(words, "addressline") // where a line alone is one of text
		case bare != "":
			words = append(words, bare)
		}
	}
	return words
}

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// head is all but the last word.
func (p phrase) head() phrase { return p[:max(len(p)-1, 0)] }

func (p phrase) endsIn(terms set) bool {
	for n := 1; n <= min(len(p), 3); n++ {
		if terms[strings.Join(p[len(p)-n:], "")] {
			return true
		}
	}
	return false
}

func (p phrase) is(terms set) bool { return terms[strings.Join(p, "")] }

func (p phrase) holds(terms set) bool {
	return len(p) > 0 && (p.endsIn(terms) || p.head().holds(terms))
}

func (p phrase) has(word string) bool { return slices.Contains(p, word) }
