package lotsetest_test

import (
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func TestLintFailsOnWhatNoWaiverCovers(t *testing.T) {
	var r recorder
	server := lotsetest.New(&r, newApp())
	server.Lint(lint.Waiver{Rule: lint.VagueDescription, Tool: "*_note", Reason: "There is no more to say."})
	if len(r.failures) != 0 {
		t.Fatal(r.failures)
	}
	server.Lint()
	if len(r.failures) != 1 || !strings.Contains(r.failures[0], "warning vague-description") {
		t.Error(r.failures)
	}
}
