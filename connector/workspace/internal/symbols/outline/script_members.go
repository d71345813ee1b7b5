package outline

// members reads the body of a class, an interface or an object type.
func (r scriptReader) members(open int, in scriptScope) {
	r.nested(func() {
		for i, to := r.inside(open); i < to; {
			i = r.member(r.pastDecorators(i), to, in)
		}
	})
}

func (r scriptReader) member(from, to int, in scriptScope) (end int) {
	key := r.pastModifiers(from)
	if r.is(key, "{") { // static { ... }
		r.body(key, in)
		return r.next(key)
	}
	name, after := r.name(key), r.next(key)
	switch {
	case oneOf(r.text(key), "(", "<"), r.is(key, "new") && oneOf(r.text(after), "(", "<"):
		name, after = "", r.findPastAngles(key, to, "(") // a call signature
	case r.at(key).class == mark || r.at(key).class == closer:
		return key + 1
	case oneOf(r.text(after), "?", "!"):
		after++
	}
	if parameters := r.pastAngles(after); r.is(parameters, "(") {
		end = r.callable(from, parameters, to, name, Method, in)
		if name == "constructor" {
			r.parameterProperties(parameters, in)
		}
		return end
	}
	end = r.expressionEnd(key, to)
	r.binding(name, span{from, r.findPastAngles(after, end, "=") + 1, end}, Method, Field, in)
	return end
}

// parameterProperties takes the fields of "constructor(private a: A)".
func (r scriptReader) parameterProperties(parameters int, in scriptScope) {
	for i, to := r.inside(parameters); i < to; {
		i = r.pastDecorators(i)
		end := r.findPastAngles(i, to, ",")
		if name := r.pastModifiers(i); name > i {
			r.add(r.name(name), Field, in.container, span{i, end, end})
		}
		i = end + 1
	}
}

// object takes the methods of an object literal. Its other properties are data.
func (r scriptReader) object(open int, in scriptScope) {
	r.nested(func() {
		for i, to := r.inside(open); i < to; {
			key, end := r.pastModifiers(i), r.findPastAngles(i, to, ",")
			switch after := r.pastAngles(r.next(key)); {
			case r.is(after, ":"):
				r.binding(r.name(key), span{i, after + 1, end}, Method, "", in)
			case r.is(after, "(") && r.is(r.pastReturnType(r.next(after), end), "{"):
				r.callable(i, after, end, r.name(key), Method, in)
			default:
				r.code(i, end, in)
			}
			i = end + 1
		}
	})
}

func (r scriptReader) pastDecorators(i int) int {
	for r.is(i, "@") {
		for i = r.next(i + 1); r.is(i, "."); {
			i += 2
		}
		if i = r.pastAngles(i); r.is(i, "(") {
			i = r.next(i)
		}
	}
	return i
}

// pastModifiers finds a member's name, which may itself be "get" or "static".
func (r scriptReader) pastModifiers(i int) int {
	for r.is(i, "*") || oneOf(r.text(i), "public", "private", "protected", "static", "readonly", "abstract",
		"override", "declare", "async", "get", "set", "accessor") &&
		(r.isWord(i+1) || r.at(i+1).class == literal || oneOf(r.text(i+1), "*", "[", "{")) {
		i++
	}
	return i
}
