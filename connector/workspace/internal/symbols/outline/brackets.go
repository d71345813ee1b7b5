package outline

// pair sets each token's next. If the brackets do not add up, as in a file that
// is being edited, indentation decides, so that the damage stays in one definition.
func pair(src string, tokens []token) {
	if !pairBrackets(src, tokens, false) {
		pairBrackets(src, tokens, true)
	}
}

type openBracket struct {
	index  int
	indent uint16 // of the line on which its construct began
}

func pairBrackets(src string, tokens []token, byIndent bool) (balanced bool) {
	var open []openBracket
	closeLast := func(next int) {
		tokens[open[len(open)-1].index].next = int32(next)
		open = open[:len(open)-1]
	}
	balanced = true
	var indent uint16
	for i := range tokens {
		t := &tokens[i]
		t.next = int32(i + 1)
		if t.first {
			indent = t.indent
			for byIndent && len(open) > 0 && leaves(src, tokens, i, open[len(open)-1]) {
				closeLast(i)
			}
		}
		switch {
		case t.class == opener:
			open = append(open, openBracket{i, indent})
		case t.class != closer:
		case len(open) > 0 && closes(src[t.start], src[tokens[open[len(open)-1].index].start]):
			indent = min(indent, open[len(open)-1].indent)
			closeLast(i + 1)
		default:
			balanced = false
		}
	}
	for len(open) > 0 {
		balanced = false
		closeLast(len(tokens))
	}
	return balanced
}

// leaves reports whether the line that starts with token i is indented too little to be inside a bracket.
func leaves(src string, tokens []token, i int, bracket openBracket) bool {
	t := tokens[i]
	if isLabel := i+1 < len(tokens) && src[tokens[i+1].start] == ':' && t.class == word; isLabel {
		return false
	}
	return t.indent < bracket.indent || t.indent == bracket.indent && !closes(src[t.start], src[tokens[bracket.index].start])
}

func closes(closing, opening byte) bool {
	return opening == '(' && closing == ')' || opening == '[' && closing == ']' || opening == '{' && closing == '}'
}
