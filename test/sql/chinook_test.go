package sql_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/client"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
)

// chinook fills a database. MariaDB gets SQLite's script, in its own quotes.
func chinook(t *testing.T, db databases.Database) {
	if db.Dialect == sqldb.DialectPostgres {
		_, script, _ := strings.Cut(unpackShared(t, "data/sql/Chinook_PostgreSql.sql.gz"), `\c chinook;`)
		db.Exec(t, script)
		return
	}
	script := unpackShared(t, "data/sql/Chinook_Sqlite.sql.gz")
	if db.Dialect == sqldb.DialectMySQL {
		script = regexp.MustCompile(`\[(\w+)\]`).ReplaceAllString(script, "`$1`")
		script = "SET foreign_key_checks = 0, sql_mode = 'NO_BACKSLASH_ESCAPES';" + strings.ReplaceAll(script, "NVARCHAR", "VARCHAR")
	}
	db.Exec(t, script)
}

// create runs the binary's import, and returns the connector's folder.
func create(t testing.TB, db databases.Database, flags ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "db")
	if output, err := exec.Command(testenv.Lotse(t), append([]string{"create", dir, "--vector", "sql", "--from", db.DSN}, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

// connect serves a connector from the binary, and returns a way to call it as a host does.
func connect(t *testing.T, db databases.Database, dir string) func(tool string, call args) string {
	serve := client.Command{Args: []string{testenv.Lotse(t), "serve", dir}, Env: append(testenv.Env(t), "DB_DSN="+db.DSN)}
	c, err := client.Connect(t.Context(), serve, client.Options{Name: "test", Version: "0"})
	noError(t, err)
	t.Cleanup(c.Close)
	return func(tool string, call args) string {
		arguments, err := json.Marshal(call)
		noError(t, err)
		result, err := c.Call(t.Context(), client.Call{Tool: tool, Arguments: arguments})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].Text
	}
}

var innerCapital = regexp.MustCompile(`([a-z])([A-Z])`)

func TestChinookQuestionsTakeOneQueryAndMatchPlainSQL(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		spelt := func(text string) string {
			if db.Dialect == sqldb.DialectPostgres {
				return innerCapital.ReplaceAllString(text, "${1}_$2")
			}
			return text
		}
		chinook(t, db)
		db.Exec(t, spelt("UPDATE InvoiceLine SET Quantity = 1 + InvoiceLineId % 5"))
		call := connect(t, db, create(t, db))
		wantText(t, call("describe", args{}), "artist: one ", "invoice_lines: many ", `"has_more":false`)

		const artists = `SELECT a.Name, round(sum(l.UnitPrice * l.Quantity), 2) AS revenue FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId
			JOIN Album b ON b.AlbumId = t.AlbumId JOIN Artist a ON a.ArtistId = b.ArtistId GROUP BY a.Name ORDER BY 2 DESC LIMIT 5`
		const countries = `SELECT i.BillingCountry, round(sum((SELECT sum(l.UnitPrice * l.Quantity) FROM InvoiceLine l WHERE l.InvoiceId = i.InvoiceId)), 2), round(sum(i.Total), 2), count(*)
			FROM Invoice i WHERE i.InvoiceDate >= '2023-01-01' AND i.InvoiceDate < '2024-01-01' GROUP BY i.BillingCountry ORDER BY 2 DESC, 1`
		const lines = "albums.tracks.invoice_lines"
		for _, c := range []struct {
			query args
			limit int
			plain string
		}{
			{ask("InvoiceLine", "track.album.artist.Name | sum(UnitPrice * Quantity) as revenue", "order_by", "revenue desc"), 5, artists},
			{ask("Artist", "Name | sum("+lines+".UnitPrice * "+lines+".Quantity) as revenue", "order_by", "revenue desc"), 5, artists},
			{ask("Invoice", "BillingCountry | sum(invoice_lines.UnitPrice * invoice_lines.Quantity) as revenue | sum(Total) | count(*)",
				"where", "year(InvoiceDate) = 2023", "order_by", "revenue desc"), 50, countries},
		} {
			c.query["limit"] = c.limit
			text := call("query", c.query)
			got := cellsOf(t, nil, lotsetest.Result{Text: text, Page: &lotsetest.Page{}})
			if want := stored(t, db, spelt(c.plain)); got != want || strings.Count(want, ";") < 4 {
				t.Errorf("%s\nwant %s", text, want)
			}
		}

		all := call("query", args{"table": "Track"})
		if wantText(t, all, `"has_more":true`); tokens.Count(t, all) > 5000 {
			t.Errorf("all tracks cost %d tokens", tokens.Count(t, all))
		}
		wantText(t, call("delete", args{"table": "Artist", "id": 1}), `no tool "delete"`)
	})
}
