package merge

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/manifest"
)

// file is one file of a manifest. An included one fills only the document's Part.
type file struct {
	importer.File
	doc *manifest.Document
}

func parseFile(shown string, f importer.File) (*file, error) {
	if f.Name == manifest.FileName {
		doc, err := manifest.Unmarshal[manifest.Document](shown, f.Data)
		return &file{f, doc}, err
	}
	part, err := manifest.Unmarshal[manifest.Part](shown, f.Data)
	if err != nil {
		return nil, err
	}
	return &file{f, &manifest.Document{Part: *part}}, nil
}

func parseGenerated(generated []importer.File) (*connector, error) {
	if len(generated) == 0 || generated[0].Name != manifest.FileName {
		return nil, errors.New("it does not begin with " + manifest.FileName)
	}
	files := make([]*file, len(generated))
	for i, f := range generated {
		var err error
		if files[i], err = parseFile(f.Name, f); err != nil {
			return nil, err
		}
	}
	return join(files), nil
}

// connector is a manifest's declarations, whichever file holds them.
//
// The merged one shares slices with the others, so a slice is copied before it is changed.
type connector struct {
	files []*file
	// head holds what has no name: the main file's own keys but include, and all instructions.
	head manifest.Document

	sources    section[manifest.Source]
	ids        section[manifest.IDKind]
	models     section[manifest.Model]
	presenters section[manifest.Presenter]
	tables     section[manifest.Table]
	prompts    section[manifest.Prompt]
	resources  section[manifest.Resource]
	routers    []*router
	tools      []*tool
}

// router is a declared router or, without a name, the top of a file.
type router struct {
	name, file string
	parent     *router
	// prefix and toolset are those that its tools get.
	prefix, toolset string
	// own is the declaration without its tools and routers.
	own manifest.Router
}

type tool struct {
	name   string
	router *router
	manifest.Tool
	// was is the user's tool that a merged one stems from, or nil.
	was *tool
}

func (t *tool) fullName() string { return t.router.prefix + t.name }

func (t *tool) toolset() string { return cmp.Or(t.Toolset, t.router.toolset) }

func (t *tool) presenters() []string {
	if t.Returns == "" {
		return t.Views
	}
	return slices.Concat([]string{t.Returns}, t.Views)
}

// join takes the main file first.
func join(files []*file) *connector {
	c := &connector{files: files, head: *files[0].doc}
	c.head.Include, c.head.Part = nil, manifest.Part{}
	for _, f := range files {
		c.head.Instructions = append(c.head.Instructions, f.doc.Instructions...)
		c.sources.addAll(f.Name, f.doc.Sources)
		c.ids.addAll(f.Name, f.doc.IDs)
		c.models.addAll(f.Name, f.doc.Models)
		c.presenters.addAll(f.Name, f.doc.Presenters)
		c.tables.addAll(f.Name, f.doc.Tables)
		c.prompts.addAll(f.Name, f.doc.Prompts)
		c.resources.addAll(f.Name, f.doc.Resources)
		c.addRouter(&router{file: f.Name, toolset: c.head.Defaults.Toolset}, f.doc.Tools, f.doc.Routers)
	}
	return c
}

func (c *connector) addRouter(r *router, tools manifest.Map[manifest.Tool], routers manifest.Map[manifest.Router]) {
	c.routers = append(c.routers, r)
	for _, e := range tools {
		c.tools = append(c.tools, &tool{name: e.Name, router: r, Tool: e.Value})
	}
	for _, e := range routers {
		inner := &router{name: e.Name, file: r.file, parent: r, prefix: r.prefix, toolset: cmp.Or(e.Value.Toolset, r.toolset), own: e.Value}
		inner.own.Tools, inner.own.Routers = nil, nil
		if prefix := *cmp.Or(e.Value.Prefix, &e.Name); prefix != "" {
			inner.prefix += prefix + "_"
		}
		c.addRouter(inner, e.Value.Tools, e.Value.Routers)
	}
}

// router returns the declared router of that name, or nil.
func (c *connector) router(name string) *router {
	return find(c.routers, func(r *router) bool { return r.name == name && name != "" })
}

func (c *connector) file(name string) *file {
	return find(c.files, func(f *file) bool { return f.Name == name })
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

// section is one kind of declaration, in the order of the files.
type section[T any] struct {
	names  []string
	byName map[string]*T
	fileOf map[string]string
}

func (s *section[T]) get(name string) *T { return s.byName[name] }

func (s *section[T]) has(name string) bool { return s.byName[name] != nil }

func (s *section[T]) add(file, name string, value T) {
	if s.byName == nil {
		s.byName, s.fileOf = map[string]*T{}, map[string]string{}
	}
	if !s.has(name) {
		s.names, s.byName[name], s.fileOf[name] = append(s.names, name), &value, file
	}
}

func (s *section[T]) addAll(file string, entries manifest.Map[T]) {
	for _, e := range entries {
		s.add(file, e.Name, e.Value)
	}
}

func (s *section[T]) remove(name string) {
	s.names = without(s.names, func(n string) bool { return n == name })
	delete(s.byName, name)
}

func (s *section[T]) rename(from, to string) {
	if i := slices.Index(s.names, from); i >= 0 {
		s.names[i], s.byName[to], s.fileOf[to] = to, s.byName[from], s.fileOf[from]
		delete(s.byName, from)
	}
}

func (s *section[T]) entries() manifest.Map[T] {
	entries := make(manifest.Map[T], len(s.names))
	for i, name := range s.names {
		entries[i] = manifest.Entry[T]{Name: name, Value: *s.get(name)}
	}
	return entries
}

func mergeSection[T any](m *merger, key string, base, ours, theirs section[T]) section[T] {
	var out section[T]
	out.addAll("", merged(m, key, base.entries(), ours.entries(), theirs.entries()))
	return out
}

// without returns a copy of a list that lacks some items, and nil if it lacks all.
func without[S ~[]E, E any](items S, unwanted func(E) bool) S {
	if rest := slices.DeleteFunc(slices.Clone(items), unwanted); len(rest) > 0 {
		return rest
	}
	return nil
}

// with returns a copy of a mapping in which a name has a value.
func with[T any](entries manifest.Map[T], name string, value T) manifest.Map[T] {
	entries = slices.Clone(entries)
	entries.Set(name, value)
	return entries
}

func namesOf[T any](entries manifest.Map[T]) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	return names
}
