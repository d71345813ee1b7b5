package outline

// javaReader reads types and their members. It does not look into code.
type javaReader struct{ *source }

func readJava(s *source) { javaReader{s}.members(0, len(s.tokens), "") }

func (r javaReader) members(from, to int, container string) {
	for i := from; i < to; {
		i = r.member(r.pastAnnotations(i), to, container)
	}
}

func (r javaReader) pastAnnotations(i int) int {
	for r.is(i, "@") && !r.is(i+1, "interface") {
		for i += 2; r.is(i, "."); {
			i += 2
		}
		if r.is(i, "(") {
			i = r.next(i)
		}
	}
	return i
}

func (r javaReader) member(from, to int, container string) (end int) {
	if oneOf(r.text(from), "package", "import") {
		return r.find(from, to, ";") + 1
	}
	for i := from; i < to; i = r.pastAnnotations(r.nextPastAngles(i)) {
		switch text := r.text(i); {
		case oneOf(text, "class", "interface", "enum") && r.isWord(i+1),
			text == "record" && r.isWord(i+1) && oneOf(r.text(i+2), "(", "<"):
			return r.typeDeclaration(from, i, to, container)
		case text == "(":
			head := r.find(i, to, "{", ";")
			if r.isWord(i - 1) {
				r.add(r.text(i-1), Method, container, span{from, head, r.next(head)})
			}
			return r.next(head)
		case text == "{":
			if r.isWord(i-1) && !r.is(i-1, "static") && container != "" { // a record's compact constructor
				r.add(r.text(i-1), Method, container, span{from, i, r.next(i)})
			}
			return r.next(i)
		case oneOf(text, "=", ",", ";"):
			return r.fields(from, i, to, container)
		}
	}
	return to
}

func (r javaReader) typeDeclaration(from, keyword, to int, container string) (end int) {
	kind := Class
	if text := r.text(keyword); text == "interface" || text == "enum" {
		kind = Kind(text)
	}
	name, body := r.text(keyword+1), r.find(keyword, to, "{")
	r.add(name, kind, container, span{from, body, r.next(body)})
	container = within(container, name)
	if r.is(keyword, "record") {
		r.components(r.pastAngles(keyword+2), container)
	}
	first, last := r.inside(body)
	if kind == Enum {
		first = r.constants(first, r.find(first, last, ";"), container)
	}
	r.nested(func() { r.members(first, last, container) })
	return r.next(body)
}

func (r javaReader) components(list int, container string) {
	for i, to := r.inside(list); i < to; {
		end := r.findPastAngles(i, to, ",")
		if r.isWord(end - 1) {
			r.add(r.text(end-1), Field, container, span{r.pastAnnotations(i), end, end})
		}
		i = end + 1
	}
}

func (r javaReader) constants(from, to int, container string) (end int) {
	for i := r.pastAnnotations(from); i < to; i = r.pastAnnotations(end + 1) {
		if end = r.find(i, to, ","); r.isWord(i) {
			r.add(r.text(i), Constant, container, span{i, r.find(i, end, "{"), end})
		}
	}
	return to
}

// fields takes "int a = 1, b[];". The first name comes before mark.
func (r javaReader) fields(from, mark, to int, container string) (end int) {
	end = r.find(mark, to, ";")
	kind := Field
	if r.find(from, mark, "static") < mark && r.find(from, mark, "final") < mark {
		kind = Constant
	}
	name := mark - 1
	for r.is(name, "]") {
		name -= 2
	}
	for from < name && name < end {
		comma := r.findPastAngles(name, end, ",")
		if r.isWord(name) {
			r.add(r.text(name), kind, container, r.declarator(from, name, comma))
		}
		name = comma + 1
	}
	return end + 1
}
