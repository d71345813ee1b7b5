package lotse

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/lotse-mcp/lotse/fault"
)

// gate caps the calls of one tool that run, and those that wait.
type gate struct {
	slots   chan struct{}
	waiting atomic.Int64
	queue   int64
}

func newGate(running, waiting int) *gate {
	return &gate{slots: make(chan struct{}, max(running, 0)), queue: int64(waiting)}
}

var errBusy = fault.New(fault.CodeBusy, "Too many calls of this tool are running.").WithRetryAfter(time.Second)

func (g *gate) enter(ctx context.Context) error {
	select {
	case g.slots <- struct{}{}:
		return nil
	default:
	}
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > g.queue {
		return errBusy
	}
	select {
	case g.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return errBusy
		}
		return ctx.Err()
	}
}

func (g *gate) leave() { <-g.slots }
