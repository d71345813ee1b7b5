// Hello is a whole connector in Go. Try it:
//
//	go run ./examples/hello call list_harbours
//	go run ./examples/hello serve
package main

import (
	"context"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/cli"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/present"
)

type Harbour struct {
	ID       string `json:"id" id:"harbour"`
	Name     string `json:"name"`
	Depth    int    `json:"depth" rule:"Centimetres at low tide."`
	GateCode string `json:"gate_code" lotse:"hidden"`
}

type HarbourRef struct {
	ID string `json:"id" id:"harbour"`
}

var harbours = []Harbour{{"H-1", "North Quay", 1450, "gull-4711-rope"}, {"H-2", "Old Basin", 620, "tide-0815-mast"}}

func listHarbours(context.Context, lotse.None, lotse.Cursor) (lotse.Page[Harbour], error) {
	return lotse.WholePage(harbours), nil
}

func getHarbour(_ context.Context, in HarbourRef) (Harbour, error) {
	for _, harbour := range harbours {
		if harbour.ID == in.ID {
			return harbour, nil
		}
	}
	return Harbour{}, fault.NotFound("harbour", in.ID)
}

func newApp() *lotse.App {
	app := lotse.New("hello", "1.0.0")
	summary := present.Of[Harbour]("id", "name")
	lotse.List(app, "list_harbours", "List all harbours with their IDs and names.", summary, listHarbours)
	lotse.Query(app, "get_harbour", "Get one harbour, with its depth.", summary.Show("depth"), getHarbour)
	return app
}

func main() { cli.Main(newApp()) }
