package lotse_test

import (
	"context"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

func nothing[In, Out any](context.Context, In) (out Out, err error) { return out, nil }

func TestAllMistakesAreReportedTogetherWithTheirPlaces(t *testing.T) {
	type careless struct {
		ID    string         `json:"id" lotse:"guarded" fill:"create"`
		Pin   string         `json:"pin" lotse:"hiden"`
		Phone string         `json:"phone" mask:"stars"`
		Email string         `json:"email" mask:"full" fill:"filter"`
		Extra map[string]any `json:"extra"`
		Size  int            `json:"size" default:"big"`
	}
	type bySecret struct {
		Secret string `json:"webhook_secret"`
		Cursor string `json:"cursor"`
	}
	get := nothing[InvoiceRef, Invoice]
	app := lotse.New("test", "1")
	lotse.Query(app, "shows", "Shows.", present.Of[Invoice]("webhook_secret", "totl", "customer.token", "id.x"), get)
	lotse.Query(app, "Bad.Name", "", present.Of[Invoice](), get)
	lotse.Query(app, "read_more", "Taken.", summary, get)
	lotse.Query(app, "shows", "Twice.", summary, get)
	lotse.Query(app, "bare", "No presenter.", lotse.Done, nothing[lotse.None, lotse.None])
	lotse.Query(app, "oracle", "Guess.", present.Many(summary), nothing[bySecret, []Invoice])
	lotse.Action(app, "fills", "Fills.", present.Of[careless]("*"), nothing[lotse.Update[careless], careless],
		lotse.Invalidates("none_*"), lotse.Confirm("Really {what}?"), lotse.Timeout(0))
	lotse.Query(app, "hints", "Hints.", summary.
		Suggest(present.Suggestion{When: map[string][]string{"margin": {"1"}}, Action: present.Action{Tool: "showz"}}).
		Chart(present.Chart{Kind: present.Pie, Label: "webhook_secret"}), get)
	app.Prompt(lotse.Prompt{Name: "p", Text: "See {it}.", From: "fills"})
	app.Resource(lotse.Resource{URI: "x://{nr}", Name: "r", From: "hints"})
	app.IDKind(lotse.IDKind{Name: "invoice", Forms: []string{"#"}})
	app.Instruct(strings.Repeat("x", 2000))

	_, err := app.Freeze(lotse.Config{})
	if err == nil {
		t.Fatal("it started")
	}
	contains(t, err.Error(),
		"freeze_test.go:30: presenter Invoice shows Invoice.webhook_secret, which is hidden",
		`shows "totl", which Invoice lacks. Did you mean "total"?`,
		"shows Customer.token, which is hidden", "Invoice.id has no fields", "shows nothing",
		"freeze_test.go:31: tool Bad.Name needs a name", "needs a description", "has the name of a built-in tool",
		"is declared twice; the first is at freeze_test.go:30", "tool bare needs a presenter",
		"filters by webhook_secret", `has a parameter "cursor"`,
		"type lotse_test.careless: careless.id is guarded", `unknown flag "hiden". Did you mean "hidden"?`, `unknown mask "stars"`,
		"careless.email is hidden or masked, so it cannot be a filter", "careless.extra, which can hold anything", "careless.size has a bad default",
		"has no ID field", `invalidates "none_*"`, "holds {what}", "needs a timeout",
		`uses "margin" in the action showz`, `Did you mean "shows"?`, `uses "webhook_secret" in a chart`,
		"must be a query", "holds {it}", "holds {nr}", `does not supply "id"`, "must hold {n} once", "the instructions have 2000 characters",
	)
}

func TestAFrozenAppTakesNoMoreTools(t *testing.T) {
	app := newBooks().app()
	lotsetest.New(t, app)
	defer func() { contains(t, recover().(string), "frozen") }()
	lotse.Query(app, "late", "Too late.", summary, nothing[InvoiceRef, Invoice])
}
