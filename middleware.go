package lotse

import (
	"context"
	"fmt"
)

// Middleware runs around a handler: after the arguments are checked and before
// the result is presented.
type Middleware struct {
	Name string
	Wrap func(next Handler) Handler
}

// Provided is a typed value that middleware hands on to handlers.
//
//	var account = lotse.Provide("account", loadAccount)
//	billing.Use(account.Middleware)
//	... account.From(ctx) ...
type Provided[T any] struct {
	Middleware Middleware
}

// Provide returns a value that load makes for each call. An error from load ends the call.
func Provide[T any](name string, load func(context.Context, *Call) (T, error)) *Provided[T] {
	p := &Provided[T]{}
	p.Middleware = Middleware{Name: name, Wrap: func(next Handler) Handler {
		return func(ctx context.Context, call *Call) (any, error) {
			value, err := load(ctx, call)
			if err != nil {
				return nil, err
			}
			return next(context.WithValue(ctx, p, &value), call)
		}
	}}
	return p
}

// From returns the call's value. It panics, which fails the call, if the tool
// lacks the middleware: a zero account must not pass for a real one.
func (p *Provided[T]) From(ctx context.Context) T {
	value, ok := ctx.Value(p).(*T)
	if !ok {
		panic(fmt.Sprintf("lotse: the tool does not use the middleware %q", p.Middleware.Name))
	}
	return *value
}
