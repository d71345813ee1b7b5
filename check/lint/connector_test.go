package lint_test

import (
	"context"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

type of = []string

const (
	stateParam = "state: {enum: [open, paid], required: false}"
	noteField  = "note: {rule: Written by staff.}"
	lineOfSQL  = "sql: SELECT * FROM lines WHERE id = :id"
)

var (
	ordersWithoutID = of{`show: ["*"]`, "show: [state]", "next: [", "# ["}
	listIsAWrite    = of{"list_orders:\n        verb: query", "list_orders:\n        verb: action",
		"SELECT * FROM orders", "UPDATE orders SET seen = 1", "tenant ORDER BY id", "tenant RETURNING *"}
)

func TestRulesOnAConnector(t *testing.T) {
	for name, c := range map[string]struct {
		edits, want of
		says        string
	}{
		"sound": {},

		"invalidation of no tool": {of{"shop_list_*", "shop_list_order"}, of{"error unknown-tool 47"}, `Did you mean "shop_list_orders"?`},
		"action of no tool":       {of{"tool: shop_cancel_order", "tool: cancel_order"}, of{"error unknown-tool 19"}, `"shop_cancel_order"?`},
		"several mistakes":        {of{"get_line:", "get.line:", "shop_list_*", "none"}, of{"error declaration 41", "error unknown-tool 47"}, "does not start"},

		"mention in the instructions":   {of{"Call shop_list_orders", "Call shop_find_orders"}, of{"warning unknown-mention instructions"}, ""},
		"mention without the prefix":    {of{"for good.", "for good. Take its ID from list_orders."}, of{"warning unknown-mention 47 shop_cancel_order"}, "Did you mean shop_list_orders?"},
		"mention in a rule":             {of{"Written by staff.", "Use `shop_get_note` for more."}, of{"warning unknown-mention 13 shop_list_orders note"}, ""},
		"mention of a built-in tool":    {edits: of{"for good.", "for good. Call read_more for the rest."}},
		"mention of what is not a tool": {edits: of{"for good.", "for good. Use the list_price column, in read_only mode."}},

		"ID that nothing yields, and what follows": {ordersWithoutID, of{
			"error unreachable-id 37 shop_list_lines order", "error unreachable-id 50 shop_cancel_order id", "error unreachable-id 44 shop_get_line id",
		}, "line ID comes only from tools that cannot be reached either: shop_list_lines."},
		"IDs in a circle": {of{"params: {state:", "params: {line: {id: line}, state:", "WHERE state", "WHERE line = :line AND state"}, of{
			"error unreachable-id 30 shop_list_orders line", "error unreachable-id 44 shop_get_line id",
			"error unreachable-id 37 shop_list_lines order", "error unreachable-id 50 shop_cancel_order id",
		}, ""},
		"ID that people can give": {append(of{"defaults: {source: db}", "defaults: {source: db}\nids: {order: {forms: ['#{n}']}}"}, ordersWithoutID...), of{
			"warning unreachable-id 38 shop_list_lines order", "warning unreachable-id 51 shop_cancel_order id", "warning unreachable-id 45 shop_get_line id",
		}, ""},
		"ID of an API":            {of{"{id: {id: line}}", "{id: {id: commit, type: string}}", lineOfSQL, "source: api\n        rest: GET /lines/{id}"}, of{"warning unreachable-id 44 shop_get_line id"}, ""},
		"optional ID":             {edits: of{"{id: {id: line}}", "{id: {type: string, id: other, required: false}}"}},
		"ID in a ready call":      {edits: of{"{id: {id: order}}", "{id: {type: string, id: other}}"}},
		"ID only from a write":    {listIsAWrite, of{"warning unreachable-id 44 shop_get_line id", "warning unreachable-id 37 shop_list_lines order"}, "In read-only mode"},
		"ID from another toolset": {of{lineOfSQL, lineOfSQL + "\n        toolset: lines"}, of{"warning unreachable-id 44 shop_get_line id"}, "serve it with one that does: shop."},

		"tenant":              {of{"{order: {id: order}}", "{order: {id: order}, tenantId: string}", "= :order", "= :order AND t = :tenantId"}, of{"error tenant-parameter 37 shop_list_lines tenantId"}, ""},
		"the tenant's column": {of{"{order: {id: order}}", "{order: {id: order}, store_id: string}", "= :order", "= :order AND t = :store_id"}, of{"error tenant-parameter 37 shop_list_lines store_id"}, ""},
		"perhaps a tenant":    {of{"{order: {id: order}}", "{order: {id: order}, org_id: string}", "= :order", "= :order AND t = :org_id"}, of{"warning tenant-parameter 37 shop_list_lines org_id"}, ""},
		"no tenant":           {edits: of{"{order: {id: order}}", "{order: {id: order}, tenant_count: integer}", "= :order", "= :order AND t = :tenant_count"}},

		"credential":         {of{noteField, "hook: {fields: {signingSecret: string}}"}, of{"error exposed-credential 13 shop_list_orders hook.signingSecret"}, ""},
		"perhaps credential": {of{noteField, "token: string"}, of{"warning exposed-credential 13 shop_list_orders token"}, ""},
		"masked credential":  {edits: of{noteField, "api_key: {mask: last4}"}},
		"hidden credential":  {edits: of{noteField, "api_key: {hidden: true}"}},
		"about credentials":  {edits: of{noteField, "about: {fields: {has_password: boolean, next_page_token: string, secret_scanning_alerts: string}}"}},

		"parameter name": {of{"{id: {id: line}}", `{id: {id: line}, "tags[]": string}`, lineOfSQL, "source: api\n        rest: GET /lines/{id}"}, of{"error rejected-name 44 shop_get_line tags[]"}, ""},

		"action that deletes": {of{"cancel_order", "delete_order", "verb: mutation", "verb: action"}, of{"warning wrong-annotation 47 shop_delete_order"}, ""},

		"values in the description": {of{stateParam, "state: {description: 'One of: open, paid.', required: false}"}, of{"warning missing-enum 30 shop_list_orders state"}, "open, paid"},
		"values in the answer":      {of{stateParam, "state: {required: false}"}, of{"warning missing-enum 30 shop_list_orders state"}, "open, paid"},

		"vague":      {of{"List orders, newest first.", "Lists the orders."}, of{"warning vague-description 27 shop_list_orders"}, ""},
		"look-alike": {of{"List what an order holds.", "Fetches one line of the order."}, of{"warning similar-descriptions 34 shop_list_lines", "warning similar-descriptions 41 shop_get_line"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			report := lintShop(t, lotse.Config{}, nil, c.edits...)
			expect(t, report, c.want...)
			if !strings.Contains(report.String(), c.says) {
				t.Errorf("the report lacks %q:\n%s", c.says, report)
			}
		})
	}
}

func TestWhatIsStrandedAsServedIsAnError(t *testing.T) {
	expect(t, lintShop(t, lotse.Config{ReadOnly: true}, nil, listIsAWrite...),
		"error unreachable-id 37 shop_list_lines order", "error unreachable-id 44 shop_get_line id")
}

func TestToolsBehindSearchAreCheckedAndCostNothing(t *testing.T) {
	report := lintShop(t, lotse.Config{Exposure: lotse.Search}, nil, noteField, "password: string")
	expect(t, report, "error exposed-credential 13 shop_list_orders password")
	if cost := report.Cost; cost.Tools != 4 || cost.UnlistedTools != 4 || cost.Tokens == 0 || cost.UnlistedTokens == 0 {
		t.Errorf("%+v", cost)
	}
}

func TestAToolsetThatOnlyAWriteOpens(t *testing.T) {
	const more = `
      add_line:
        verb: action
        description: Start a loose line.
        toolset: lines
        returns: line
        sql: INSERT INTO lines DEFAULT VALUES RETURNING *`
	report := lintShop(t, lotse.Config{}, nil, lineOfSQL, lineOfSQL+"\n        toolset: lines"+more)
	expect(t, report, "warning unreachable-id 44 shop_get_line id")
	if !strings.Contains(report.String(), "the toolset lines alone and read-only") {
		t.Error(report)
	}
}

func TestAGoConnector(t *testing.T) {
	type lamp struct {
		On bool `json:"on"`
	}
	for target, faulty := range map[string]bool{"GET /lamp": false, "PUT /lamp": true} {
		app := lotse.New("home", "1")
		lotse.Query(app, "lamp", "Tell whether the light is on.", present.Of[lamp]("on"),
			func(context.Context, lotse.None) (lamp, error) { return lamp{}, nil }, lotse.Target(target))
		report := lint.Connector(lotsetest.New(t, app).Registry)
		if report.Fails(lint.Warning) != faulty || faulty && !strings.Contains(report.String(), "still offer it.\n  connector_test.go:") {
			t.Error(report)
		}
	}
}
