package test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/check/probe"
	"github.com/lotse-mcp/lotse/connector/workspace"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
)

// runProbe gives the command, and any server that it starts, no variables but a home and those named.
func runProbe(t *testing.T, env []string, args ...string) *probe.Report {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Lotse(t), append([]string{"probe", "--json"}, args...)...)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	var report probe.Report
	if err != nil || json.Unmarshal(printed, &report) != nil || !report.Complete {
		t.Fatalf("%v\n%s\n%s", err, printed, &stderr)
	}
	return &report
}

func npmServerToProbe(t *testing.T, name string, args ...string) []string {
	t.Helper()
	node := testenv.Node(t, "node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js", args...)
	return append([]string{"--"}, node.Args...)
}

// wantProbed compares the tools under "reached" and under each rule, by name.
func wantProbed(t *testing.T, report *probe.Report, want map[probe.Rule]string) {
	t.Helper()
	tools := map[probe.Rule][]string{}
	for _, visit := range report.Tools {
		if visit.Chain != nil {
			tools["reached"] = append(tools["reached"], visit.Tool)
		}
	}
	for _, f := range report.Findings {
		tools[f.Rule] = append(tools[f.Rule], f.Tool)
	}
	got := map[probe.Rule]string{}
	for rule, names := range tools {
		got[rule] = strings.Join(slices.Sorted(slices.Values(names)), " ")
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v\n%s", got, want, report)
	}
}

func folderToProbe(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "notes"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "notes", "todo.txt"), []byte("Moor the boat.\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "boat.go"), []byte("package boat\n\nfunc Moor() {}\n"), 0o600))
	return dir
}

// All three npm servers drop an argument that they do not know, and answer as without it.

func TestProbingServerFilesystem(t *testing.T) {
	dir := folderToProbe(t)
	const all = "directory_tree get_file_info list_allowed_directories list_directory list_directory_with_sizes " +
		"read_file read_media_file read_multiple_files read_text_file search_files"
	want := map[probe.Rule]string{
		"reached":           all,
		probe.WrongArgument: all,
		// A wrong path gets Node's bare ENOENT.
		probe.NoRecovery: "directory_tree get_file_info list_directory list_directory_with_sizes read_file read_media_file read_text_file search_files",
	}
	wantProbed(t, runProbe(t, nil, npmServerToProbe(t, "filesystem", dir)...), want)

	// A file comes whole, however large.
	must(t, os.WriteFile(filepath.Join(dir, "boat.go"), []byte(strings.Repeat("// ahoy\n", 4000)), 0o600))
	want[probe.OverBudget] = "read_file read_media_file read_multiple_files read_text_file"
	wantProbed(t, runProbe(t, nil, npmServerToProbe(t, "filesystem", dir)...), want)
}

func TestProbingServerEverything(t *testing.T) {
	// These fetch a URL, print the environment and run long.
	args := []string{"--skip", "gzip-file-as-resource,get-env,trigger-long-running-operation", "--value", "message=ahoy"}
	const all = "echo get-annotated-message get-resource-links get-resource-reference get-structured-content get-tiny-image"
	wantProbed(t, runProbe(t, nil, append(args, npmServerToProbe(t, "everything")...)...), map[probe.Rule]string{
		"reached":           all,
		probe.WrongArgument: all,
		probe.Unreached:     "get-sum", // nothing gives its numbers
	})
}

func TestProbingServerMemory(t *testing.T) {
	const graph = `{"type":"entity","name":"Ada","entityType":"person","observations":["Sails."]}` + "\n"
	file := filepath.Join(t.TempDir(), "memory.jsonl")
	must(t, os.WriteFile(file, []byte(graph), 0o600))
	wantProbed(t, runProbe(t, []string{"MEMORY_FILE_PATH=" + file}, npmServerToProbe(t, "memory")...), map[probe.Rule]string{
		"reached":           "open_nodes read_graph search_nodes",
		probe.WrongArgument: "open_nodes read_graph search_nodes",
		probe.WrongID:       "open_nodes", // an unknown name gives an empty graph
	})
	if after, err := os.ReadFile(file); err != nil || string(after) != graph {
		t.Errorf("the graph changed: %s, %v", after, err)
	}
}

func TestProbingTheBillingExampleFromInsideAndOutside(t *testing.T) {
	want := map[probe.Rule]string{"reached": "billing_get_invoice billing_list_invoices"}
	wantProbed(t, runProbe(t, nil, testenv.Path("examples/billing")), want)
	wantProbed(t, runProbe(t, nil, testenv.Path("examples/billing"), "--exposure", "search", "--max-result-bytes", "1024"), want)
	wantProbed(t, runProbe(t, nil, append([]string{"--"}, serving(t, "billing")...)...), want)
}

func TestProbingAnImportedDatabase(t *testing.T) {
	dump, err := os.Open(testenv.Shared(t, "data/sql/Chinook_Sqlite.sql.gz"))
	must(t, err)
	defer dump.Close()
	unzipped, err := gzip.NewReader(dump)
	must(t, err)
	script, err := io.ReadAll(unzipped)
	must(t, err)
	file, dir := filepath.Join(t.TempDir(), "chinook.db"), filepath.Join(t.TempDir(), "chinook")
	db := sqldb.SQLite(file, func() (string, error) { return string(script), nil })
	defer db.Close()
	must(t, db.Read(t.Context(), func(*sqldb.Tx) error { return nil }))
	must(t, command(t, testenv.Env(t), []string{testenv.Lotse(t), "create", dir, "--vector", "sql", "--from", file}).Run())

	// Tenants mean nothing to it, so all of its rows are shared.
	report := runProbe(t, nil, dir, "--tenant", "a", "--other-tenant", "b")
	wantProbed(t, report, map[probe.Rule]string{"reached": "describe get query"})
	if printed := report.String(); !strings.Contains(printed, "describe > query > get") || !strings.Contains(printed, "concealed values") {
		t.Error(printed)
	}
}

func TestProbingTheWorkspace(t *testing.T) {
	dir := folderToProbe(t)
	app, err := workspace.New(workspace.Options{Dirs: []string{dir}, Exec: true})
	must(t, err)
	opts := probe.Options{Skip: []string{"git_*"}}
	want := map[probe.Rule]string{"reached": "find_symbol list list_symbols project_info read search"}
	wantProbed(t, lotsetest.Probe(t, app, opts), want)

	// With --trusted, only their names give the writes away.
	report := runProbe(t, nil, "--skip", "git_*", "--", testenv.Lotse(t), "workspace", dir, "--trusted")
	wantProbed(t, report, want)
	for _, visit := range report.Tools {
		if visit.Chain == nil && visit.Calls > 0 {
			t.Errorf("%s was called", visit.Tool)
		}
	}
}
