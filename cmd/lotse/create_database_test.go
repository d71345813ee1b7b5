package main

import (
	"os"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

func TestCreateFromAnSQLiteFile(t *testing.T) {
	w := newWorkshop(t)
	const script = "CREATE TABLE notes (id INTEGER PRIMARY KEY, team TEXT); INSERT INTO notes VALUES (1, 'red'), (2, 'blue');"
	for _, name := range []string{"my shop.db", "${odd}.db"} {
		db := sqldb.SQLite(w.path(name), func() (string, error) { return script, nil })
		w.must(db.Read(t.Context(), func(*sqldb.Tx) error { return nil }))
		w.must(db.Close())
	}
	w.lotse(0, "create", "odd", "--vector", "sql", "--from", "file:./${odd}.db")
	w.has(w.lotse(0, "call", "odd", "query", "table=notes"), "blue")

	w.has(w.lotse(0, "create", "db", "--vector", "sql", "--from", "my shop.db", "--tenant-column", "team"), "Imported 1 table,", "lotse call db --tenant TENANT describe")
	inside := workshop{t, w.path("db")}
	rows := inside.lotse(0, "call", ".", "--tenant", "red", "query", "table=notes")
	w.has(rows, "red")
	w.lacks(rows, "blue")
	inside.changesNothing(0, "up to date", "create", ".", "--update")
	w.has(w.lotse(0, "create", "db", "--update", "--tenant-column=", "--sql"), "Tools added:\n  sql", "no longer bound")
	w.has(w.lotse(0, "call", "db", "sql", "sql=SELECT team FROM notes"), "blue")
}

func TestCreateNamesWhatIsNoDatabase(t *testing.T) {
	w := newWorkshop(t)
	w.write("dump.txt", "-- a dump\nCREATE TABLE t (a);")
	w.write("notes.csv", "a,b\n")
	w.write("empty.db", "")
	for from, want := range map[string]string{
		"missing.db": "there is no file missing.db", "dump.txt": "SQL script or dump", "notes.csv": "not an SQLite database", "empty.db": "is empty", ".": "is a folder",
		"app:hunter2@localhost": "neither a postgres://", "redis://app:hunter2@127.0.0.1:1": "must be a postgres://",
	} {
		output := w.lotse(1, "create", "db", "--vector", "sql", "--from", from)
		w.has(output, want)
		w.lacks(output, "hunter2")
	}
	for _, name := range []string{"missing.db", "db"} {
		if _, err := os.Stat(w.path(name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
	w.has(w.lotse(2, "create", "db", "--vector", "sql"), "needs --from")
	w.has(w.lotse(2, "create", "db", "--vector", "sql", "--db", "x"), "--db is only for --vector prisma")
}

func TestCreateWritesADSNOnlyWithoutAPassword(t *testing.T) {
	w := newWorkshop(t)
	w.write("s.prisma", "model M {\n id Int @id\n}")
	w.lotse(0, "create", "db", "--vector", "prisma", "--from", "s.prisma", "--db", "postgres://app@127.0.0.1:1/shop")
	w.has(w.read("db/lotse.yaml"), "${DB_DSN:-postgres://app@127.0.0.1:1/shop}")
	for _, dsn := range []string{"postgres://app:hunter2@127.0.0.1:1/shop", "host=127.0.0.1 port=1 sslpassword=hunter2"} {
		report := w.lotse(0, "create", "db", "--update", "--db", dsn)
		w.has(w.read("db/lotse.yaml"), "${DB_DSN}")
		w.lacks(report+w.read("db/lotse.yaml")+w.read("db/lotse.import.json"), "hunter2")
	}
}
