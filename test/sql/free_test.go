package sql_test

import (
	"fmt"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

const (
	sqlTool = "\ntools: {sql: {verb: query, description: SQL., tables: sql, timeout: 1s}}"
	people  = `
models: {Person: {fields: {id: integer, name: string, team: string, pin: string}, %s}}
presenters: {person: {model: Person, show: "*"}}
tables: {person: {returns: person, key: id, %s}}` + sqlTool
	peopleRows = `CREATE TABLE person (id integer PRIMARY KEY, name varchar(9), team varchar(9), pin varchar(9));
		INSERT INTO person VALUES (1, 'Ada', 'a', 'SECRET'), (2, 'Bob', 'a', 'SECRET'), (3, 'Cy', 'b', 'SECRET')`
)

func TestFreeSQLOnlyReadsAndPages(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		db.Exec(t, peopleRows)
		server := serve(t, db, sqlTool)
		first := server.OK("sql", args{"sql": "/* a comment */ WITH p AS (SELECT * FROM person) SELECT b.name, a.name, a.id FROM p a JOIN p b ON b.id = 4 - a.id ORDER BY a.id", "limit": 2})
		wantText(t, first.Text, `[{"name":"Cy","name_2":"Ada","id":1},`, `"has_more":true`)
		if got := cellsOf(t, server, first); got != "Cy Ada 1; Bob Bob 2; Ada Cy 3" {
			t.Error(got)
		}
		wantText(t, server.Fails("InvalidStatement", "sql", args{"sql": "SELECT nmae FROM person"}).Message, "nmae")
		for _, statement := range []string{
			"DELETE FROM person", "SELECT 1; DELETE FROM person", "COMMIT; DELETE FROM person", "DROP TABLE person", "PRAGMA query_only = off",
			"WITH gone AS (DELETE FROM person RETURNING id) SELECT * FROM gone", "WITH a AS (SELECT 1) DELETE FROM person", "SELECT * INTO copy FROM person",
		} {
			wantText(t, server.Call("sql", args{"sql": statement}).Text, "<tool_error")
		}
		if got := stored(t, db, "SELECT count(*) FROM person"); got != "3" {
			t.Error(got)
		}
	})
}

func TestFreeSQLIsRefusedBesideWhatIsConcealed(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		db.Exec(t, peopleRows)
		for _, c := range []struct{ model, table, want string }{
			{"hidden: pin", "", "person.pin"}, {"masked: [pin]", "", "person.pin"}, {"", "tenant: team", ": person."},
		} {
			app, err := load(t, db, fmt.Sprintf(people, c.model, c.table))
			noError(t, err)
			_, err = app.Freeze(lotse.Config{})
			wantText(t, fmt.Sprint(err), "would give away", c.want)
		}
	})
}

func TestFreeSQLRunsWhileTheDatabaseDeniesWhatIsConcealed(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, db databases.Database) {
		db.Exec(t, peopleRows)
		user, limited := db.Account(t)
		db.Exec(t, "GRANT SELECT (id, name, team) ON person TO "+user)
		server := serve(t, limited, fmt.Sprintf(people, "hidden: pin", ""))
		wantText(t, server.OK("sql", args{"sql": "SELECT name FROM person WHERE id = 1"}).Text, "Ada")
		wantText(t, server.Call("sql", args{"sql": "SELECT * FROM person"}).Text, "<tool_error", "!SECRET")

		db.Exec(t, "GRANT SELECT (pin) ON person TO "+user)
		wantText(t, server.Fails("Misconfigured", "sql", args{"sql": "SELECT pin FROM person"}).Text, "!SECRET")
		wantText(t, server.Log(), "can read person.pin")
	})
}

func TestADeadlineEndsAQuery(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		endless := map[sqldb.Dialect]string{
			sqldb.DialectSQLite:   "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
			sqldb.DialectPostgres: "SELECT pg_sleep(3600)", sqldb.DialectMySQL: "SELECT sleep(3600)",
		}
		server := serve(t, db, sqlTool)
		server.Fails("Timeout", "sql", args{"sql": endless[db.Dialect]})
		server.OK("sql", args{"sql": "SELECT 1 AS one"})
	})
}
