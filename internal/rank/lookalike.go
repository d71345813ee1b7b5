package rank

import (
	"strings"
)

// shortestPart is the length below which a word turns up inside others by chance.
const shortestPart = 4

// lookalikes returns the indexed terms that a word may mean by its spelling.
func (x *Index) lookalikes(w word) []weighted {
	var found []weighted
	if base, ok := opposite(w.text); ok {
		found = append(found, weighted{stem(base), 0.8})
		found = append(found, thesaurus().related[stem(base)]...)
	}
	if base, ok := strings.CutPrefix(w.text, "re"); ok && len(base) >= 3 {
		found = append(found, weighted{pair("re", stem(base)), 1}, weighted{stem(base), 0.5})
	}
	if len(w.stem) < shortestPart || plainWords()[w.stem] {
		return found
	}
	unknown := x.postings[w.stem] == nil && thesaurus().related[w.stem] == nil && verbs()[w.stem] == 0
	for _, term := range x.vocabulary {
		switch {
		case term == w.stem || len(term) < shortestPart || term == "un"+w.stem:
		case unknown && (isTypo(w.stem, term) || isTypo(w.text, term)):
			found = append(found, weighted{term, asTypo})
		case isKin(w.stem, term), isPart(w.stem, term), unknown && isPart(term, w.stem):
			found = append(found, weighted{term, asPartOfWord})
		}
	}
	for i := 3; unknown && i <= len(w.text)-3; i++ {
		if both := pair(stem(w.text[:i]), stem(w.text[i:])); x.postings[both] != nil {
			found = append(found, weighted{both, 1})
		}
	}
	return found
}

// isKin reports whether two stems differ only in their endings, as describ and descript do.
func isKin(a, b string) bool {
	same := sharedPrefix(a, b)
	return same >= 6 && same >= min(len(a), len(b))-1
}

func sharedPrefix(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return same
}

// isPart reports whether a word begins or ends a longer one, as hook ends webhook.
func isPart(part, whole string) bool {
	return strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part) && len(whole)-len(part) >= 3
}

// isTypo reports whether two letters were swapped or, in a longer word, one was
// added, dropped or mistaken. People seldom get the first letter wrong.
func isTypo(typed, meant string) bool {
	same := sharedPrefix(typed, meant)
	a, b := typed[same:], meant[same:]
	switch {
	case same == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]:
		return true
	case max(len(typed), len(meant)) < 5:
		return false
	}
	return a != "" && a[1:] == b || b != "" && a == b[1:] || len(typed) > 5 && a != "" && b != "" && a[1:] == b[1:]
}
