package test

import (
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
)

// BenchmarkStartToFirstToolsList times what a host waits for: from starting
// the process, through initialize, to the answer of tools/list.
func BenchmarkStartToFirstToolsList(b *testing.B) {
	server := serving(b, "billing")
	run := func(b *testing.B, nextEnv func() []string) {
		env := nextEnv()
		for b.Loop() {
			stdio, process := startStdio(b, env, server)
			stdio.Ask(wire.Initialize("2025-11-25", "{}"))
			stdio.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			stdio.Ask(wire.Request("1", "tools/list")).Want(b, "billing_list_invoices")

			b.StopTimer()
			stdio.HangUp()
			must(b, process.Wait())
			env = nextEnv()
			b.StartTimer()
		}
	}
	b.Run("first start", func(b *testing.B) { run(b, func() []string { return testenv.Env(b) }) })
	b.Run("later start", func(b *testing.B) {
		env := testenv.Env(b)
		run(b, func() []string { return env })
	})
}
