package lotse

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// None is the input of a tool without parameters, and the result of a write without data.
type None struct{}

// Done is the presenter of a write that has no data to show. It answers {"done": true}.
var Done present.Typed[None]

// Query declares a tool that reads. Its parameters are the fields of the struct
// In, as [model.Of] reads them, or a profile such as [Filter].
func Query[In, Out any](group Group, name, description string, out present.Typed[Out],
	handler func(context.Context, In) (Out, error), options ...Option,
) {
	group.Add(single(VerbQuery, name, description, out, handler), options...)
}

// Mutation declares a tool that writes and may destroy; see [Query].
func Mutation[In, Out any](group Group, name, description string, out present.Typed[Out],
	handler func(context.Context, In) (Out, error), options ...Option,
) {
	group.Add(single(VerbMutation, name, description, out, handler), options...)
}

// Action declares a tool that writes and destroys nothing; see [Query].
func Action[In, Out any](group Group, name, description string, out present.Typed[Out],
	handler func(context.Context, In) (Out, error), options ...Option,
) {
	group.Add(single(VerbAction, name, description, out, handler), options...)
}

// List declares a query that pages at its source; see [Query] and [Page].
func List[In, Item any](group Group, name, description string, out present.Typed[Item],
	handler func(context.Context, In, Cursor) (Page[Item], error), options ...Option,
) {
	group.Add(Tool{
		Name: name, Description: description, Verb: VerbQuery, Place: callerPlace(2),
		Params: paramsOf[In](), Returns: out.Presenter(), List: true,
		Handler: func(ctx context.Context, call *Call) (any, error) {
			in, err := bindInput[In](call.Args)
			if err != nil {
				return nil, err
			}
			return handler(ctx, in, call.At)
		},
	}, options...)
}

func single[In, Out any](verb Verb, name, description string, out present.Typed[Out], handler func(context.Context, In) (Out, error)) Tool {
	return Tool{
		Name: name, Description: description, Verb: verb, Place: callerPlace(3),
		Params: paramsOf[In](), Returns: out.Presenter(), List: out.IsMany(),
		Handler: func(ctx context.Context, call *Call) (any, error) {
			in, err := bindInput[In](call.Args)
			if err != nil {
				return nil, err
			}
			return handler(ctx, in)
		},
	}
}

func callerPlace(skip int) string {
	_, file, line, _ := runtime.Caller(skip)
	return fmt.Sprintf("%s:%d", filepath.Base(file), line)
}

func paramsOf[In any]() *model.Model {
	if profile, ok := any(new(In)).(profiled); ok {
		return profile.params()
	}
	return model.Of[In]().AsParams()
}

func bindInput[In any](args model.Args) (In, error) {
	var in In
	var err error
	if profile, ok := any(&in).(profiled); ok {
		err = profile.fill(args)
	} else {
		err = model.Bind(args, &in)
	}
	if err != nil {
		return in, fault.New(fault.CodeInvalidArguments, "%v.", err)
	}
	return in, nil
}
