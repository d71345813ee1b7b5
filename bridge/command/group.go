package command

import (
	"maps"
	"slices"
	"sync"

	"github.com/lotse-mcp/lotse/fault"
)

// Group ends many runs at once, together with the daemons that earlier ones
// left behind, such as a build server. The zero value is ready for use.
type Group struct {
	mu      sync.Mutex
	closed  bool
	running map[*Process]bool
	tree    *tree // made for the first run
}

// Close ends all the group's processes, waits for that, and refuses new ones.
func (g *Group) Close() error {
	g.mu.Lock()
	running, first := slices.Collect(maps.Keys(g.running)), !g.closed
	g.closed = true
	g.mu.Unlock()

	var stopping sync.WaitGroup
	for _, p := range running {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	if first && g.tree != nil {
		g.tree.end(DefaultGrace)
		g.tree.release()
	}
	return nil
}

func (g *Group) admit(p *Process) (err error) {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return fault.New(fault.CodeBusy, "The server is shutting down.")
	}
	if g.tree == nil {
		if g.tree, err = newTree(nil); err != nil {
			return err
		}
		g.running = map[*Process]bool{}
	}
	g.running[p] = true
	return nil
}

func (g *Group) dismiss(p *Process) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.running, p)
}

// outerTree is for a process that was admitted.
func (g *Group) outerTree() *tree {
	if g == nil {
		return nil
	}
	return g.tree
}
