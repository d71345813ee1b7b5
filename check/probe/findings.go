package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// longestText bounds a message or call, either of which may quote the server.
const longestText = 400

// find records a finding about a call.
func (w *walker) find(rule Rule, severity Severity, x *exchange, format string, args ...any) {
	w.add(Finding{Rule: rule, Severity: severity, Tool: x.tool.name, Call: x.String(), Message: fmt.Sprintf(format, args...)})
}

// add keeps the gravest finding of each rule and tool, since one fault tends to show in many calls.
func (w *walker) add(f Finding) {
	i := slices.IndexFunc(w.findings, func(known Finding) bool {
		return known.Rule == f.Rule && known.Tool == f.Tool && (f.Rule != Leak || known.Message == f.Message)
	})
	switch {
	case i < 0:
		w.findings = append(w.findings, f)
	case f.Severity == Error && w.findings[i].Severity == Warning:
		w.findings[i] = f
	}
}

// report passes all that may quote the server through redact.
func (w *walker) report(server string, redact func(string) string) *Report {
	r := &Report{Server: server, Calls: w.calls, Tokens: w.tokens, Notes: w.notes, Tools: []Visit{}, Findings: []Finding{}}
	for _, t := range w.tools {
		if !t.plumbing {
			r.Tools = append(r.Tools, Visit{Tool: t.name, Calls: t.calls, Chain: chainTo(t.firstAnswer()), Skipped: t.skipped})
		}
	}
	r.Complete = w.ended == ""
	for _, f := range w.findings {
		f.Message, f.Call, f.Mend = shorten(redact(f.Message)), shorten(redact(f.Call)), cmp.Or(f.Mend, mends[f.Rule])
		r.Findings = append(r.Findings, f)
		r.Complete = r.Complete && f.Rule != Incomplete
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Tool, b.Tool))
	})
	return r
}

func chainTo(last *exchange) *Chain {
	if last == nil {
		return nil
	}
	chain := &Chain{}
	seen := map[*exchange]bool{}
	var include func(*exchange)
	include = func(x *exchange) {
		if x == nil || seen[x] {
			return
		}
		seen[x] = true
		include(x.after)
		for _, p := range x.tool.params {
			if f := x.given[p.name]; f != nil {
				include(f.record.from)
			}
		}
		chain.Calls++
		chain.Tokens += x.tokens
		chain.Tools = append(chain.Tools, x.tool.name)
	}
	include(last)
	chain.Tools = slices.Compact(chain.Tools)
	return chain
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestText {
		return strings.TrimSpace(string(runes[:longestText])) + "…"
	}
	return text
}
