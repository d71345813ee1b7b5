package databases_test

import (
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func TestMain(m *testing.M) { databases.Main(m) }

func TestEachDatabaseStartsEmpty(t *testing.T) {
	for range 2 {
		databases.Each(t, func(t *testing.T, db databases.Database) {
			db.Exec(t, "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);")
			var grid sqldb.Grid
			err := db.Open(t).Read(t.Context(), func(tx *sqldb.Tx) (err error) {
				grid, err = tx.Query(t.Context(), "SELECT count(*) FROM t WHERE n > "+db.Dialect.Placeholder(1), int64(0))
				return err
			})
			if err != nil || grid.Rows[0][0] != int64(2) {
				t.Errorf("got %v, %v", grid, err)
			}
		})
	}
}
