package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// A step is a call to make: the first one, or the next that an answer names.
type step struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// A trail orders the calls of --all. An answer's cuts come before its next page, each to its end.
type trail struct {
	pending []step // a stack
	seen    map[string]bool
}

func newTrail(first step) *trail {
	return &trail{pending: []step{first}, seen: map[string]bool{first.identity(): true}}
}

func (t *trail) pop() (step, bool) {
	if len(t.pending) == 0 {
		return step{}, false
	}
	next := t.pending[len(t.pending)-1]
	t.pending = t.pending[:len(t.pending)-1]
	return next, true
}

// extend adds the calls that complete an answer. Its actions are offers, and stay untouched.
func (t *trail) extend(answer json.RawMessage) error {
	type continued struct {
		Next step `json:"next"`
	}
	var envelope struct {
		Page continued   `json:"page"`
		Cut  []continued `json:"cut"`
	}
	_ = json.Unmarshal(answer, &envelope) // an answer of another shape has nothing to follow

	for _, part := range slices.Backward(append(envelope.Cut, envelope.Page)) {
		if part.Next.Tool == "" {
			continue
		}
		if t.seen[part.Next.identity()] {
			return fmt.Errorf("the server repeats a cursor of %s, so following it would never end", part.Next.Tool)
		}
		t.seen[part.Next.identity()] = true
		t.pending = append(t.pending, part.Next)
	}
	return nil
}

// identity is the same for two steps that differ only in the order of their keys.
func (s step) identity() string {
	decoder := json.NewDecoder(bytes.NewReader(s.Arguments))
	decoder.UseNumber()
	var arguments any
	_ = decoder.Decode(&arguments) // absent arguments stay nil
	return s.Tool + " " + string(mustEncode(arguments))
}
