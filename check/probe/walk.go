package probe

import (
	"context"
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

// patience is how many calls of a tool, for one table, the walk makes up before it moves on for good.
const patience = 8

// walker is one walk. It makes one call at a time, in an order that depends only on the answers.
type walker struct {
	opts  Options
	peer  peer
	tools []*tool
	known *knowledge

	tried       map[string]bool
	trails      []*trail
	suggestions []*exchange
	// silent tools have run into the bound for one call.
	silent map[*tool]bool

	stage         string
	calls, tokens int
	// ended names what cut the walk short.
	ended    string
	findings []Finding
	notes    []string
}

func newWalker(to peer, tools []*tool, opts Options) (*walker, error) {
	if err := opts.check(tools); err != nil {
		return nil, err
	}
	for _, t := range tools {
		switch {
		case matches(t.name, opts.Skip...):
			t.skipped = "--skip"
		case matches(t.name, opts.Allow...):
			t.skipped = ""
		}
	}
	return &walker{opts: opts, peer: to, tools: tools, known: newKnowledge(), tried: map[string]bool{}, silent: map[*tool]bool{}}, nil
}

// run leaves long lists for last, so that a bound takes pages and not whole checks.
// It fails only if the caller's context ends.
func (w *walker) run(ctx context.Context, extras ...func(context.Context)) error {
	bounded, cancel := context.WithTimeout(ctx, w.opts.Timeout)
	defer cancel()
	w.stage = "reaching tools"
	w.explore(bounded, 1)
	for range 2 { // an optional argument may open further tools
		w.vary(bounded)
		w.explore(bounded, 2)
	}
	w.stage = "making mistakes"
	erred := w.makeMistakes(bounded, nil)
	for _, extra := range extras {
		extra(bounded)
	}
	w.stage = "following pages"
	w.explore(bounded, w.opts.MaxPages)
	w.makeMistakes(bounded, erred)
	w.conclude()
	return ctx.Err()
}

// explore calls tools until the answers open no more, and follows each answer for up to so many pages.
func (w *walker) explore(ctx context.Context, pages int) {
	for before := -1; before != w.calls && w.ended == ""; {
		before = w.calls
		for _, t := range w.tools {
			if t.skipped != "" || t.plumbing || w.ended != "" {
				continue
			}
			calls, _ := w.plan(t)
			for _, x := range calls {
				if w.wantsMore(x) {
					w.start(ctx, x)
				}
			}
		}
		w.takeSuggestions(ctx)
		for _, trail := range w.trails {
			w.follow(ctx, trail, min(pages, w.opts.MaxPages))
		}
	}
}

// wantsMore keeps a tool whose answers feed itself, such as a folder's listing, from going on for ever.
func (w *walker) wantsMore(x *exchange) bool {
	made, answered := 0, 0
	for _, earlier := range x.tool.starts {
		if earlier.scope() == x.scope() {
			if made++; !earlier.failed {
				answered++
			}
		}
	}
	return len(x.given) == 0 || made < patience && answered < samples
}

// start makes a first call, unless it has been made before.
func (w *walker) start(ctx context.Context, x *exchange) bool {
	if w.tried[x.identity()] || x.tool.writes && x.tool.calls > 0 {
		return false
	}
	w.tried[x.identity()] = true
	if !w.send(ctx, w.peer, x) {
		return false
	}
	x.tool.starts = append(x.tool.starts, x)
	if x.failed {
		w.judgeRecovery(x)
		w.judgeMisfit(x)
		w.judgeRefusal(x)
		return true
	}
	w.absorb(x)
	w.trails = append(w.trails, w.newTrail(x))
	return true
}

// absorb takes the values and the suggested calls from an answer.
func (w *walker) absorb(x *exchange) {
	w.known.learn(x)
	for _, action := range array(x.envelope["actions"]) {
		if next := w.readyCall(x, action); next != nil && !next.tool.writes {
			w.suggestions = append(w.suggestions, next)
		}
	}
}

// readyCall reads a call that an answer spells out. It is nil if the walk may not make it.
func (w *walker) readyCall(from *exchange, ready any) *exchange {
	name, args := text(object(ready)["tool"]), object(object(ready)["arguments"])
	if inner := text(args["tool"]); (name == callQuery || name == callMutation) && w.tool(inner) != nil {
		name, args = inner, object(args["arguments"])
	}
	t := w.tool(name)
	if t == nil {
		w.find(DeadEnd, Error, from, "The answer points to the tool %q, which the server does not list.", name)
		return nil
	}
	if t.skipped != "" || t.declared == nil && t.openWorld && t != from.tool && holdsAddress(args) {
		return nil
	}
	if args == nil {
		args = model.Record{}
	}
	return &exchange{tool: t, args: args, after: from}
}

func (w *walker) tool(name string) *tool {
	if i := slices.IndexFunc(w.tools, func(t *tool) bool { return t.name == name }); i >= 0 {
		return w.tools[i]
	}
	return nil
}

// takeSuggestions follows the suggested reads, up to a few from each tool to each other.
func (w *walker) takeSuggestions(ctx context.Context) {
	pending := w.suggestions
	w.suggestions = nil
	for _, x := range pending {
		taken := 0
		for _, earlier := range x.tool.starts {
			if earlier.after != nil && earlier.after.tool == x.after.tool {
				taken++
			}
		}
		if taken >= patience {
			continue
		}
		w.start(ctx, x)
		for _, made := range x.tool.starts {
			if made.failed && made.identity() == x.identity() {
				w.judgeOffer(x.after, "The call that it suggests", made)
			}
		}
	}
}

// vary tries each tool's optional arguments, and smaller pages.
func (w *walker) vary(ctx context.Context) {
	for _, t := range w.tools {
		if len(t.starts) == 0 || t.writes || t.plumbing {
			continue
		}
		base := t.firstAnswer()
		if base == nil {
			base = t.starts[0]
		}
		for _, x := range w.variations(base) {
			w.start(ctx, x)
		}
		w.repage(ctx, t)
	}
}

func (w *walker) showProgress() {
	if w.opts.Progress == nil {
		return
	}
	p := Progress{Stage: w.stage, Calls: w.calls}
	for _, t := range w.tools {
		if t.skipped == "" && !t.plumbing {
			if p.Tools++; t.firstAnswer() != nil {
				p.Reached++
			}
		}
	}
	w.opts.Progress(p)
}
