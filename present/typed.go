package present

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

// Typed is a presenter of the Go type T. Its methods return a new presenter,
// so a summary and a detail can be derived from one base.
type Typed[T any] struct {
	presenter *Presenter
	many      bool
}

// Of returns a presenter that shows the given fields of T; see [Spec.Show].
func Of[T any](show ...string) Typed[T] {
	spec := Spec{Model: model.Of[T](), Show: show}
	if _, file, line, ok := runtime.Caller(1); ok {
		spec.Place = fmt.Sprintf("%s:%d", filepath.Base(file), line)
	}
	return Typed[T]{presenter: New(spec)}
}

// Many presents a slice of what one presents, as a list.
func Many[T any](one Typed[T]) Typed[[]T] {
	return Typed[[]T]{presenter: one.presenter, many: true}
}

// Presenter returns the runtime value. It is nil for the zero Typed.
func (t Typed[T]) Presenter() *Presenter { return t.presenter }

// IsMany reports whether it came from [Many].
func (t Typed[T]) IsMany() bool { return t.many }

func (t Typed[T]) with(change func(*Spec)) Typed[T] {
	spec := t.presenter.spec
	change(&spec)
	return Typed[T]{presenter: New(spec), many: t.many}
}

// Named names the presenter. The default is the name of T.
func (t Typed[T]) Named(name string) Typed[T] {
	return t.with(func(s *Spec) { s.Name = name })
}

// Show adds fields.
func (t Typed[T]) Show(fields ...string) Typed[T] {
	return t.with(func(s *Spec) { s.Show = slices.Concat(s.Show, fields) })
}

// Limit sets the most items in one page.
func (t Typed[T]) Limit(items int) Typed[T] {
	return t.with(func(s *Spec) { s.Limit = items })
}

// Rules adds lines that go out with every answer.
func (t Typed[T]) Rules(lines ...string) Typed[T] {
	return t.with(func(s *Spec) { s.Rules = slices.Concat(s.Rules, lines) })
}

// Suggest adds next actions that need no code.
func (t Typed[T]) Suggest(suggestions ...Suggestion) Typed[T] {
	return t.with(func(s *Spec) { s.Suggestions = slices.Concat(s.Suggestions, suggestions) })
}

// Chart adds tables and charts that need no code.
func (t Typed[T]) Chart(charts ...Chart) Typed[T] {
	return t.with(func(s *Spec) { s.Charts = slices.Concat(s.Charts, charts) })
}

// Next adds next actions that depend on an item. The item holds what is shown
// and no more: other fields are zero, and a masked field holds its mask, or
// zero if its type cannot.
func (t Typed[T]) Next(suggest func(T) []Action) Typed[T] {
	return t.with(func(s *Spec) {
		s.Next = append(slices.Clip(s.Next), func(item model.Record) []Action { return suggest(revive[T](item)) })
	})
}

// Draw adds a block made from the items of the answer, which hold what they do for [Typed.Next].
func (t Typed[T]) Draw(draw func([]T) Block) Typed[T] {
	return t.with(func(s *Spec) {
		s.Draw = append(slices.Clip(s.Draw), func(items []model.Record) Block {
			values := make([]T, len(items))
			for i, item := range items {
				values[i] = revive[T](item)
			}
			return draw(values)
		})
	})
}

func revive[T any](item model.Record) T {
	var value T
	_ = model.Bind(item, &value) // what does not fit is a mask, and stays zero
	return value
}
