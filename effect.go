package lotse

import (
	"context"
	"errors"
	"sync"

	"github.com/lotse-mcp/lotse/fault"
)

// effect is what is known of a write so far. It is kept beside the handler's
// error, because middleware may replace that error or run the handler twice.
type effect struct {
	mu        sync.Mutex
	applied   fault.Applied
	running   int
	abandoned bool
	rehearsal bool // a dry run, which applies nothing however it ends
}

// recordEffect is the innermost link of a tool's chain.
func (t *tool) recordEffect(ctx context.Context, call *Call) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := invocationOf(ctx)
	if c == nil {
		return nil, errors.New("middleware passed on a context that does not derive from the call's")
	}
	if !c.effect.begin() {
		return nil, context.Canceled
	}
	result, err := t.Handler(ctx, call) // after a panic it counts as still running
	c.effect.end(appliedBy(err))
	return result, err
}

func appliedBy(err error) fault.Applied {
	known, ok := faultIn(err)
	switch {
	case err == nil:
		return fault.AppliedYes
	case ok && known != nil && known.Applied != "":
		return known.Applied
	case ok && known != nil && known.Cause == nil:
		return fault.AppliedNo
	}
	return fault.AppliedUnknown
}

// begin refuses once the caller has been told that nothing was applied.
func (e *effect) begin() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.abandoned {
		e.running++
	}
	return !e.abandoned
}

func (e *effect) end(applied fault.Applied) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running--
	e.applied = furthest(e.applied, applied)
}

func (e *effect) succeed() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.applied = fault.AppliedYes
}

func (e *effect) rehearse() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.rehearsal = true
}

func (e *effect) abandon() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.abandoned = true
}

func (e *effect) soFar() fault.Applied {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.rehearsal {
		return fault.AppliedNo
	}
	if e.running > 0 {
		return furthest(e.applied, fault.AppliedUnknown)
	}
	return furthest(e.applied, fault.AppliedNo)
}

func furthest(a, b fault.Applied) fault.Applied {
	switch {
	case a == fault.AppliedYes || b == fault.AppliedYes:
		return fault.AppliedYes
	case a == fault.AppliedUnknown || b == fault.AppliedUnknown:
		return fault.AppliedUnknown
	}
	return fault.AppliedNo
}
