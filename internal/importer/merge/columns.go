package merge

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// Concealed returns the columns that the user has hidden or masked beyond what the last import did.
// It leaves a manifest that cannot be read for [Update] to report.
func Concealed(dir string, generated []importer.File) map[importer.Column]sensitive.Class {
	own, ownErr := readManifest(dir)
	base, baseErr := parseGenerated(generated)
	if ownErr != nil || baseErr != nil {
		return nil
	}
	ours, concealed := join(own), map[importer.Column]sensitive.Class{}
	for name, t := range base.tables.byName {
		was := base.rowsOf(t)
		is := ours.shape(was.name)
		if ours.tables.has(name) {
			is = ours.rowsOf(ours.tables.get(name))
		}
		for _, field := range was.showable() {
			if column := (importer.Column{Table: name, Name: field}); is.hides(field) {
				concealed[column] = sensitive.Credential
			} else if is.mask(field) != "" && was.mask(field) == "" {
				concealed[column] = sensitive.Personal
			}
		}
	}
	return concealed
}

// followColumns removes the columns that a known table has lost, and leaves its new ones for a person to declare.
func (m *merger) followColumns() {
	for _, t := range m.theirs.tables.entries() {
		theirs := m.theirs.rowsOf(&t.Value)
		base, ours := m.base.shape(theirs.name), m.ours.shape(theirs.name)
		if ours.fields == nil || !m.merged.models.has(theirs.name) {
			continue
		}
		for _, name := range namesOf(base.fields) {
			if theirs.fields.Get(name) == nil && ours.fields.Get(name) != nil {
				m.undeclare(theirs.name, name)
				m.forget("models." + theirs.name + ".fields." + name)
				m.changes.Dropped = append(m.changes.Dropped, t.Name+"."+name)
			}
		}
		for _, name := range namesOf(theirs.fields) {
			if base.fields.Get(name) == nil && ours.fields.Get(name) == nil {
				m.holdBack(t, theirs, name)
			}
		}
	}
}

func (m *merger) holdBack(t manifest.Entry[manifest.Table], theirs shape, name string) {
	line, f := t.Name+"."+name, theirs.fields.Get(name)
	if name == t.Value.Tenant || slices.Contains(t.Value.Key, name) {
		m.unshow(theirs.name, name)
		m.changes.Undeclared = append(m.changes.Undeclared, line+" (declared as the key or tenant, but not shown)")
		return
	}
	hidden := theirs.hides(name) || m.ours.shape(theirs.name).hides(name)
	m.undeclare(theirs.name, name)
	declared := m.merged.models.get(theirs.name)
	switch {
	case hidden:
		// A manifest takes a hidden name that resembles a declared one for a mistake.
		if !strings.ContainsAny(name, ".,") && !slices.ContainsFunc(namesOf(declared.Fields), func(other string) bool { return spell.Fold(other) == spell.Fold(name) }) {
			declared.Hidden = append(declared.Hidden, name)
		}
		line += " (hidden)"
	case theirs.mask(name) != "":
		line += " (personal data: mask it)"
	}
	if stored := t.Value.Columns.Get(name); !f.Nullable && (f.Required == nil && slices.Contains(theirs.model.Fillable.Create, name) || stored != nil && stored.Generate != "") {
		line += " (inserts need it)"
	}
	m.changes.Undeclared = append(m.changes.Undeclared, line)
}

func (m *merger) undeclare(modelName, field string) {
	m.unshow(modelName, field)
	declared := m.merged.models.get(modelName)
	declared.Fields = withoutField(declared.Fields, field)
	declared.Masked = without(declared.Masked, func(e manifest.Entry[model.Mask]) bool { return e.Name == field })
	for _, list := range []*[]string{&declared.Hidden, &declared.Guarded, &declared.Lookup, &declared.Fillable.Create, &declared.Fillable.Update, &declared.Fillable.Filter} {
		*list = without(*list, func(name string) bool { return name == field })
	}
}

func (m *merger) unshow(modelName, field string) {
	for _, p := range m.merged.presenters.byName {
		if p.Model == modelName {
			p.Show = without(p.Show, func(name string) bool { return name == field })
		}
	}
}
