// Package tree holds the tools that list and arrange files and folders.
package tree

import (
	"time"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/present"
)

// A folder of dependencies takes longer to copy or remove than the default deadline allows.
const treeTimeout = 10 * time.Minute

// Declare adds list, mkdir, move, copy and remove.
func Declare(g lotse.Group, roots files.RootsOf) {
	t := tools{roots}
	lotse.List(g, "list", "List a folder by name, or its tree with depth. Links are not followed.",
		present.Of[entry]("*").Limit(200), t.list)
	lotse.Action(g, "mkdir", "Create a folder and its parents.",
		present.Of[made]("*"), t.mkdir, lotse.Idempotent())
	lotse.Mutation(g, "move", "Move or rename a file, a folder or a link itself. Creates missing parents.",
		present.Of[moved]("*"), t.move, lotse.Repeatable(), lotse.Timeout(treeTimeout))
	lotse.Mutation(g, "copy", "Copy a file or folder. Creates missing parents.",
		present.Of[copied]("*"), t.copy, lotse.Repeatable(), lotse.Timeout(treeTimeout))
	lotse.Mutation(g, "remove", "Delete a file, a folder or a link itself, for good.",
		present.Of[removed]("*"), t.remove, lotse.Repeatable(), lotse.Timeout(treeTimeout))
}

type tools struct{ roots files.RootsOf }
