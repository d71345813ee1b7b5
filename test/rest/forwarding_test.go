package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/client"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/serve"
)

func TestNothingOfTheCallersRequestReachesTheAPI(t *testing.T) {
	seen := make(chan http.Header, 1)
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header }))
	defer api.Close()
	path := filepath.Join(t.TempDir(), manifest.FileName)
	declared := fmt.Sprintf("version: 1\nname: api\nsources: {api: {rest: %q}}\ntools: {ping: {verb: action, description: Ping., rest: /ping}}", api.URL)
	if err := os.WriteFile(path, []byte(declared), 0o600); err != nil {
		t.Fatal(err)
	}
	app, err := manifest.Load(path, manifest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	endpoint := httptest.NewServer(serve.New(lotsetest.New(t, app).Registry, serve.Options{}))
	defer endpoint.Close()

	header := http.Header{"Authorization": {"Bearer callers-own"}, "Cookie": {"session=callers-own"}, "X-Api-Key": {"callers-own"}}
	c, err := client.Connect(t.Context(), client.Endpoint{URL: endpoint.URL + "/mcp", Header: header}, client.Options{Name: "test", Version: "0"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if result, err := c.Call(t.Context(), client.Call{Tool: "ping"}); err != nil || result.IsError {
		t.Fatal(result, err)
	}
	if got := fmt.Sprint(<-seen); strings.Contains(got, "callers-own") {
		t.Error(got)
	}
}
