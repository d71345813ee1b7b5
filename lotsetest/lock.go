package lotsetest

import (
	"os"

	"github.com/lotse-mcp/lotse/check/lock"
)

// RewriteLocks is the environment variable that, set to 1, makes [Server.MatchesLock] write its file.
const RewriteLocks = "LOTSE_REWRITE_LOCKS"

// MatchesLock fails the test unless what the server serves is what the lock at
// path records, and lists the changes. With LOTSE_REWRITE_LOCKS=1 it also writes
// the file. It fails even then, so that a variable left set hides no change.
func (s *Server) MatchesLock(path string) {
	s.t.Helper()
	apply, advice := lock.Check, "To accept what is served now, run the test with "+RewriteLocks+"=1."
	rewrites := os.Getenv(RewriteLocks) == "1"
	if rewrites {
		apply, advice = lock.Update, "Review the file. The next run passes."
	}
	switch report, err := apply(path, lock.Of(s.Registry.Contract())); {
	case err != nil && rewrites:
		s.t.Fatalf("%v", err)
	case err != nil:
		s.t.Fatalf("%v\n%s", err, advice)
	case report.Outcome != lock.Checked || len(report.Changes) > 0:
		s.t.Fatalf("the server does not match its lock:\n%s%s", report.Text(), advice)
	}
}
