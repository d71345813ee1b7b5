package lotse

import "github.com/lotse-mcp/lotse/model"

// Create is an input whose parameters are the fields of T tagged fill:"create".
type Create[T any] struct{ Filled[T] }

// Update is an input whose parameters are the ID of T, its fields tagged
// fill:"update", and `clear` for those of them that are nullable.
type Update[T any] struct{ Filled[T] }

// Filter is an input whose parameters are the fields of T tagged fill:"filter".
type Filter[T any] struct{ Filled[T] }

// Filled is a value of which a call gave some fields.
type Filled[T any] struct {
	Value T
	args  model.Args
}

// Has reports whether the call set or cleared the named field.
func (f Filled[T]) Has(name string) bool {
	_, given := f.args[name]
	return given
}

// Apply sets the given fields of target, zeroes the cleared ones, and leaves the others.
func (f Filled[T]) Apply(target *T) {
	_ = model.Bind(f.args, target) // the same arguments were bound to Value
}

type profiled interface {
	params() *model.Model
	fill(model.Args) error
}

func (f *Filled[T]) fill(args model.Args) error {
	f.args = args
	return model.Bind(args, &f.Value)
}

func (Create[T]) params() *model.Model { return model.Of[T]().Params(model.Create) }
func (Update[T]) params() *model.Model { return model.Of[T]().Params(model.Update) }
func (Filter[T]) params() *model.Model { return model.Of[T]().Params(model.Filter) }
