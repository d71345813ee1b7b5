package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/client"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
)

// lintReport runs "lotse lint", which must find no error.
func lintReport(t *testing.T, env []string, target ...string) (report lint.Report) {
	t.Helper()
	stdout, _ := output(t, command(t, env, slices.Concat([]string{testenv.Lotse(t), "lint", "--json"}, target)))
	must(t, json.Unmarshal(stdout, &report))
	return report
}

// checkEstimate holds the estimate of a list's tokens to within 15% of the o200k tokenizer's count.
func checkEstimate(t *testing.T, estimate int, env []string, target ...string) {
	t.Helper()
	stdout, _ := output(t, command(t, env, slices.Concat([]string{testenv.Lotse(t), "tools", "--json"}, target)))
	var listed struct{ Tools []client.Tool }
	must(t, json.Unmarshal(stdout, &listed))
	counted := 0
	for _, tool := range listed.Tools {
		counted += tokens.Count(t, tool.Name+tool.Description+string(tool.InputSchema))
	}
	t.Logf("estimated %d tokens, counted %d", estimate, counted)
	if ratio := float64(estimate) / float64(counted); ratio < 0.85 || ratio > 1.15 {
		t.Error("the estimate is off by more than 15%")
	}
}

func TestLintOnTheReferenceServers(t *testing.T) {
	for name, want := range map[string][]string{
		"filesystem": nil,
		"memory":     nil,
		// Its instructions say to use the tool, which it registers only for a client with roots.
		"everything": {"unknown-mention [instructions] The text sends an agent to get-roots-list, which is not among the tools."},
	} {
		t.Run(name, func(t *testing.T) {
			server := testenv.Node(t, "node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js")
			env := append(server.Env, "MEMORY_FILE_PATH="+filepath.Join(t.TempDir(), "memory.jsonl")) //nolint:gocritic // the command itself is not run
			target := append([]string{"--"}, server.Args...)
			if name == "filesystem" {
				target = append(target, t.TempDir())
			}
			report := lintReport(t, env, target...)
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s %s %s", f.Rule, f.Places, f.Message))
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			checkEstimate(t, report.Cost.Tokens, env, target...)
		})
	}
}

func TestLintOnTheWorkspace(t *testing.T) {
	env, target := testenv.Env(t), []string{"--", testenv.Lotse(t), "workspace", t.TempDir(), "--exec"}
	report := lintReport(t, env, target...)
	if len(report.Findings) > 0 {
		t.Error(&report)
	}
	checkEstimate(t, report.Cost.Tokens, env, target...)
}

func TestLintOnImportsFindsNoErrorAndStaysShort(t *testing.T) {
	for _, file := range []string{"gitea.swagger.json.gz", "github.json.gz"} {
		t.Run(file, func(t *testing.T) {
			env, dir := testenv.Env(t), filepath.Join(t.TempDir(), "api")
			output(t, command(t, env, []string{
				testenv.Lotse(t), "create", dir, "--vector", "openapi", "--writes",
				"--from", testenv.Shared(t, "data/openapi/"+file), "--base-url", "http://api.invalid",
			}))
			report := lintReport(t, env, dir)
			if summary := report.Summary(); report.Cost.UnlistedTools < 400 || strings.Count(summary, "\n") > 120 {
				t.Error(summary)
			}
		})
	}
}

func TestLintPlacesASyntaxError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "lotse.yaml")
	must(t, os.WriteFile(file, []byte("version: 1\nname: a\n  tools: b: c\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), testenv.Lotse(t), "lint", file)
	if stdout, _ := cmd.Output(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(stdout, []byte("\n  "+file+":3\n")) {
		t.Errorf("%s", stdout)
	}
}
