package openapi_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/importer/openapi"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

// The heads of a description in YAML. Its paths follow.
const (
	v2  = "swagger: '2.0'\ninfo: {title: Shop, version: '1'}\n"
	v3  = "openapi: 3.0.3\ninfo: {title: Shop, version: '1'}\n"
	v31 = "openapi: 3.1.0\ninfo: {title: Shop, version: '1'}\n"
)

// answering is the part of an operation that declares a JSON response.
func answering(schema string) string {
	return "responses: {'200': {content: {application/json: {schema: " + schema + "}}}}"
}

// taking is the part of an operation that declares a JSON body.
func taking(schema string) string {
	return "requestBody: {required: true, content: {application/json: {schema: " + schema + "}}}"
}

// only makes a description of one operation, whose tool is named op.
func only(head, route, operation string) string {
	method, path, _ := strings.Cut(route, " ")
	return head + "paths: {'" + path + "': {" + strings.ToLower(method) + ": {operationId: op, " + operation + "}}}\n"
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func saved(t *testing.T, description string) string {
	t.Helper()
	return filepath.Join(writeFiles(t, map[string]string{"api": description}), "api")
}

// connector is an imported description, served against a mock of its API.
type connector struct {
	*lotsetest.Server
	report   importer.Report
	manifest string

	mu       sync.Mutex
	answer   http.HandlerFunc
	last     *http.Request
	lastBody string
}

func connect(t *testing.T, description string) *connector {
	t.Helper()
	return connectWith(t, openapi.Options{From: saved(t, description), Writes: true})
}

// connectWith appends the options' BaseURL to the mock's. Each credential's variable holds its own name, in lower case.
func connectWith(t *testing.T, options openapi.Options) *connector {
	t.Helper()
	c := &connector{answer: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		c.last, c.lastBody = r, string(body)
		c.answer(w, r)
	}))
	t.Cleanup(mock.Close)
	options.Name, options.BaseURL = "shop", mock.URL+options.BaseURL
	result, err := openapi.Import(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range result.Files {
		files[file.Name] = string(file.Data)
		c.manifest += string(file.Data)
	}
	app, err := manifest.Load(writeFiles(t, files), manifest.Options{LookupEnv: func(name string) (string, bool) {
		if strings.HasSuffix(name, "_URL") {
			return "", false
		}
		return strings.ToLower(name), true
	}})
	if err != nil {
		t.Fatal(err)
	}
	c.Server, c.report = lotsetest.New(t, app, lotse.Config{Exposure: lotse.Direct}), result.Report
	return c
}

func (c *connector) handle(answer http.HandlerFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = answer
}

func (c *connector) reply(body string) *connector {
	c.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	})
	return c
}

// call takes the arguments as JSON, and must succeed.
func (c *connector) call(t *testing.T, tool, arguments string) lotsetest.Result {
	t.Helper()
	result := c.CallJSON(tool, cmp.Or(arguments, "{}"))
	if result.Code != "" {
		t.Fatalf("%s\n%s", result.Text, c.manifest)
	}
	return result
}

// sent returns the last request as one line, with its body.
func (c *connector) sent() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimSpace(c.last.Method + " " + c.last.RequestURI + " " + c.lastBody)
}

func (c *connector) header(name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last.Header.Get(name)
}

func (c *connector) toolNames() (names []string) {
	for _, tool := range c.Surface().Tools {
		if tool.Name != "read_more" {
			names = append(names, tool.Name)
		}
	}
	return names
}

// definition returns a tool's description and input schema.
func (c *connector) definition(name string) string {
	for _, tool := range c.Surface().Tools {
		if tool.Name == name {
			return tool.Description + " " + string(tool.InputSchema)
		}
	}
	return ""
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func expectEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// expectText takes a part that begins with ! as one that must be absent.
func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("expected %s in:\n%.3000s", part, text)
		}
	}
}
