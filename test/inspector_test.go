package test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
)

func TestInspectorFindsSchemasPortable(t *testing.T) {
	for name, server := range map[string][]string{
		"billing":                serving(t, "billing"),
		"billing output schemas": serving(t, "billing", "--output-schemas"),
		"billing search":         serving(t, "billing", "--exposure", "search"),
		"workspace":              {testenv.Lotse(t), "workspace", t.TempDir(), "--exec"},
		"hello":                  {testenv.Build(t, "examples/hello"), "serve"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := slices.Concat([]string{"--cli"}, server, []string{"--", "--method", "tools/list", "--strict"})
			inspector := testenv.Node(t, "node_modules/.bin/mcp-inspector", args...)
			inspector.Env = append(inspector.Env, "MCP_INSPECTOR_SECRET_STORE=memory")
			printed, log := output(t, inspector)

			var listed struct{ Tools []json.RawMessage }
			must(t, json.Unmarshal(printed, &listed))
			// Only errors change the exit status; warnings are just printed.
			if len(listed.Tools) == 0 || strings.Contains(strings.ToLower(log), "warning") {
				t.Errorf("%d tools; the Inspector says:\n%s", len(listed.Tools), log)
			}
		})
	}
}
