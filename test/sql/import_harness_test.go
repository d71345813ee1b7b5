package sql_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/scaffold"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

// creation is a connector that create has made.
type creation struct {
	*testing.T
	dir, dsn, report string
}

func tryCreate(t *testing.T, vector string, r scaffold.Request) (*creation, error) {
	r.Dir = filepath.Join(t.TempDir(), "db")
	project, err := scaffold.Vectors[vector](t.Context(), r)
	if err != nil {
		return nil, err
	}
	c := &creation{t, r.Dir, r.From, project.Report}
	if vector == "prisma" {
		c.dsn = r.DB
	}
	return c, project.Write(r.Dir)
}

func createFrom(t *testing.T, vector string, r scaffold.Request) *creation {
	t.Helper()
	c, err := tryCreate(t, vector, r)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// createFromScript takes a script in PostgreSQL's quoting.
func createFromScript(t *testing.T, db databases.Database, script string, r scaffold.Request) *creation {
	t.Helper()
	runQuoted(t, db, script)
	r.From = db.DSN
	return createFrom(t, "sql", r)
}

func runQuoted(t *testing.T, db databases.Database, script string) {
	t.Helper()
	serial := map[sqldb.Dialect]string{sqldb.DialectSQLite: "INTEGER", sqldb.DialectPostgres: "SERIAL", sqldb.DialectMySQL: "INTEGER AUTO_INCREMENT"}
	if db.Dialect == sqldb.DialectMySQL {
		script = "SET sql_mode = 'ANSI_QUOTES';" + script
	}
	db.Exec(t, strings.ReplaceAll(script, "SERIAL", serial[db.Dialect]))
}

func (c *creation) serve() *lotsetest.Server {
	c.Helper()
	app, err := manifest.Load(c.dir, manifest.Options{LookupEnv: func(name string) (string, bool) {
		if name == "DB_DSN" && sqldb.Password(c.dsn) != "" {
			return c.dsn, true
		}
		return "", false
	}})
	if err != nil {
		c.Fatal(err)
	}
	return lotsetest.New(c.T, app)
}

// update returns how many files it changed.
func (c *creation) update(change func(*scaffold.Request)) int {
	c.Helper()
	c.Setenv("DB_DSN", c.dsn)
	u, err := scaffold.OpenUpdate(c.dir)
	if err != nil {
		c.Fatal(err)
	}
	if change != nil {
		change(&u.Request)
	}
	revision, err := u.Prepare(c.Context())
	if err == nil {
		c.report, err = revision.Report, revision.Write(c.dir)
	}
	if err != nil {
		c.Fatal(err)
	}
	return len(revision.Edits)
}

func (c *creation) text() string {
	c.Helper()
	data, err := os.ReadFile(filepath.Join(c.dir, manifest.FileName))
	if err != nil {
		c.Fatal(err)
	}
	return string(data)
}

// edit takes pairs of old and new text.
func (c *creation) edit(pairs ...string) {
	c.Helper()
	text := c.text()
	for i := 0; i < len(pairs); i += 2 {
		c.has(text, pairs[i])
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	if err := os.WriteFile(filepath.Join(c.dir, manifest.FileName), []byte(text), 0o600); err != nil {
		c.Fatal(err)
	}
}

func (c *creation) has(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (c *creation) lacks(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			c.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// yields compares a call's data, whose keys are then in alphabetical order.
func (c *creation) yields(server *lotsetest.Server, tool, arguments, want string) {
	c.Helper()
	result := server.CallJSON(tool, arguments)
	if got, _ := json.Marshal(result.Data); string(got) != want {
		c.Errorf("%s %s\n got %s\nwant %s\n%s", tool, arguments, result.Text, want, server.Log())
	}
}
