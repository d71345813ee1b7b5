package lotse

import (
	"context"

	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// Verb says what a tool does to the world. It sets the tool's annotations, and
// decides on read-only filtering, duplicate protection and audit.
type Verb string

// The verbs.
const (
	VerbQuery    Verb = "query"    // reads
	VerbMutation Verb = "mutation" // writes, and may destroy
	VerbAction   Verb = "action"   // writes, and destroys nothing
)

// Writes reports whether the verb changes anything.
func (v Verb) Writes() bool { return v != VerbQuery }

// Tool declares a tool from runtime values. [Query], [List], [Mutation] and
// [Action] build one from Go types.
type Tool struct {
	Name        string // [a-z0-9_], at most 48 characters with its prefix
	Description string
	Verb        Verb
	Params      *model.Model // nil for none
	// Returns may be nil for a write, which then answers {"done": true}.
	Returns *present.Presenter
	// List says that the handler returns a slice or, for a query, a [Page].
	List    bool
	Handler Handler
	// Place is where it was declared, for error messages.
	Place string
}

// Handler does a tool's work. What it returns goes through the tool's presenter.
type Handler func(ctx context.Context, call *Call) (any, error)

// Call is a tool call whose arguments have been checked.
type Call struct {
	Tool string
	Verb Verb
	// Args holds the tool's own parameters, without those that the pipeline adds.
	Args model.Args
	// At is where a list query goes on.
	At Cursor
	// DryRun asks a write what it would do; see [DryRun].
	DryRun bool
}
