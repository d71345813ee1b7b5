package lotsetest

import "github.com/lotse-mcp/lotse/check/lint"

// Lint fails the test on any error or warning of "lotse lint" that no waiver covers.
//
//	server.Lint(lint.Waiver{Rule: lint.MissingEnum, Tool: "list_orders", Reason: "Each shop adds its own states."})
//
// [lint.ReadWaivers] reads those of the command line.
func (s *Server) Lint(waivers ...lint.Waiver) *lint.Report {
	s.t.Helper()
	report := lint.Connector(s.Registry, waivers...)
	if report.Fails(lint.Warning) {
		s.t.Fatalf("the connector has design faults:\n%s", report)
	}
	return report
}
