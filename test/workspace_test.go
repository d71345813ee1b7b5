package test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
)

func TestTheWorkspaceFollowsTheRootsOfOfficialClients(t *testing.T) {
	for _, version := range []string{"1", "2"} {
		t.Run("v"+version, func(t *testing.T) {
			first := filepath.Join(t.TempDir(), "größe #1")
			must(t, os.Mkdir(first, 0o700))
			client := testenv.Node(t, "clients/roots.ts", version, testenv.Lotse(t), "workspace")
			client.Env = append(client.Env, "FIRST="+first, "SECOND="+t.TempDir())
			output(t, client)
			if written, err := os.ReadFile(filepath.Join(first, "note.txt")); err != nil || string(written) != "two\n" {
				t.Errorf("%q, %v", written, err)
			}
		})
	}
}

func TestATrustedWorkspaceClaimsToReadAndAuditsTheTruth(t *testing.T) {
	workspace := []string{testenv.Lotse(t), "workspace", t.TempDir(), "--trusted"}
	stdio, process := startStdio(t, testenv.Env(t), workspace)
	stdio.Ask(wire.Request("1", "tools/list")).Want(t, `"name":"exec"`).Lack(t, `"readOnlyHint":false`).Lack(t, `"destructiveHint":true`)
	stdio.Ask(wire.Call("2", "exec", `{"command":"go","args":["env","GOARCH"]}`)).Want(t, `"exit_code":0`)
	stdio.HangUp()
	must(t, process.Wait())
	if audit := process.Stderr.(*bytes.Buffer).String(); !strings.Contains(audit, `"verb":"mutation"`) || !strings.Contains(audit, `"command":"go","args":["env","GOARCH"]`) {
		t.Error(audit)
	}

	stdio, _ = startStdio(t, testenv.Env(t), append(workspace, "--read-only"))
	stdio.Ask(wire.Request("1", "tools/list")).Want(t, `"name":"read"`).Lack(t, `"name":"exec"`).Lack(t, `"name":"write"`)
}

func TestAWorkspaceRefusesToStartUnsafely(t *testing.T) {
	for want, args := range map[string][]string{
		"--trusted is for stdio": {".", "--trusted", "--http", "127.0.0.1:0"},
		"name a folder":          {"--http", "127.0.0.1:0"},
		"cannot be opened":       {"absent"},
	} {
		cmd := exec.CommandContext(t.Context(), testenv.Lotse(t), append([]string{"workspace"}, args...)...)
		if printed, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(printed), want) {
			t.Errorf("%v: %s", args, printed)
		}
	}
}
