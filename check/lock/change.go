package lock

import "slices"

// Class says what a change means for those who use the server.
type Class string

// The classes.
const (
	Breaking Class = "breaking" // a call or a start that worked can fail, or an answer loses something
	Risky    Class = "risky"    // the server behaves differently or exposes more, or no rule knows the change
	Safe     Class = "safe"     // all that worked still does, and nothing more is exposed
	Cosmetic Class = "cosmetic" // wording or order
)

// Classes lists every [Class], the gravest first.
var Classes = []Class{Breaking, Risky, Safe, Cosmetic}

func (c Class) rank() int { return slices.Index(Classes, c) }

// Edit is what happened to a fact.
type Edit string

// The edits.
const (
	Added     Edit = "added"
	Removed   Edit = "removed"
	Changed   Edit = "changed"
	Reordered Edit = "reordered" // the facts within it
)

// Change is one difference between two locks.
type Change struct {
	Class Class `json:"class"`
	// Widens marks a change by which an agent may see or reach more. Such a change is at least risky.
	Widens bool `json:"widens"`
	// Path leads to the fact, as in ["presenter invoice", "field customer.email", "mask"].
	Path   []string `json:"path"`
	Edit   Edit     `json:"edit"`
	Before string   `json:"before,omitempty"`
	After  string   `json:"after,omitempty"`
	// Tools are those that answer through the changed presenter.
	Tools []string `json:"tools,omitempty"`
}
