package lotse_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// orderParams has a required id and address, and so many optional strings and addresses.
func orderParams(optional int) *model.Model {
	address := &model.Model{Name: "Address"}
	address.Fields = []*model.Field{
		{Name: "city", Type: model.String, Description: strings.Repeat("A nested note. ", 20)},
		{Name: "forward_to", Type: model.Object, Model: address, Optional: true},
	}
	params := &model.Model{Fields: []*model.Field{
		{Name: "id", Type: model.String, Description: "The order."},
		{Name: "address", Type: model.Object, Model: address},
	}}
	for i := range optional {
		params.Fields = append(params.Fields,
			&model.Field{Name: fmt.Sprintf("option%d", i), Type: model.String, Optional: true, Description: "An option. It has a second sentence."},
			&model.Field{Name: fmt.Sprintf("stop%d", i), Type: model.Object, Model: address, Optional: true})
	}
	return params
}

func orderServer(t *testing.T, description string, params *model.Model, budget int) *lotsetest.Server {
	app := lotse.New("test", "1")
	for i := range 7 {
		app.Add(lotse.Tool{Name: fmt.Sprintf("ship_order_%d", i), Description: description, Verb: lotse.VerbAction, Params: params, Handler: returning(nil)}, lotse.Toolset("shipping"))
	}
	return lotsetest.New(t, app, lotse.Config{Exposure: lotse.Search, MaxResultBytes: budget})
}

func schemaText(t *testing.T, hit any) string {
	text, err := json.Marshal(hit.(model.Record)["input_schema"])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSmallHitsAreWhole(t *testing.T) {
	answer := orderServer(t, "Ship an order.", orderParams(1), 0).OK("search_tools", Args{"query": "ship an order"})
	contains(t, answer.Text, "A nested note.", "search again")
	lacks(t, answer.Text, "abridged")
	equal(t, len(answer.Actions), 0)
}

func TestLargeSchemasAreAbridgedByStepsAndStayValid(t *testing.T) {
	for optional, want := range map[int]struct{ says, keeps string }{
		8:   {"Left out: nested descriptions.", "second sentence"},
		20:  {"some descriptions", "An option."},
		25:  {"most descriptions", "stop24"},
		300: {"the optional parameters", "option299"}, // which the query names
	} {
		server := orderServer(t, "Ship an order.", orderParams(optional), 0)
		answer := server.OK("search_tools", Args{"query": "ship an order with option299"})
		equal(t, []int{len(answer.Items()), len(answer.Cuts), len(answer.Actions)}, []int{5, 0, 5})
		if len(answer.Text) > present.DefaultBudget*2/3 {
			t.Errorf("%d optional parameters take %d bytes", optional, len(answer.Text))
		}
		contains(t, answer.Items()[0]["abridged"].(string), want.says)
		contains(t, schemaText(t, answer.Items()[0]), want.keeps, `"required":["city"]`)

		for _, hit := range answer.Items() {
			var schema jsonschema.Schema
			if err := json.Unmarshal([]byte(schemaText(t, hit)), &schema); err != nil {
				t.Fatal(err)
			}
			equal(t, schema.Required, []string{"id", "address"})
			resolved, err := schema.Resolve(nil)
			if err == nil {
				err = resolved.Validate(Args{"id": "7", "address": Args{"city": "Kiel"}, "stop1": Args{"city": "Ulm"}, "option2": "x"})
			}
			if err != nil {
				t.Errorf("%d optional parameters: %v", optional, err)
			}
		}
	}
}

func TestAnAbridgedHitLeadsToTheWholeTool(t *testing.T) {
	description := "Ship an order. " + strings.Repeat("Ähnlich. ", 200)
	server := orderServer(t, description, orderParams(100), 0)
	answer := server.OK("search_tools", Args{"query": "ship an order"})
	equal(t, len(answer.Items()), 5)
	contains(t, answer.Items()[2]["abridged"].(string), "the description's end")

	data, answers := server.Whole(server.Follow(answer.Actions[2]))
	hits := data.([]any)
	equal(t, len(hits), 1)
	hit := hits[0].(model.Record)
	equal(t, []any{hit["name"], hit["description"], hit["abridged"]}, []any{answer.Items()[2]["name"], description, nil})
	equal(t, strings.Count(schemaText(t, hit), "A nested note."), 101*20)
	if len(answers) < 2 {
		t.Error("the schema was meant to need read_more")
	}
}

func TestASmallBudgetPagesThroughEveryHit(t *testing.T) {
	server := orderServer(t, "Ship an order.", orderParams(100), 2048)
	first := server.OK("search_tools", Args{"query": "ship an order"})
	all, _ := server.Whole(first)
	equal(t, []any{first.Page.Shown < 5, len(first.Cuts), len(all.([]any))}, []any{true, 0, 7})
}

func TestASearchThatMatchesNothingSaysWhatToTry(t *testing.T) {
	failure := orderServer(t, "Ship an order.", orderParams(1), 0).Fails("NoMatch", "search_tools", Args{"query": "zebra"})
	contains(t, failure.Recovery, "other words", "shipping")
}
