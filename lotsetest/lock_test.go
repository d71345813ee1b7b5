package lotsetest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/fixture"
	"github.com/lotse-mcp/lotse/lotsetest"
)

// lockVerdict keeps the failure that an assertion reports.
type lockVerdict struct {
	*testing.T
	failure string
}

func (v *lockVerdict) Fatalf(format string, args ...any) { v.failure = fmt.Sprintf(format, args...) }

func TestMatchesLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lotse.lock")
	for _, step := range []struct {
		rewrite  string
		readOnly bool
		says     string
	}{
		{"", true, "LOTSE_REWRITE_LOCKS=1"},
		{"1", true, "Wrote "},
		{"", true, ""},
		{"", false, "[widens exposure]"},
		{"1", false, "Updated "},
		{"1", false, ""},
	} {
		t.Setenv(lotsetest.RewriteLocks, step.rewrite)
		verdict := &lockVerdict{T: t}
		lotsetest.New(verdict, fixture.New().App, lotse.Config{ReadOnly: step.readOnly}).MatchesLock(path)
		if !strings.Contains(verdict.failure, step.says) || step.says == "" && verdict.failure != "" {
			t.Errorf("%+v: %q", step, verdict.failure)
		}
	}
}
