package search

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func open(t testing.TB, dirs ...string) *files.Roots {
	t.Helper()
	roots, err := files.Open(dirs...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = roots.Close() })
	return roots
}

func serve(t testing.TB, dirs ...string) *lotsetest.Server {
	app := lotse.New("workspace", "1.0.0")
	Declare(app.Router(""), files.Fixed(open(t, dirs...)))
	return lotsetest.New(t, app)
}

// tree makes a folder with the given files.
func tree(t testing.TB, contents map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// all returns the entries of every page.
func all(t testing.TB, server *lotsetest.Server, args lotsetest.Args) (entries []entry) {
	t.Helper()
	data, _ := server.Whole(server.OK("search", args))
	if err := json.Unmarshal([]byte(asJSON(t, data)), &entries); err != nil {
		t.Fatal(err)
	}
	return entries
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		testenv.Missing(t, "needs %s", name)
	}
	return path
}

func goSource(t testing.TB) string {
	t.Helper()
	out, err := exec.Command(program(t, "go"), "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(out)), "src")
}
