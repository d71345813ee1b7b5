package rest_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/client"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

// benchImport runs the binary on a shared description, with writes, and returns the connector's folder.
func benchImport(t testing.TB, file string) string {
	t.Helper()
	dir, from := filepath.Join(t.TempDir(), "api"), testenv.Shared(t, "data/openapi/"+file)
	create := exec.Command(testenv.Lotse(t), "create", dir, "--vector", "openapi", "--from", from, "--base-url", "http://127.0.0.1:1", "--writes")
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

func benchServer(t testing.TB, dir string, config lotse.Config) *lotsetest.Server {
	t.Helper()
	app, err := manifest.Load(dir, manifest.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return lotsetest.New(t, app, config)
}

func benchFiles(t testing.TB, dir, pattern string) (contents [][]byte) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, pattern))
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, data)
	}
	return contents
}

// BenchmarkImport times `lotse create`, and gives the tokens of the tool list
// beside those that listing every tool would cost.
func BenchmarkImport(b *testing.B) {
	for _, api := range []string{"gitea", "github", "stripe"} {
		b.Run(api, func(b *testing.B) {
			dir := benchImport(b, searchAPIs[api])
			for b.Loop() {
				benchImport(b, searchAPIs[api])
			}
			listed := tokens.OfTools(b, benchServer(b, dir, lotse.Config{}).Surface())
			all := tokens.OfTools(b, benchServer(b, dir, lotse.Config{Exposure: lotse.Direct}).Surface())
			b.ReportMetric(float64(listed), "list-tokens")
			b.ReportMetric(float64(all), "direct-tokens")
		})
	}
}

// BenchmarkServeGitHub times the process from its start to its first tools/list,
// and gives its peak memory once it has also answered a search.
func BenchmarkServeGitHub(b *testing.B) {
	dir, peak := benchImport(b, searchAPIs["github"]), 0
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		server := exec.Command(testenv.Lotse(b), "serve", dir)
		server.Env = testenv.Env(b)
		in, err := server.StdinPipe()
		must(err)
		out, err := server.StdoutPipe()
		must(err)
		must(server.Start())
		c, err := client.Connect(b.Context(), client.Pipe{FromServer: out, ToServer: in}, client.Options{Name: "bench", Version: "0"})
		must(err)
		_, err = c.Tools(b.Context())
		must(err)

		b.StopTimer()
		_, err = c.Call(b.Context(), client.Call{Tool: "search_tools", Arguments: []byte(`{"query":"close an issue"}`)})
		must(err)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)) // only Linux has it
		if match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); match != nil {
			kilobytes, _ := strconv.Atoi(string(match[1]))
			peak = max(peak, kilobytes)
		}
		c.Close()
		_ = in.Close()
		must(server.Wait())
		b.StartTimer()
	}
	if peak > 0 {
		b.ReportMetric(float64(peak)/1000, "peak-MB")
	}
}
