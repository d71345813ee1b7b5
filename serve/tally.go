package serve

import (
	"context"
	"sync"
)

// A tally counts work in progress. Unlike a WaitGroup, it turns new work away once someone waits.
type tally struct {
	mu       sync.Mutex
	running  int
	draining bool
	drained  chan struct{}
}

func newTally() *tally { return &tally{drained: make(chan struct{})} }

// enter reports whether the work may start. If so, leave must follow.
func (t *tally) enter() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.draining {
		return false
	}
	t.running++
	return true
}

func (t *tally) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running--
	if t.draining && t.running == 0 {
		close(t.drained)
	}
}

// drain waits until the work is done or ctx ends. It may be called once.
func (t *tally) drain(ctx context.Context) {
	t.mu.Lock()
	t.draining = true
	if t.running == 0 {
		close(t.drained)
	}
	t.mu.Unlock()
	select {
	case <-t.drained:
	case <-ctx.Done():
	}
}
