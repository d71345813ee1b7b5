package merge

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

const stillNeeded = "the import no longer has it, but what you kept needs it"

// modelsIn returns the names of the models that some fields hold.
func modelsIn(fields ...manifest.Entry[manifest.Field]) []string {
	var names []string
	for _, e := range fields {
		if f := leaf(&e.Value); f.Model != "" {
			names = append(names, f.Model)
		} else {
			names = append(names, modelsIn(f.Fields...)...)
		}
	}
	return names
}

// profileModel returns the Invoice of Invoice.filter.
func profileModel(profile string) string {
	return profile[:max(strings.LastIndexByte(profile, '.'), 0)]
}

// dropReferencesToDeleted keeps out what the import brings for a model that the user has deleted.
func (m *merger) dropReferencesToDeleted() {
	deleted := func(name string) bool { return m.base.models.has(name) && !m.ours.models.has(name) }
	for _, name := range m.merged.models.names {
		fields := &m.merged.models.get(name).Fields
		for _, e := range *fields {
			if !slices.ContainsFunc(modelsIn(e), deleted) {
				continue
			}
			if ours := m.ours.shape(name).fields.Get(e.Name); ours != nil {
				*fields = with(*fields, e.Name, *ours)
			} else {
				*fields = withoutField(*fields, e.Name)
			}
			m.leftOut("models."+name+".fields."+e.Name, "you deleted the model that it holds")
		}
	}
	for _, name := range m.merged.presenters.names {
		if p, ours := m.merged.presenters.get(name), m.ours.presenters.get(name); deleted(p.Model) && ours != nil {
			*p = *ours
		} else if deleted(p.Model) {
			m.merged.presenters.remove(name)
		}
	}
}

func withoutField(fields manifest.Map[manifest.Field], name string) manifest.Map[manifest.Field] {
	return without(fields, func(e manifest.Entry[manifest.Field]) bool { return e.Name == name })
}

// keepWhatIsNeeded brings back what the import dropped and the rest still refers to.
func (m *merger) keepWhatIsNeeded() {
	for _, r := range m.merged.routers {
		restore(m, "sources", r.own.Source, &m.merged.sources, &m.ours.sources)
	}
	for _, t := range m.merged.tools {
		restore(m, "sources", t.Source, &m.merged.sources, &m.ours.sources)
		for _, name := range t.presenters() {
			restore(m, "presenters", name, &m.merged.presenters, &m.ours.presenters)
		}
		m.needModels(append(modelsIn(t.Params...), profileModel(t.Profile))...)
	}
	for _, t := range m.merged.tables.entries() {
		restore(m, "sources", t.Value.Source, &m.merged.sources, &m.ours.sources)
		restore(m, "presenters", t.Value.Returns, &m.merged.presenters, &m.ours.presenters)
	}
	if len(m.merged.sources.names) > 1 && m.merged.head.Defaults.Source == "" {
		m.merged.head.Defaults.Source = m.ours.head.Defaults.Source
	}
	for _, p := range m.merged.prompts.byName {
		m.needModels(modelsIn(p.Params...)...)
	}
	for _, name := range m.merged.presenters.names {
		p := m.merged.presenters.get(name)
		m.needModels(p.Model)
		if ours := m.ours.presenters.get(name); ours != nil && ours.Model == p.Model {
			for _, path := range p.Show {
				m.needPath(p.Model, path)
			}
		}
	}
	for _, name := range m.merged.models.names {
		m.settleLists(name)
		m.needModels(modelsIn(m.merged.models.get(name).Fields...)...)
	}
}

func restore[T any](m *merger, key, name string, merged, ours *section[T]) bool {
	if merged.has(name) || !ours.has(name) {
		return false
	}
	merged.add("", name, *ours.get(name))
	m.conflict(key+"."+name, stillNeeded)
	return true
}

func (m *merger) needModels(names ...string) {
	for _, name := range names {
		if restore(m, "models", name, &m.merged.models, &m.ours.models) {
			m.needModels(modelsIn(m.merged.models.get(name).Fields...)...)
		}
	}
}

func (m *merger) needPath(modelName, path string) {
	for path != "" && m.merged.models.has(modelName) {
		name, rest := m.ours.shape(modelName).split(path)
		f := m.needField(modelName, name)
		if f == nil {
			return
		}
		modelName, path = leaf(f).Model, rest
	}
}

// needField returns nil for a field that is not to be had.
func (m *merger) needField(modelName, name string) *manifest.Field {
	declared, ours := m.merged.models.get(modelName), m.ours.shape(modelName).fields.Get(name)
	if declared.Fields.Get(name) == nil && ours != nil && !slices.Contains(declared.Hidden, name) {
		declared.Fields = with(declared.Fields, name, *ours)
		// The import dropped the mask along with the field.
		if mask := m.ours.shape(modelName).masks().Get(name); mask != nil {
			declared.Masked = manifest.Masks(with(manifest.Map[model.Mask](declared.Masked), name, *mask))
		}
		m.conflict("models."+modelName+".fields."+name, stillNeeded)
		m.needModels(modelsIn(manifest.Entry[manifest.Field]{Value: *ours})...)
	}
	return declared.Fields.Get(name)
}

// settleLists keeps a model's lists of names in step with its fields.
func (m *merger) settleLists(modelName string) {
	declared, base, ours := m.merged.models.get(modelName), m.base.shape(modelName), m.ours.shape(modelName)
	missing := func(name string) bool {
		isTypo := ours.fields.Get(name) == nil && base.fields.Get(name) == nil && m.theirs.shape(modelName).fields.Get(name) == nil
		return m.needField(modelName, name) == nil && !isTypo
	}
	for _, list := range []*[]string{&declared.Guarded, &declared.Lookup, &declared.Fillable.Create, &declared.Fillable.Update, &declared.Fillable.Filter} {
		*list = without(*list, missing)
	}
	declared.Masked = without(declared.Masked, func(e manifest.Entry[model.Mask]) bool { return missing(e.Name) })
	// A field that stays for the user's edit must not lose its protection with the rest of its declaration.
	for _, e := range declared.Fields {
		if theirs := m.theirs.shape(modelName); theirs.fields.Get(e.Name) != nil || theirs.hides(e.Name) {
			continue
		}
		if mask := ours.masks().Get(e.Name); mask != nil {
			declared.Masked = manifest.Masks(with(manifest.Map[model.Mask](declared.Masked), e.Name, *mask))
		}
		if slices.Contains(ours.model.Hidden, e.Name) && !slices.Contains(declared.Hidden, e.Name) {
			declared.Hidden = append(slices.Clip(declared.Hidden), e.Name)
		}
	}
}
