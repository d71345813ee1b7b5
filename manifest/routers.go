package manifest

import (
	"cmp"
	"slices"

	"github.com/lotse-mcp/lotse"
)

// scope is what a tool inherits. The router carries what adds up; the settings
// are merged here, because an inner one can switch an outer one off.
type scope struct {
	router   *lotse.Router
	prefix   string // of its tools' full names
	settings Settings
}

func (b *builder) addRouters(outer scope, routers []*Entry[Router]) {
	for _, e := range routers {
		r := &e.Value
		inner := b.enter(outer, *cmp.Or(r.Prefix, &e.Name), &r.Settings, r.placeOf("use"))
		b.addTools(inner, r.Tools)
		for i := range r.Routers {
			b.addRouters(inner, []*Entry[Router]{&r.Routers[i]})
		}
	}
}

// enter returns the scope within some settings. place is where they name their middleware.
func (b *builder) enter(outer scope, prefix string, s *Settings, place string) scope {
	options := []lotse.Option{lotse.Invalidates(s.Invalidates...), lotse.Use(b.middleware(place, s.Use)...)}
	if s.Toolset != "" {
		options = append(options, lotse.Toolset(s.Toolset))
	}
	inner := scope{router: outer.router.Router(prefix, options...), prefix: outer.prefix, settings: s.over(&outer.settings)}
	if prefix != "" {
		inner.prefix += prefix + "_"
	}
	return inner
}

func (b *builder) middleware(place string, names []string) []lotse.Middleware {
	if len(names) == 0 {
		return nil
	}
	supplied := map[string]lotse.Middleware{}
	for _, m := range b.options.Middleware {
		supplied[m.Name] = m
	}
	var chain []lotse.Middleware
	for _, name := range names {
		if m, ok := find(b, place, "middleware in this program named", name, supplied); ok {
			chain = append(chain, m)
		}
	}
	return chain
}

func (s *Settings) over(outer *Settings) Settings {
	return Settings{
		Source:         cmp.Or(s.Source, outer.Source),
		Confirm:        cmp.Or(s.Confirm, outer.Confirm),
		Idempotent:     cmp.Or(s.Idempotent, outer.Idempotent),
		Repeatable:     cmp.Or(s.Repeatable, outer.Repeatable),
		NonDestructive: cmp.Or(s.NonDestructive, outer.NonDestructive),
		OpenWorld:      cmp.Or(s.OpenWorld, outer.OpenWorld),
		Pinned:         cmp.Or(s.Pinned, outer.Pinned),
		Immutable:      cmp.Or(s.Immutable, outer.Immutable),
		NeedsTenant:    cmp.Or(s.NeedsTenant, outer.NeedsTenant),
		Timeout:        cmp.Or(s.Timeout, outer.Timeout),
		Concurrency:    cmp.Or(s.Concurrency, outer.Concurrency),
		Queue:          cmp.Or(s.Queue, outer.Queue),
		MaxResultBytes: cmp.Or(s.MaxResultBytes, outer.MaxResultBytes),
	}
}

func (s *Settings) options() []lotse.Option {
	return slices.Concat(
		[]lotse.Option{
			lotse.Confirm(valueOr(s.Confirm, "")),
			lotse.Timeout(valueOr(s.Timeout, lotse.DefaultTimeout)),
			lotse.Concurrency(valueOr(s.Concurrency, lotse.DefaultConcurrency), valueOr(s.Queue, lotse.DefaultQueue)),
			lotse.MaxResultBytes(valueOr(s.MaxResultBytes, 0)),
		},
		switched(s.Idempotent, lotse.Idempotent),
		switched(s.Repeatable, lotse.Repeatable),
		switched(s.NonDestructive, lotse.NonDestructive),
		switched(s.OpenWorld, lotse.OpenWorld),
		switched(s.Pinned, lotse.Pinned),
		switched(s.Immutable, lotse.Immutable),
		switched(s.NeedsTenant, lotse.NeedsTenant),
	)
}

func switched(on *bool, option func() lotse.Option) []lotse.Option {
	if valueOr(on, false) {
		return []lotse.Option{option()}
	}
	return nil
}

func valueOr[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
