package test

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
)

// Hosts start several copies of a server at once, and SQLite's locks work otherwise between processes than within one.
func TestProcessesThatSeedTogetherLoseNoWrite(t *testing.T) {
	const rivals = 6
	env := append(testenv.Env(t), "BILLING_DB=")
	call := func(args ...string) *exec.Cmd {
		return command(t, env, append([]string{testenv.Lotse(t), "call", testenv.Path("examples/billing")}, args...))
	}
	var running []*exec.Cmd
	for i := range rivals {
		cmd := call("billing_void_invoice", fmt.Sprintf("id=INV-%d", 2*i+1))
		cmd.Stderr = new(bytes.Buffer)
		must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v\n%s", err, cmd.Stderr)
		}
	}
	const voidedInSeed = 4
	printed, _ := output(t, call("billing_list_invoices", "status=voided"))
	if !bytes.Contains(printed, fmt.Appendf(nil, `"shown":%d,`, voidedInSeed+rivals)) {
		t.Errorf("a write is lost: %s", printed)
	}
}
