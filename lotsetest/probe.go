package lotsetest

import (
	"context"
	"log/slog"
	"slices"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/probe"
)

// Probe walks through the app's tools as a careful agent would; see package [probe].
// It fails the test on any error, on a tool that was not reached, and if a bound
// ended the walk, since the walk then proves less than it seems to. Other
// warnings are in the report. It takes at most one config.
func Probe(t TB, app *lotse.App, opts probe.Options, config ...lotse.Config) *probe.Report {
	t.Helper()
	holder := New(t, app, config...) // keeps the app's sources open until the test ends
	var c lotse.Config
	if len(config) > 0 {
		c = config[0]
	}
	if c.Log == nil {
		c.Log = slog.New(slog.NewTextHandler(holder.log, nil))
	}
	report, err := probe.Connector(context.Background(), app, c, opts)
	if err != nil {
		t.Fatalf("the probe does not run: %v", err)
		return nil
	}
	unreached := slices.ContainsFunc(report.Findings, func(f probe.Finding) bool { return f.Rule == probe.Unreached })
	if report.Count(probe.Error) > 0 || unreached || !report.Complete {
		t.Fatalf("the probe failed:\n%s%s", report, holder.Log())
	}
	return report
}
