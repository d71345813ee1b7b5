package lotse_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// addKinds declares a list and a getter for each of so many kinds of thing.
func addKinds(app *lotse.App, kinds int, description string) {
	for i := range kinds {
		name := fmt.Sprintf("thing%d", i)
		m := &model.Model{Name: name, Fields: []*model.Field{{Name: "id", Type: model.String, ID: name}}}
		p := present.New(present.Spec{Model: m, Show: []string{"id"}})
		app.Add(lotse.Tool{Name: "list_" + name, Description: description, Verb: lotse.VerbQuery, Returns: p, List: true, Handler: returning(nil)})
		app.Add(lotse.Tool{Name: "get_" + name, Description: description, Verb: lotse.VerbQuery, Params: m, Returns: p, Handler: returning(nil)})
	}
}

func TestManyOrLargeToolsAreFoundBySearch(t *testing.T) {
	listed := func(kinds int, description string, config lotse.Config) int {
		app := lotse.New("test", "1")
		addKinds(app, kinds, description)
		return len(toolNames(lotsetest.New(t, app, config)))
	}
	equal(t, listed(20, "Short.", lotse.Config{}), 41)
	equal(t, listed(21, "Short.", lotse.Config{}), 3)
	equal(t, listed(21, "Short.", lotse.Config{Exposure: lotse.Direct}), 43)
	equal(t, listed(21, "Short.", lotse.Config{ExcludeTools: []string{"get_*"}}), 22)
	equal(t, listed(10, strings.Repeat("Long. ", 300), lotse.Config{}), 3)
}

func TestUnlistedToolsAreReachedThroughTheDispatchers(t *testing.T) {
	b := newBooks()
	app := b.app(lotse.Confirm("Sure?"))
	lotse.Query(app, "pinned_one", "Stay.", summary, b.get, lotse.Pinned())
	server := lotsetest.New(t, app, lotse.Config{Exposure: lotse.Search})
	equal(t, toolNames(server), []string{"call_mutation", "call_query", "pinned_one", "read_more", "search_tools"})
	equal(t, toolNames(server.As(lotse.Caller{ReadOnly: true})), []string{"call_query", "pinned_one", "read_more", "search_tools"})

	hit := server.OK("search_tools", Args{"query": "void an invoice"}).Items()[0]
	equal(t, []any{hit["name"], hit["call_with"], hit["input_schema"].(model.Record)["required"]}, []any{"billing_void_invoice", "call_mutation", []any{"id"}})
	lacks(t, server.As(lotse.Caller{ReadOnly: true}).OK("search_tools", Args{"query": "void an invoice"}).Text, "billing_void")

	first := server.OK("call_query", Args{"tool": "billing_list_invoices", "arguments": `{"status":"open"}`})
	equal(t, first.Page.Next.Tool, "call_query")
	all, _ := server.Whole(first)
	equal(t, len(all.([]any)), 80)

	void := first.Actions[0]
	equal(t, void, lotsetest.Action{Tool: "call_mutation", Why: "It is open.", Arguments: Args{"tool": "billing_void_invoice", "arguments": Args{"id": "INV-1"}}})
	equal(t, server.Fails("WrongVerb", "call_query", void.Arguments).Applied, "no")
	server.Fails("ConfirmationUnavailable", void.Tool, void.Arguments)
	server.As(lotse.Caller{ReadOnly: true}).Fails("NoSuchTool", "call_query", void.Arguments)
	server.Fails("NoSuchTool", "call_query", Args{"tool": "call_mutation", "arguments": void.Arguments})
	equal(t, b.writes, 0)
	server.WithPerson(func(string) bool { return true }).Follow(void)
	equal(t, b.writes, 1)
	contains(t, server.Audit(), `"tool":"billing_void_invoice","verb":"mutation","caller":"local","outcome":"ok"`)

	missing := server.Fails("InvoiceNotFound", "call_query", Args{"tool": "billing_get_invoice", "arguments": Args{"id": "x"}})
	equal(t, missing.Recovery, `Take an ID from call_query(tool="billing_list_invoices").`)
}

func TestLargeIntegersPassTheDispatcherExactly(t *testing.T) {
	b := newBooks()
	server := lotsetest.New(t, b.app(), lotse.Config{Exposure: lotse.Search})
	result := server.CallJSON("call_mutation", `{"tool":"billing_create_invoice","arguments":{"total":9007199254740993}}`)
	equal(t, b.invoices[120].Total, 9007199254740993)
	contains(t, result.Text, `"total":"9007199254740993"`)
}

func TestInstructionsGiveTheCallOrderWithinWhatHostsShow(t *testing.T) {
	app := newBooks().app()
	app.Instruct("Amounts are in euros.")
	contains(t, lotsetest.New(t, app).Surface().Instructions, "Amounts are in euros.\n", "Never build or guess an ID", "in parallel only", "An empty list means",
		"- invoice IDs come from billing_list_invoices, before billing_get_invoice, billing_update_invoice, billing_void_invoice.")

	large := lotse.New("test", "1")
	large.Instruct(strings.Repeat("ä", 1200))
	addKinds(large, 100, "Short.")
	text := lotsetest.New(t, large).Surface().Instructions
	contains(t, text, "search_tools", "For other IDs")
	if length := utf8.RuneCountInString(text); length > 2048 {
		t.Errorf("%d characters", length)
	}
}
