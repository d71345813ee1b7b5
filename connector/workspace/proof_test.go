package workspace_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/check/probe"
	"github.com/lotse-mcp/lotse/connector/workspace"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func TestItMatchesItsLockAndPassesLintAndProbe(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git is not installed")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Path("examples/hello"))); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"init -q", "add main.go", "-c user.name=T -c user.email=t@example.test -c commit.gpgSign=false commit -qm Begin", "add ."} {
		if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	app, err := workspace.New(workspace.Options{Dirs: []string{dir}, Exec: true, Version: "0"})
	if err != nil {
		t.Fatal(err)
	}
	server := lotsetest.New(t, app)
	server.MatchesLock("lotse.lock")
	server.Lint(lint.Waiver{Rule: lint.UnreachableID, Tool: "exec_read", Reason: "Where nothing can be started, there is no run to read."})
	if report := lotsetest.Probe(t, app, probe.Options{}); len(report.Findings) > 0 {
		t.Errorf("%+v", report.Findings)
	}
}
