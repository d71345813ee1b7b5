package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/manifest"
)

const berths = `version: 1
name: berths
sources:
  db: {%s: "${DB}"}
models:
  Berth:
    fields:
      id: {type: integer, id: berth}
      name: string
      fee: {type: number, nullable: true}
      open: boolean
      seen: {format: date-time}
      gear: json
    fillable: {create: [id, name, fee, open, seen, gear], update: [fee], filter: [name]}
presenters:
  berth: {model: Berth, show: "*", limit: 2}
tools:
  list:
    verb: query
    description: List berths.
    profile: filter
    returns: berth
    list: true
    sql: {run: "SELECT * FROM berths WHERE :name IS NULL OR name = :name", key: [fee desc, id], total: true}
  add:
    verb: action
    description: Add a berth.
    profile: create
    returns: berth
    sql: INSERT INTO berths VALUES (:id, :name, :fee, :open, :seen, :gear) RETURNING *
  change:
    verb: mutation
    description: Change a berth.
    profile: update
    returns: berth
    sql:
      refuse: {code: Closed, message: "{name} is closed.", when: "SELECT name FROM berths WHERE id = :id AND NOT open"}
      run: UPDATE berths SET fee = CASE WHEN :given.fee THEN :fee ELSE fee END WHERE id = :id
      answer: SELECT * FROM berths WHERE id = :id
`

func TestStatementsRunOnEachDatabase(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		instant := "TIMESTAMP"
		if d.Dialect == sqldb.DialectPostgres {
			instant = "TIMESTAMPTZ"
		}
		d.Exec(t, "CREATE TABLE berths (id BIGINT PRIMARY KEY, name VARCHAR(9) UNIQUE, fee DECIMAL(8, 2), open BOOLEAN, seen "+instant+", gear JSON)")
		s := serve(t, folder(t, "lotse.yaml", fmt.Sprintf(berths, d.Dialect)), manifest.Options{LookupEnv: environment("DB", d.DSN)})
		berth := func(id any, name string, open bool) args {
			return args{"id": id, "name": name, "fee": 12.5, "open": open, "seen": "2026-01-31T09:30:00Z", "gear": args{"crane": true}}
		}
		wantIn(t, s.OK("add", berth("9007199254740993", "North", true)).Text,
			`{"id":"9007199254740993","name":"North","fee":12.5,"open":true,"seen":"2026-01-31T09:30:00Z","gear":{"crane":true}}`)
		s.OK("add", berth(1, "South", false))
		s.OK("add", berth(2, "East", true))
		wantIn(t, s.Fails("AlreadyExists", "add", berth(3, "East", true)).Message, "unique: name.")

		wantIn(t, s.Fails("Closed", "change", args{"id": 1, "fee": 1}).Message, "South is closed.")
		s.Fails("BerthNotFound", "change", args{"id": 9, "fee": 1})
		wantIn(t, s.OK("change", args{"id": "9007199254740993", "fee": 12.5}).Text, `"fee":12.5`)
		wantIn(t, s.OK("change", args{"id": 2, "fee": 20.25}).Text, `"fee":20.25`)

		wantIn(t, s.OK("list", nil).Text, `[{"id":2,`, `{"id":1,`, `"total":3`, `"has_more":true`)
		wantIn(t, s.OK("list", args{"name": "West"}).Text, `"data":[]`)
	})
}

func withSource(t *testing.T, source string) string {
	t.Helper()
	return folder(t, "lotse.yaml", strings.Replace(notes, "{sqlite: notes.db, seed: seed.sql}", source, 1))
}

func TestMistakesInAServerSource(t *testing.T) {
	for source, want := range map[string]string{
		`{postgres: "postgres://app:hunter2@localhost/shop"}`:        "a password does not belong",
		`{postgres: "${DB:-postgres://app:hunter2@localhost/shop}"}`: "a password does not belong",
		`{postgres: "host=localhost password=${PW:-hunter2}"}`:       "a password does not belong",
		`{mysql: "app:hunter2@tcp(${HOST:-localhost})/shop"}`:        "a password does not belong",
		`{mysql: "postgres://localhost/shop"}`:                       "a MySQL DSN looks like",
		`{mysql: "${DB}"}`:                                           "the environment variable DB is not set",
		`{mysql: "mysql://localhost/shop", seed: seed.sql}`:          "only an sqlite source",
		`{mysql: "mysql://localhost/shop", sqlite: notes.db}`:        "a source is one database",
	} {
		got := mistakes(t, withSource(t, source))
		if !strings.Contains(got, "lotse.yaml:4: "+want) || strings.Count(got, "lotse.yaml:") != 1 || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", source, got)
		}
	}
}

func TestStatementsAreLexedForTheirSourceEvenOffline(t *testing.T) {
	text := strings.NewReplacer("{sqlite: notes.db, seed: seed.sql}", `{postgres: "postgres://app:${PW}@${HOST}:${PORT}/shop"}`,
		"WHERE id = :id", "WHERE id = :id AND tags ? $$ :no $$").Replace(notes)
	app, err := manifest.Load(folder(t, "lotse.yaml", text), manifest.Options{Offline: true})
	must(t, err)
	_, err = app.Freeze(quiet)
	must(t, err)
}

func TestThePasswordOfADSNStaysOutOfTheLog(t *testing.T) {
	d := databases.New(t, sqldb.DialectPostgres)
	password := sqldb.Password(d.DSN)
	// The database quotes the unknown table, whose name happens to be the password.
	text := strings.NewReplacer("{sqlite: notes.db, seed: seed.sql}", `{postgres: "${DB}"}`, "FROM notes", `FROM "`+password+`"`).Replace(notes)
	s := serve(t, folder(t, "lotse.yaml", text), manifest.Options{LookupEnv: environment("DB", d.DSN)})
	s.Fails("Misconfigured", "get", args{"id": 1})
	if log := s.Log(); strings.Contains(log, password) || !strings.Contains(log, "does not exist") {
		t.Error(log)
	}
}
