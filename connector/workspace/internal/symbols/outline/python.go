package outline

type pythonReader struct{ *source }

// pythonScope is the innermost class or function.
type pythonScope struct {
	container string
	kind      Kind // "" in the module
	// owner is the class that an __init__ sets up.
	owner string
	// assigned holds the scope's variables, or its owner's: only the first assignment defines one.
	assigned map[string]bool
}

func readPython(s *source) {
	pythonReader{s}.block(0, len(s.tokens), pythonScope{assigned: map[string]bool{}})
}

func (r pythonReader) block(from, to int, in pythonScope) {
	for i := from; i < to; {
		keyword := i
		if r.is(i, "async") {
			keyword++
		}
		if oneOf(r.text(keyword), "def", "class") && r.isWord(keyword+1) {
			i = r.definition(i, keyword, to, in)
			continue
		}
		end := r.statementEnd(i, to)
		r.assignment(i, end, in)
		i = end
	}
}

func (r pythonReader) statementEnd(i, to int) int {
	for i = r.next(i); i < to && !r.at(i).first && !r.is(i-1, ";"); {
		i = r.next(i)
	}
	return i
}

func (r pythonReader) definition(from, keyword, to int, in pythonScope) (end int) {
	head := r.find(keyword, r.statementEnd(from, to), ":")
	for end = head; end < to && (!r.at(end).first || r.at(end).indent > r.at(from).indent); {
		end = r.next(end)
	}
	name := r.text(keyword + 1)
	body := pythonScope{container: within(in.container, name), kind: Function}
	switch {
	case r.is(keyword, "class"):
		body.kind, body.assigned = Class, map[string]bool{}
	case in.kind == Class && name == "__init__":
		body.kind, body.owner, body.assigned = Method, in.container, in.assigned
	case in.kind == Class:
		body.kind = Method
	}
	r.add(name, body.kind, in.container, span{from, head, end})
	r.nested(func() { r.block(head+1, end, body) })
	return end
}

// assignment takes the targets of "a = b = 1", "a, b = 1, 2" and "a: int".
func (r pythonReader) assignment(from, to int, in pythonScope) {
	if isPythonCompound(r.text(from)) { // its body may be on the same line
		from = r.find(from, to, ":") + 1
	}
	whole := span{from, to, to}
	switch {
	case in.assigned == nil, from >= to:
		return
	case r.is(from, "type") && r.isWord(from+1) && oneOf(r.text(from+2), "=", "["):
		r.add(r.text(from+1), Type, in.container, whole)
		return
	}
	for i := from; i < to; {
		end := r.find(i, to, "=", ":", "lambda")
		if end == to || r.is(end, "lambda") || r.is(end, ":") && (i > from || end+1 == to) {
			return
		}
		r.targets(i, end, whole, in)
		if i = end + 1; r.is(end, ":") {
			return
		}
	}
}

func isPythonCompound(keyword string) bool {
	return oneOf(keyword, "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "async")
}

func (r pythonReader) targets(from, to int, whole span, in pythonScope) {
	for i := from; i < to; {
		end := r.find(i, to, ",")
		if r.is(i, "*") {
			i++
		}
		switch {
		case r.at(i).class == opener && r.next(i) == end:
			r.nested(func() { r.targets(i+1, end-1, whole, in) })
		case in.owner != "" && end == i+3 && r.is(i, "self") && r.is(i+1, "."):
			r.variable(r.text(i+2), Field, in.owner, whole, in)
		case in.owner != "" || end != i+1 || !r.isWord(i):
		case in.kind == Class:
			r.variable(r.text(i), Field, in.container, whole, in)
		case isUpper(r.text(i)):
			r.variable(r.text(i), Constant, "", whole, in)
		default:
			r.variable(r.text(i), Variable, "", whole, in)
		}
		i = end + 1
	}
}

func (r pythonReader) variable(name string, kind Kind, container string, whole span, in pythonScope) {
	if !in.assigned[name] {
		in.assigned[name] = true
		r.add(name, kind, container, whole)
	}
}
