//go:build unix

package test

import (
	"fmt"
	"net/http"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/fixture"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
)

// slowCall reports progress when it starts, and takes a moment more.
var slowCall = wire.Call("1", "sleep", `{"milliseconds":200}`, `"_meta":{"progressToken":1}`)

func wantCleanExit(t *testing.T, server *exec.Cmd) (log string) {
	t.Helper()
	must(t, server.Wait())
	log = fmt.Sprint(server.Stderr)
	if !strings.Contains(log, fixture.CleanedUp) {
		t.Errorf("the clean-up did not run:\n%s", log)
	}
	return log
}

func TestStoppingStdioFinishesTheRunningCall(t *testing.T) {
	for name, stop := range map[string]syscall.Signal{"EOF": 0, "SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP} {
		t.Run(name, func(t *testing.T) {
			if stop == syscall.SIGHUP && signal.Ignored(stop) {
				t.Skip("the server would inherit that SIGHUP is ignored, as under nohup")
			}
			stdio, server := startStdio(t, testenv.Env(t), servingFixture(t))
			stdio.Ask(slowCall).Want(t, "notifications/progress")
			if stop == 0 {
				stdio.HangUp()
			} else {
				must(t, server.Process.Signal(stop))
			}
			stdio.Next().Want(t, `"text":"slept"`)
			stdio.WantEnd()
			wantCleanExit(t, server)
		})
	}
}

func TestStoppingHTTPFinishesTheRunningCall(t *testing.T) {
	url, server := startHTTP(t, testenv.Env(t), servingFixture(t))
	web := &wire.HTTP{T: t, URL: url}
	web.Ask(wire.Initialize("2025-11-25", "{}"))
	notices := web.Do(http.MethodGet, "").WantStatus(http.StatusOK)
	call := web.Do(http.MethodPost, slowCall)
	call.Next().Want(t, "notifications/progress")

	must(t, server.Process.Signal(syscall.SIGTERM))
	call.Next().Want(t, `"text":"slept"`)
	notices.WantEnd()
	must(t, server.Wait())
}

func TestWhatAHandlerPrintsGoesToStderr(t *testing.T) {
	stdio, server := startStdio(t, testenv.Env(t), servingFixture(t))
	stdio.Ask(wire.Call("1", "print", `{"text":"stray words"}`)).Want(t, `"id":1,"result"`)
	stdio.HangUp()
	stdio.WantEnd()
	if log := wantCleanExit(t, server); !strings.Contains(log, "stray words") {
		t.Errorf("the output is lost:\n%s", log)
	}
}
