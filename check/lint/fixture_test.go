package lint_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/manifest"
)

// shop is a sound connector. Each case makes it faulty by replacing a part.
const shop = `version: 1
name: shop
instructions: Call shop_list_orders first.
sources:
  db: {sqlite: "${UNSET_DB}"}
  api: {rest: "${UNSET_URL}"}
defaults: {source: db}
models:
  Order:
    fields:
      id: {id: order}
      state: {enum: [open, paid]}
      note: {rule: Written by staff.}
  Line:
    fields:
      id: {id: line}
      title: string
presenters:
  order:
    model: Order
    show: ["*"]
    next: [{tool: shop_cancel_order, arguments: {id: "{id}"}, why: It may be unwanted.}]
  line: {model: Line, show: [id, title]}
routers:
  shop:
    tools:
      list_orders:
        verb: query
        description: List orders, newest first.
        params: {state: {enum: [open, paid], required: false}}
        returns: order
        list: true
        sql: SELECT * FROM orders WHERE state = :state AND store_id = :caller.tenant ORDER BY id
      list_lines:
        verb: query
        description: List what an order holds.
        params: {order: {id: order}}
        returns: line
        list: true
        sql: SELECT * FROM lines WHERE order_id = :order ORDER BY id
      get_line:
        verb: query
        description: Get one line of an order.
        params: {id: {id: line}}
        returns: line
        sql: SELECT * FROM lines WHERE id = :id
      cancel_order:
        verb: mutation
        description: Cancel an order for good.
        params: {id: {id: order}}
        invalidates: [shop_list_*]
        sql: DELETE FROM orders WHERE id = :id
`

// lintShop replaces each old text with the new one that follows it, and checks the result.
func lintShop(t *testing.T, config lotse.Config, waivers []lint.Waiver, edits ...string) *lint.Report {
	t.Helper()
	text := shop
	for pair := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the manifest lacks %q", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	app, err := manifest.Load(write(t, manifest.FileName, text), manifest.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	reg, err := app.Freeze(config)
	if err != nil {
		return lint.Mistakes(app.Name(), err)
	}
	return lint.Connector(reg, waivers...)
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// listing makes a foreign server of tools that are sound, apart from the keys given for each.
func listing(t *testing.T, tools ...string) lint.Listing {
	t.Helper()
	var l lint.Listing
	for i, keys := range tools {
		var tool map[string]json.RawMessage
		sound := fmt.Sprintf(`{"name":"get_tide","description":"Predict high water at gauge %d.",
			"inputSchema":{"type":"object","properties":{}},"annotations":{"readOnlyHint":true}}`, i)
		for _, part := range []string{sound, "{" + keys + "}"} {
			if err := json.Unmarshal([]byte(part), &tool); err != nil {
				t.Fatal(part, err)
			}
		}
		encoded, _ := json.Marshal([]any{tool})
		var one lint.Listing
		if err := json.Unmarshal(encoded, &one.Tools); err != nil {
			t.Fatal(err)
		}
		l.Tools = append(l.Tools, one.Tools...)
	}
	return l
}

// expect compares every place of every finding, written as "severity rule line tool path", with those wanted.
func expect(t *testing.T, report *lint.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		if f.Message == "" || f.Mend == "" {
			t.Errorf("incomplete: %+v", f)
		}
		for _, p := range f.Places {
			line := ""
			if p.Line > 0 {
				line = fmt.Sprint(p.Line)
			}
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(f.Severity, f.Rule, line, p.Tool, p.Path)), " "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q\n%s", got, want, report)
	}
}
