package sqldb_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func TestMain(m *testing.M) { databases.Main(m) }

type byDialect map[sqldb.Dialect]string

const (
	sqlite   = sqldb.DialectSQLite
	postgres = sqldb.DialectPostgres
	mysql    = sqldb.DialectMySQL
)

// numbered turns each ? into the dialect's placeholder.
func numbered(d sqldb.Dialect, text string) string {
	parts := strings.Split(text, "?")
	for i := 1; i < len(parts); i++ {
		parts[i] = d.Placeholder(i) + parts[i]
	}
	return strings.Join(parts, "")
}

func query(ctx context.Context, in transact, text string, values ...any) (grid sqldb.Grid, err error) {
	err = in(ctx, func(tx *sqldb.Tx) error {
		grid, err = tx.Query(ctx, numbered(tx.Dialect(), text), values...)
		return err
	})
	return grid, err
}

func exec(ctx context.Context, in transact, text string, values ...any) (change sqldb.Change, err error) {
	err = in(ctx, func(tx *sqldb.Tx) error {
		change, err = tx.Exec(ctx, numbered(tx.Dialect(), text), values...)
		return err
	})
	return change, err
}

func wantRows(t *testing.T, db *sqldb.DB, want, text string, values ...any) {
	t.Helper()
	grid, err := query(t.Context(), db.Read, text, values...)
	if must(t, err); fmt.Sprint(grid.Rows) != want {
		t.Errorf("%s: got %v, want %s", text, grid.Rows, want)
	}
}

// logged is all that the agent and the operator's log get to see of an error.
func logged(err error) (text string) {
	for ; err != nil; err = errors.Unwrap(err) {
		text += err.Error() + "\n"
	}
	return text
}

// await waits for what another process does. It has no limit but the test's own.
func await(done func() bool) {
	for !done() {
		time.Sleep(5 * time.Millisecond)
	}
}
