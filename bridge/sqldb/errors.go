package sqldb

import (
	"context"
	"errors"

	"github.com/lotse-mcp/lotse/fault"
)

// Codes of this package's errors, besides those in package fault.
const (
	CodeUnavailable   = "DatabaseUnavailable"
	CodeMisconfigured = "Misconfigured" // the statement does not fit the database
	CodeAlreadyExists = "AlreadyExists"
	CodeReference     = "BrokenReference"
	CodeValueRequired = "ValueRequired"
	CodeRejected      = "RejectedByDatabase"
)

// codeInvalidCursor is the code that the pipeline gives to any cursor that it cannot follow.
const codeInvalidCursor = "InvalidCursor"

const tellOperator = "No other arguments will help. Tell the user that the operator must mend this."

// Misconfigured reports a fault in a statement. The agent learns only that
// there is one; the formatted text goes to the operator's log.
func Misconfigured(cause error) *fault.Error {
	return fault.New(CodeMisconfigured, "The statement of this tool does not fit its database or its model.").
		WithRecovery(tellOperator).WithCause(cause)
}

func unavailable(message string, cause error) *fault.Error {
	return fault.New(CodeUnavailable, "%s", message).WithRecovery(tellOperator).WithCause(cause)
}

func unexpected(cause error) *fault.Error {
	return fault.New(fault.CodeInternal, "The database failed unexpectedly.").WithCause(cause)
}

// notApplied words an error that ends a transaction before its commit.
func notApplied(ctx context.Context, e engine, err error, params []string) error {
	steering, ok := errors.AsType[*fault.Error](err)
	switch {
	case ok:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		steering = fault.New(fault.CodeTimeout, "The statement did not finish in time and was stopped.")
	case ctx.Err() != nil:
		steering = fault.New(fault.CodeCancelled, "The statement was cancelled.")
	default:
		if steering = e.explain(err, params); steering == nil {
			steering = unexpected(err)
		}
	}
	return steering.WithApplied(fault.AppliedNo)
}
