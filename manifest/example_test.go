package manifest_test

import (
	"fmt"
	"log"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

func ExampleLoad() {
	app, err := manifest.Load("../examples/billing", manifest.Options{Offline: true})
	if err != nil {
		log.Fatal(err)
	}
	registry, err := app.Freeze(lotse.Config{Secret: []byte("a secret only for this short example")})
	if err != nil {
		log.Fatal(err) // every mistake, with file and line
	}
	for _, tool := range registry.Surface(lotse.Caller{}).Tools {
		fmt.Println(tool.Name)
	}
	// Output:
	// billing_get_invoice
	// billing_list_invoices
	// billing_void_invoice
	// read_more
}

func ExampleMarshal() {
	var harbour manifest.Model
	harbour.Fields.Set("name", manifest.Field{Type: model.String})
	harbour.Fields.Set("tidal", manifest.Field{Enum: []string{"yes", "no", "1.10"}})
	harbour.Hidden = []string{"gate_code"}

	doc := manifest.Document{Version: manifest.Version, Name: "harbours"}
	doc.Models.Set("Harbour", harbour)
	text, err := manifest.Marshal(&doc)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// version: 1
	// name: harbours
	//
	// models:
	//   Harbour:
	//     fields:
	//       name: string
	//       tidal: {enum: [yes, no, "1.10"]}
	//     hidden: [gate_code]
}
