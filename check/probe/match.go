package probe

import (
	"slices"
	"strings"
)

// want is what a parameter takes, worked out once for the many facts that it is held against.
type want struct {
	tool  *tool
	param *param
	// names are the fields that give it outright.
	names []string
	// A field called attribute gives it if its record is about one of the subjects:
	// the id of an invoice is an invoice_id.
	attributes, subjects []string
}

func wantOf(t *tool, p *param) want {
	w := want{tool: t, param: p}
	parts := words(p.name)
	switch last := len(parts) - 1; {
	case p.kind != "" || last < 0:
	case p.isPath():
		w.names = []string{factName(p.name), "path", "filepath"}
	case last == 0 && (p.isID() || parts[0] == "name"):
		w.attributes, w.subjects = parts, nouns(t.name)
		for _, subject := range w.subjects {
			w.names = append(w.names, subject+parts[0])
		}
	case last == 0 && slices.Contains(searchWords, parts[0]):
		w.names = []string{"name", "title"}
	case last == 0:
		w.names, w.attributes, w.subjects = []string{parts[0], parts[0] + "name"}, []string{"name"}, parts
	default:
		w.names, w.attributes, w.subjects = []string{factName(p.name)}, parts[last:], parts[last-1:last]
		if parts[last] == "name" {
			w.names = append(w.names, strings.Join(parts[:last], ""))
		}
	}
	return w
}

func (w want) takes(f *fact) bool {
	switch {
	case !w.fits(f):
		return false
	case w.param.kind != "":
		return f.kind == w.param.kind
	case slices.Contains(w.names, f.name):
		return !f.folder || hasWord(w.tool.name, folderWords) || hasWord(w.param.name, folderWords)
	}
	return slices.Contains(w.attributes, f.name) &&
		(len(w.subjects) == 0 || slices.ContainsFunc(w.subjects, func(s string) bool { return slices.Contains(f.record.about, s) }))
}

func (w want) fits(f *fact) bool {
	_, ok := w.param.fit(f.value)
	return ok && !w.tool.mayFetch(w.param, f.value)
}

// candidates returns the facts that the parameter takes, the likeliest first.
func (k *knowledge) candidates(w want) []*fact {
	found := slices.Clone(k.byKind[w.param.kind])
	for _, name := range slices.Concat(w.attributes, w.names) {
		found = append(found, k.byName[name]...)
	}
	// A tool that lists is given folders, and files only once it has refused those.
	refused := len(w.tool.starts) > 0 && w.tool.firstAnswer() == nil
	wantsFolder := hasWord(w.param.name, folderWords) || hasWord(w.tool.name, folderWords) && !refused
	if w.param.isPath() {
		unlikely := func(f *fact) bool { return wantsFolder && !f.folder || !wantsFolder && !f.file }
		if likely := slices.DeleteFunc(slices.Clone(found), unlikely); len(likely) > 0 {
			found = likely
		}
	}
	return slices.DeleteFunc(found, func(f *fact) bool { return !w.takes(f) })
}

// guesses returns the facts that have the parameter's name, such as `id`, whatever they are the ID of.
func (k *knowledge) guesses(w want) []*fact {
	if w.param.kind != "" || w.param.isPath() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(k.byName[factName(w.param.name)]), func(f *fact) bool { return !w.fits(f) })
}

// beside finds a value that belongs with a fact: in its record, in one around
// that, or among the arguments of the call that gave it.
func beside(anchor *fact, w want) (value any, source *fact) {
	for r := anchor.record; r != nil; r = r.parent {
		for _, f := range r.facts {
			if f != anchor && w.takes(f) {
				value, _ = w.param.fit(f.value)
				return value, f
			}
		}
	}
	from := anchor.record.from
	for _, p := range from.tool.params {
		f, value := from.given[p.name], from.args[p.name]
		same := p.kind == w.param.kind && (p.kind != "" || p.name == w.param.name && p.name != "id")
		if scalar(value) != "" && (same || f != nil && w.takes(f)) && !w.tool.mayFetch(w.param, value) {
			if fitted, ok := w.param.fit(value); ok {
				return fitted, f
			}
		}
	}
	return nil, nil
}
