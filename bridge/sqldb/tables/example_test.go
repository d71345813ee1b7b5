package tables_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/bridge/sqldb/tables"
	"github.com/lotse-mcp/lotse/model"
)

func Example() {
	dir, err := os.MkdirTemp("", "harbours")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	db := sqldb.SQLite(filepath.Join(dir, "harbours.db"), func() (string, error) {
		return `CREATE TABLE cargo (owner TEXT, ship TEXT, tons INTEGER);
		        INSERT INTO cargo VALUES ('acme', 'Tern', 40), ('acme', 'Tern', 2), ('acme', 'Auk', 7), ('other', 'Auk', 900);`, nil
	})
	defer db.Close()

	catalog, mistakes := tables.NewCatalog([]*tables.Table{{
		Name: "cargo", Stored: tables.Stored{Name: "cargo"}, Tenant: "owner", Shown: []string{"ship", "tons"},
		Model: &model.Model{Fields: []*model.Field{
			{Name: "owner", Type: model.String}, {Name: "ship", Type: model.String}, {Name: "tons", Type: model.Integer},
		}},
	}})
	if mistakes != nil {
		fmt.Println(mistakes)
		return
	}
	plan, err := catalog.Plan(tables.Query{Table: "cargo", Fields: []string{"ship", "sum(tons) as total"}, OrderBy: []string{"total desc"}})
	if err == nil {
		ctx := context.Background()
		err = db.Read(ctx, func(tx *sqldb.Tx) error {
			page, err := plan.Page(ctx, tx, "acme", "", 10)
			fmt.Println(page.Records)
			return err
		})
	}
	fmt.Println(err)
	// Output:
	// [map[ship:Tern total:42] map[ship:Auk total:7]]
	// <nil>
}
