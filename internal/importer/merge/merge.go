// Package merge brings a new import into a manifest that its user has edited.
//
// It compares three manifests: the base, which the last import generated; ours,
// which is in the user's folder; and theirs, which was generated now. It merges
// what they mean, as the types of package manifest, and then changes as few lines
// of the user's files as it takes to mean the result. It knows no importer.
package merge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/manifest"
)

// Memory holds the user's removals that a comparison with the base no longer
// shows, because the importer has dropped the same things. They may come again.
type Memory struct {
	// Tools holds each tool's route or, if it has none, its name.
	Tools []string `json:"tools,omitempty"`
	// Fields holds names such as User.email.
	Fields []string `json:"fields,omitempty"`
}

// Edit changes one file. Old is nil for a new file, and New for one to delete.
type Edit struct {
	Name     string
	Old, New []byte
}

// Result is a merged manifest that is known to start.
type Result struct {
	// Edits are in an order in which a new update can go on after any of them.
	Edits   []Edit
	Memory  Memory
	Changes importer.Changes
}

type merger struct {
	base, ours, theirs, merged *connector
	memory                     Memory
	changes                    importer.Changes
}

// Update merges what was generated now into the manifest in dir. It writes nothing.
func Update(dir string, base, generated []importer.File, memory Memory) (*Result, error) {
	m := &merger{memory: Memory{slices.Sorted(slices.Values(memory.Tools)), slices.Sorted(slices.Values(memory.Fields))}}
	own, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	m.ours = join(own)
	if m.base, err = parseGenerated(base); err != nil {
		return nil, fmt.Errorf("the record of the last import cannot be read: %w", err)
	}
	if m.theirs, err = parseGenerated(generated); err != nil {
		return nil, err
	}
	m.merge()
	edits, files, err := m.edits(folder(dir))
	if err != nil {
		return nil, err
	}
	if err := m.check(folder(dir), files); err != nil {
		return nil, err
	}
	return &Result{Edits: edits, Memory: m.memory, Changes: m.changes}, nil
}

func (m *merger) merge() {
	tools := m.matchTools()
	m.alignNames(tools)
	m.merged = &connector{
		head:       merged(m, "", m.base.head, m.ours.head, m.theirs.head),
		sources:    mergeSection(m, "sources", m.base.sources, m.ours.sources, m.withOurCredentials()),
		ids:        mergeSection(m, "ids", m.base.ids, m.ours.ids, m.theirs.ids),
		models:     mergeSection(m, "models", m.base.models, m.ours.models, m.theirs.models),
		presenters: mergeSection(m, "presenters", m.base.presenters, m.ours.presenters, m.theirs.presenters),
		tables:     mergeSection(m, "tables", m.base.tables, m.ours.tables, m.theirs.tables),
		prompts:    mergeSection(m, "prompts", m.base.prompts, m.ours.prompts, m.theirs.prompts),
		resources:  mergeSection(m, "resources", m.base.resources, m.ours.resources, m.theirs.resources),
	}
	m.mergeTools(tools)
	m.dropTables()
	m.followColumns()
	m.dropReferencesToDeleted()
	m.keepWhatIsNeeded()
	withheld := m.withheldFields(tools)
	m.narrowPresenters(withheld)
	if m.settleAnswers() {
		m.keepWhatIsNeeded()
		m.narrowPresenters(withheld)
	}
	m.dropConcealedFilters()
	m.undeclareFreeform()
	m.settleTables()
	m.remember(withheld)
	m.reportTools()
	m.reportTables()
	m.reportShown()
}

// withOurCredentials returns their sources, without a second kind of credential beside one that the user chose.
func (m *merger) withOurCredentials() section[manifest.Source] {
	credential := func(s *manifest.Source) manifest.RESTSource {
		return manifest.RESTSource{Bearer: s.Bearer, Key: s.Key, Basic: s.Basic, OAuth: s.OAuth}
	}
	for name, theirs := range m.theirs.sources.byName {
		base, ours := m.base.sources.get(name), m.ours.sources.get(name)
		if base == nil || ours == nil {
			continue
		}
		if b, o, t := credential(base), credential(ours), credential(theirs); !equal(b, o) && !equal(b, t) && !equal(o, t) {
			theirs.Bearer, theirs.Key, theirs.Basic, theirs.OAuth = base.Bearer, base.Key, base.Basic, base.OAuth
			m.conflict("sources."+name, "the import changed its credential too")
		}
	}
	return m.theirs.sources
}

// check prefers the mistakes that the manifest has already, as their lines are those that the user sees.
func (m *merger) check(dir folder, files []importer.File) error {
	attached := dir.attachments(m.merged)
	err := importer.CheckAs(string(dir), slices.Concat(attached, files))
	if err == nil {
		return nil
	}
	for _, f := range m.ours.files {
		attached = append(attached, f.File)
	}
	if present := importer.CheckAs(string(dir), attached); present != nil {
		return fmt.Errorf("the manifest does not start as it is:\n%w", present)
	}
	return fmt.Errorf("the manifest would not start after the update (the lines are those after it):\n%w", err)
}

func (m *merger) conflict(path, why string) { note(&m.changes.Kept, path, why) }

func (m *merger) leftOut(path, why string) { note(&m.changes.LeftOut, path, why) }

func note(lines *[]string, path, why string) { *lines = added(*lines, path+": "+why) }

// added keeps a list sorted and free of repeats.
func added[T cmp.Ordered](sorted []T, item T) []T {
	if i, found := slices.BinarySearch(sorted, item); !found {
		return slices.Insert(sorted, i, item)
	}
	return sorted
}
