package spell

import "strings"

// Set returns the words of a text, which white space sets apart.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
