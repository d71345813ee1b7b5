package merge

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/manifest"
)

// layout deals the merged declarations out to files. What the user has stays where it is.
type layout struct {
	*merger
	dir   folder
	homes map[string]string // for each generated file, the one that takes what is new in it
	docs  map[string]*manifest.Document
	// files are the user's, and then the generated ones that become new files.
	files []*file
}

// edits also returns all files of the merged manifest.
func (m *merger) edits(dir folder) (edits []Edit, all []importer.File, err error) {
	l := &layout{merger: m, dir: dir, homes: map[string]string{}, docs: map[string]*manifest.Document{}, files: slices.Clone(m.ours.files)}
	l.fill()
	renamed := map[string]string{}
	for _, t := range m.merged.tools {
		if t.was != nil && t.was.name != t.name {
			renamed[t.was.name] = t.name
		}
	}
	var deletions []Edit
	// The main file comes last here, as its includes depend on which files are left.
	for _, f := range append(slices.Clone(l.files[1:]), l.files[0]) {
		after := l.docs[f.Name]
		if f == l.files[0] {
			after.Include = l.includes(all, deletions)
		}
		r := &reviser{renamed: renamed}
		data, err := r.rewrite(f, after)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", dir.path(f.Name), err)
		}
		for _, alias := range r.spelledOut {
			note(&m.changes.SpelledOut, f.Name, "*"+alias)
		}
		switch isNew := m.ours.file(f.Name) == nil; {
		case equal(after, &manifest.Document{}) && (isNew || !equal(after, f.doc) && !hasOwnComments(data)):
			if !isNew {
				deletions = append(deletions, Edit{Name: f.Name, Old: f.Data})
			}
			continue
		case isNew:
			edits = append(edits, Edit{Name: f.Name, New: data})
		case !bytes.Equal(data, f.Data):
			// Before any new file, which would count as the user's while nothing includes it.
			edits = slices.Insert(edits, 0, Edit{f.Name, f.Data, data})
		}
		all = append(all, importer.File{Name: f.Name, Data: data})
	}
	return append(edits, deletions...), all, nil
}

func (l *layout) fill() {
	for _, f := range l.files {
		l.docs[f.Name] = &manifest.Document{}
	}
	main := l.docs[manifest.FileName]
	*main = l.merged.head
	for _, f := range l.files[1:] {
		l.docs[f.Name].Instructions = without(f.doc.Instructions, func(line string) bool { return !slices.Contains(l.merged.head.Instructions, line) })
		main.Instructions = without(main.Instructions, func(line string) bool { return slices.Contains(f.doc.Instructions, line) })
	}
	if equal(l.merged.head.Instructions, l.ours.head.Instructions) {
		main.Instructions = l.files[0].doc.Instructions
	}
	deal(l, l.merged.sources, l.ours.sources, l.theirs.sources, func(p *manifest.Part) *manifest.Map[manifest.Source] { return &p.Sources })
	deal(l, l.merged.ids, l.ours.ids, l.theirs.ids, func(p *manifest.Part) *manifest.Map[manifest.IDKind] { return &p.IDs })
	deal(l, l.merged.models, l.ours.models, l.theirs.models, func(p *manifest.Part) *manifest.Map[manifest.Model] { return &p.Models })
	deal(l, l.merged.presenters, l.ours.presenters, l.theirs.presenters, func(p *manifest.Part) *manifest.Map[manifest.Presenter] { return &p.Presenters })
	deal(l, l.merged.tables, l.ours.tables, l.theirs.tables, func(p *manifest.Part) *manifest.Map[manifest.Table] { return &p.Tables })
	deal(l, l.merged.prompts, l.ours.prompts, l.theirs.prompts, func(p *manifest.Part) *manifest.Map[manifest.Prompt] { return &p.Prompts })
	deal(l, l.merged.resources, l.ours.resources, l.theirs.resources, func(p *manifest.Part) *manifest.Map[manifest.Resource] { return &p.Resources })
	for _, r := range l.merged.routers {
		if r.name == "" {
			doc := l.docs[r.file]
			doc.Tools, doc.Routers = l.contents(r)
		} else if tools, _ := l.contents(r); !slices.Contains(l.ours.routers, r) && tools != nil {
			declared := r.own
			declared.Tools = tools
			l.docs[l.home(r.file)].Routers.Set(r.name, declared)
		}
	}
}

func deal[T any](l *layout, merged, ours, theirs section[T], in func(*manifest.Part) *manifest.Map[T]) {
	for _, e := range merged.entries() {
		file := ours.fileOf[e.Name]
		if file == "" {
			file = l.home(theirs.fileOf[e.Name])
		}
		entries := in(&l.docs[file].Part)
		*entries = append(*entries, e)
	}
	// A name that is declared twice stays so, for the check to report.
	for _, f := range l.ours.files {
		for _, e := range *in(&f.doc.Part) {
			if ours.fileOf[e.Name] != f.Name {
				in(&l.docs[f.Name].Part).Set(e.Name, e.Value)
			}
		}
	}
}

// contents returns the merged tools of a router, and the user's routers within it.
func (l *layout) contents(r *router) (tools manifest.Map[manifest.Tool], routers manifest.Map[manifest.Router]) {
	for _, t := range l.merged.tools {
		if t.router == r {
			tools = append(tools, manifest.Entry[manifest.Tool]{Name: t.name, Value: t.Tool})
		}
	}
	for _, inner := range l.ours.routers {
		if inner.parent != r {
			continue
		}
		declared, base, theirs := inner.own, l.base.router(inner.name), l.theirs.router(inner.name)
		if base != nil && theirs != nil {
			declared = merged(l.merger, "routers."+inner.name, base.own, inner.own, theirs.own)
		}
		declared.Tools, declared.Routers = l.contents(inner)
		if base == nil || theirs != nil || !equal(declared, base.own) {
			routers = append(routers, manifest.Entry[manifest.Router]{Name: inner.name, Value: declared})
		}
	}
	return tools, routers
}

// home returns the file that takes what is new in a generated one.
func (l *layout) home(generated string) string {
	if l.docs[generated] != nil {
		return generated
	}
	if l.homes[generated] == "" {
		l.homes[generated] = l.findHome(generated)
	}
	return l.homes[generated]
}

func (l *layout) findHome(generated string) string {
	for _, r := range l.theirs.routers {
		if ours := l.ours.router(r.name); ours != nil && r.file == generated {
			return ours.file
		}
	}
	if l.base.file(generated) != nil || l.dir.has(generated) { // the user deleted it, or does not include it
		return manifest.FileName
	}
	l.files, l.docs[generated] = append(l.files, l.theirs.file(generated)), &manifest.Document{}
	return generated
}

// includes returns the user's patterns, with what new files need and without what only deleted ones did.
func (l *layout) includes(files []importer.File, deletions []Edit) []string {
	matches := func(pattern, name string) bool { return doublestar.MatchUnvalidated(cleaned(pattern), name) }
	patterns := without(l.files[0].doc.Include, func(pattern string) bool {
		return slices.ContainsFunc(deletions, func(e Edit) bool { return matches(pattern, e.Name) }) &&
			!slices.ContainsFunc(files, func(f importer.File) bool { return matches(pattern, f.Name) })
	})
	for _, f := range files {
		takes := func(pattern string) bool { return matches(pattern, f.Name) }
		if slices.ContainsFunc(patterns, takes) {
			continue
		}
		// The importer's pattern will do unless it would take in files that the user has left out.
		generated := l.theirs.files[0].doc.Include
		if i := slices.IndexFunc(generated, takes); i >= 0 && l.dir.glob(generated[i]) == nil {
			patterns = append(patterns, generated[i])
		} else {
			patterns = append(patterns, f.Name)
		}
	}
	return patterns
}
