package outline

// expressionEnd finds the comma or semicolon that ends an expression or a type, or the line break that stands for one.
func (r scriptReader) expressionEnd(from, to int) int {
	for i := from; i < to; {
		// A declaration within an expression means that the expression is still being written.
		if oneOf(r.text(i), ",", ";") || i > from && oneOf(r.text(i), "var", "const") && r.isWord(i+1) && !oneOf(r.text(i-1), ".", "as") {
			return i
		}
		next := r.nextPastAngles(i)
		endsOperand := next > i+1 || r.endsOperand(i)
		if endsOperand && r.at(next).first && !r.continues(next) {
			return min(next, to)
		}
		i = next
	}
	return to
}

func (r scriptReader) endsOperand(i int) bool {
	if r.isWord(i) {
		return r.is(i-1, ".") || !oneOf(r.text(i), "new", "typeof", "keyof", "await", "in", "instanceof", "as", "satisfies", "extends")
	}
	return r.at(i).class != mark || oneOf(r.text(i), "++", "--", "!")
}

// continues reports whether a line that starts with token i belongs to the line before.
func (r scriptReader) continues(i int) bool {
	switch text := r.text(i); r.at(i).class {
	case mark:
		return !oneOf(text, "@", "++", "--", "!", "~", "<", "*") || r.at(i).indent > r.at(i-1).indent
	case word:
		return oneOf(text, "instanceof", "extends") && !oneOf(r.text(i+1), ":", "?")
	default:
		return text == "{"
	}
}

// pastReturnType steps over ": Type" after parameters, up to a body or an arrow.
func (r scriptReader) pastReturnType(i, to int) int {
	if !r.is(i, ":") {
		return i
	}
	expectsType, afterParameters := true, false
	for i, limit := i+1, maxLookahead; i < to; i, limit = r.nextPastAngles(i), limit-1 {
		text := r.text(i)
		switch {
		case limit == 0, oneOf(text, ";", ",", "="), text == "=>" && !afterParameters,
			!expectsType && (text == "{" || r.at(i).first && !r.continues(i)):
			return i
		case text == "<":
		default:
			afterParameters = text == "(" && r.holdsParameters(i)
			expectsType = r.at(i).class == mark || oneOf(text, "is", "extends", "keyof", "typeof", "readonly")
		}
	}
	return to
}

// holdsParameters tells "(a: A) => B" from a type in brackets.
func (r scriptReader) holdsParameters(open int) bool {
	return oneOf(r.text(open+1), ")", "...") || oneOf(r.text(r.next(open+1)), ":", ",", "?", ")")
}

// valueHead tells whether a value is a Function or a Class, and where its body begins.
func (r scriptReader) valueHead(i, to int) (head int, kind Kind) {
	if r.is(i, "async") && !r.is(i+1, "=>") {
		i++
	}
	switch {
	case i >= to:
		return i, ""
	case r.is(i, "class"):
		return r.findPastAngles(i, min(to, r.reach(i)), "{"), Class
	case r.is(i, "function"):
		head = r.pastReturnType(r.next(r.findPastAngles(i, min(to, r.reach(i)), "(")), to)
		if isCalled := oneOf(r.text(r.next(head)), "(", "."); isCalled && r.next(head) < to {
			return i, ""
		}
		return head, Function
	case r.isWord(i):
		head = i + 1
	case r.is(r.pastAngles(i), "("):
		head = r.pastReturnType(r.next(r.pastAngles(i)), to)
	}
	if head > i && r.is(head, "=>") {
		return head + 1, Function
	}
	return i, ""
}

// reach is how far a head may go.
func (r scriptReader) reach(i int) int { return i + 4*maxLookahead }
