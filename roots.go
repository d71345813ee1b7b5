package lotse

import (
	"context"

	"github.com/lotse-mcp/lotse/fault"
)

// CodeNoRoots is the error of a tool that works in the client's folders, if the client names none.
const CodeNoRoots = "NoRoots"

// NeedsRoots makes each call ask the client which folders it works in; see [ClientRoots].
func NeedsRoots() Option { return func(s *settings) { s.needsRoots = true } }

// ClientRoots returns the client's folders as absolute paths, for a tool with [NeedsRoots].
// The client chooses them, so they are only as trustworthy as it is.
func ClientRoots(ctx context.Context) []string {
	if c := invocationOf(ctx); c != nil {
		return c.roots
	}
	return nil
}

func (c *invocation) askForRoots(ctx context.Context) (err error) {
	if !c.tool.needsRoots {
		return nil
	}
	if c.request.Roots != nil {
		if c.roots, err = c.request.Roots(ctx); err != nil || len(c.roots) > 0 {
			return err
		}
	}
	return fault.New(CodeNoRoots, "This tool works in the client's folders, and the client names none.").
		WithRecovery("Ask the user to open a folder, or to name one where the server is started.")
}
