package probe

import (
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

const (
	// samples is how many records a tool is called for, in each table.
	samples = 3
	// mostChoices bounds the tables, or the values of one enum, that a tool is called for.
	mostChoices = 40
)

// supplied returns the user's values for a parameter.
func (w *walker) supplied(t *tool, p *param) (values []any) {
	for _, key := range t.valueKeys(p) {
		for _, value := range w.opts.Values[key] {
			values = append(values, p.read(value))
		}
		if values != nil {
			break
		}
	}
	return values
}

// stated returns the values that the user or the schema gives.
func (w *walker) stated(t *tool, p *param) []any {
	values := w.supplied(t, p)
	if values != nil {
		return values
	}
	switch {
	case p.enum != nil:
		for _, value := range p.enum[:min(len(p.enum), mostChoices)] {
			values = append(values, p.wrap(value))
		}
	case p.fallback != nil:
		values = []any{p.fallback}
	case p.typ == "boolean":
		values = []any{p.wrap(false)}
	case p.example != nil && !p.isID() && !p.isPath():
		values = []any{p.example}
	}
	return slices.DeleteFunc(values, func(value any) bool { return t.mayFetch(p, value) })
}

// needs reports whether a call must give p. An address that is left out might be fetched by default.
func (w *walker) needs(t *tool, p *param) bool {
	return p.required || w.opts.Values[t.name+"."+p.name] != nil || t.openWorld && holdsAddress(p.fallback)
}

// plan returns the calls that what is known so far allows, or else a parameter that nothing gives.
func (w *walker) plan(t *tool) (calls []*exchange, lacking *param) {
	base := &exchange{tool: t, args: model.Record{}}
	var open []want
	var stated []*param
	for _, p := range t.params {
		if !w.needs(t, p) {
			continue
		}
		if values := w.stated(t, p); len(values) > 0 {
			base.args[p.name], stated = values[0], append(stated, p)
		} else {
			open = append(open, wantOf(t, p))
		}
	}
	if calls = w.related(base, open); len(calls) == 0 {
		if base, lacking = w.guess(base, open); lacking != nil {
			return nil, lacking
		}
		calls = []*exchange{base}
	}
	for _, p := range stated {
		for _, value := range w.stated(t, p)[1:] {
			calls = append(calls, calls[0].with(p.name, value))
		}
	}
	return calls, nil
}

// related fills the open parameters with values that one answer gave together.
func (w *walker) related(base *exchange, open []want) []*exchange {
	for i, anchor := range open {
		others := slices.Delete(slices.Clone(open), i, i+1)
		var scopes []string
		byScope := map[string][]*exchange{}
		seen := map[string]bool{}
		for _, f := range w.known.candidates(anchor) {
			x := base.withFact(anchor.param, f)
			if !x.fillBeside(f, others) || seen[x.identity()] {
				continue
			}
			seen[x.identity()] = true
			scope := x.scope()
			if byScope[scope] == nil {
				scopes = append(scopes, scope)
			}
			byScope[scope] = append(byScope[scope], x)
		}
		var calls []*exchange
		for _, scope := range scopes[:min(len(scopes), mostChoices)] {
			calls = append(calls, spread(byScope[scope])...)
		}
		if calls != nil {
			return calls
		}
	}
	return nil
}

func (x *exchange) withFact(p *param, f *fact) *exchange {
	value, _ := p.fit(f.value)
	other := x.with(p.name, value)
	other.given[p.name] = f
	return other
}

func (x *exchange) fillBeside(anchor *fact, others []want) bool {
	for _, other := range others {
		value, source := beside(anchor, other)
		if value == nil {
			return false
		}
		if x.args[other.param.name] = value; source != nil {
			x.given[other.param.name] = source
		}
	}
	return true
}

// scope is the table, or the like, that a call is about.
func (x *exchange) scope() (scope string) {
	for _, p := range x.tool.params {
		if p.isScope() && p.required {
			scope += encode(x.args[p.name])
		}
	}
	return scope
}

// spread takes the first, the middle and the last, which tend to differ most.
func spread[T any](all []T) []T {
	if len(all) <= samples {
		return all
	}
	return []T{all[0], all[len(all)/2], all[len(all)-1]}
}

// guess fills each open parameter on its own.
func (w *walker) guess(x *exchange, open []want) (_ *exchange, lacking *param) {
	for _, wanted := range open {
		facts := w.known.candidates(wanted)
		if len(facts) == 0 {
			facts = w.known.guesses(wanted)
		}
		if len(facts) == 0 {
			return nil, wanted.param
		}
		x = x.withFact(wanted.param, facts[0])
		x.guessed = true
	}
	return x, nil
}

// variations add one optional argument each to a call: another view, a filter, a path.
func (w *walker) variations(base *exchange) (calls []*exchange) {
	t := base.tool
	for _, p := range t.params {
		if _, set := base.args[p.name]; set || t.isPaging(p) {
			continue
		}
		values := w.supplied(t, p)
		if values == nil && p.enum != nil && !p.list {
			values = spread(w.stated(t, p))
		}
		for _, value := range values {
			if encode(value) != encode(p.fallback) {
				calls = append(calls, base.with(p.name, value))
			}
		}
		if values != nil || !p.isID() && !p.isPath() && !base.failed {
			continue
		}
		// A call that failed may need what its schema calls optional, so that gets more tries.
		facts := spread(w.known.candidates(wantOf(t, p)))
		if !base.failed {
			facts = facts[:min(len(facts), 1)]
		}
		for _, f := range facts {
			x := base.withFact(p, f)
			x.guessed = true
			calls = append(calls, x)
		}
	}
	return calls
}
