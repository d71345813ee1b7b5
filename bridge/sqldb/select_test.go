package sqldb_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

// trillionRows never ends within a test, so returning at all shows that it was not read to its end.
var trillionRows = byDialect{
	sqlite:   "(WITH RECURSIVE c(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM c) SELECT seq FROM c) AS s",
	postgres: "(SELECT generate_series(1, 1000000000000) AS seq) AS s",
	mysql:    "seq_1_to_1000000000000",
}

func selectAs(t *testing.T, db *sqldb.DB, lexer sqldb.Dialect, text string, skip, limit int) (grid sqldb.Grid, more bool, err error) {
	t.Helper()
	st, err := lexer.Parse(text)
	must(t, err)
	err = db.Read(t.Context(), func(tx *sqldb.Tx) error {
		grid, more, err = tx.Select(t.Context(), st, skip, limit)
		// The transaction goes on, and its results are not cut.
		if after, err := tx.Query(t.Context(), "SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5"); len(after.Rows) != 5 && grid.Columns != nil {
			t.Errorf("after %s: %v, %s", text, after, logged(err))
		}
		return err
	})
	return grid, more, err
}

func TestSelectWindowsAnyRead(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (n INTEGER, day DATE); INSERT INTO t (n) VALUES (1), (2), (3), (4); UPDATE t SET day = '2026-01-31'")
		db := d.Open(t)
		cases := map[string]string{
			"SELECT n FROM t ORDER BY n DESC; -- the end":                            "{[n] [[3] [2]]} true",
			"/* first */ -- more\nWITH c AS (SELECT n FROM t) SELECT * FROM c":       "{[n] [[2] [3]]} true",
			"SELECT n FROM t ORDER BY n DESC LIMIT 3":                                "{[n] [[3] [2]]} false",
			"SELECT a.n, b.n, a.day FROM t a, t b WHERE b.n = 4 AND a.n < 3":         "{[n n day] [[2 4 2026-01-31]]} false",
			"SELECT n FROM t WHERE n > 9":                                            "{[n] []} false",
			"SELECT n FROM t UNION SELECT 0 ORDER BY 1":                              "{[n] [[1] [2]]} true",
			"SELECT seq FROM " + trillionRows[d.Dialect]:                             "{[seq] [[2] [3]]} true",
			"SELECT seq FROM " + trillionRows[d.Dialect] + " LIMIT 900000000000":     "{[seq] [[2] [3]]} true",
			"SELECT n FROM t WHERE n <= (SELECT count(*) FROM t) ORDER BY n LIMIT 4": "{[n] [[2] [3]]} true",
		}
		cases["WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 3) SELECT n, sum(n) OVER (ORDER BY n) AS s FROM c ORDER BY s"] = "{[n s] [[2 3] [3 6]]} false"
		if d.Dialect != sqlite {
			cases["(SELECT n FROM t) UNION (SELECT 0) ORDER BY 1"] = "{[n] [[1] [2]]} true"
		}
		for text, want := range cases {
			grid, more, err := selectAs(t, db, d.Dialect, text, 1, 2)
			if got := fmt.Sprint(grid, more); err != nil || got != want {
				t.Errorf("%s: got %s, %s", text, got, logged(err))
			}
		}
	})
}

func TestAMistakeInASelectHasAReason(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (n INTEGER)")
		db := d.Open(t)
		for text, reason := range map[string]string{
			"SELECT colour FROM t":    "colour",
			"SELECT * FROM nowhere":   "nowhere",
			"SELECT n FROM t WHERE ,": "syntax",
			"SELECT :name":            ":name",
			"DELETE FROM t":           "only a SELECT",
		} {
			_, _, err := selectAs(t, db, d.Dialect, text, 0, 1)
			if wantFault(t, err, sqldb.CodeInvalidStatement); !strings.Contains(sqldb.Reason(err), reason) {
				t.Errorf("%s: %q", text, sqldb.Reason(err))
			}
		}
	})
}

const configure = "CREATE FUNCTION configure(text, text) RETURNS text LANGUAGE sql AS 'SELECT set_config($1, $2, false)'"

func TestASelectCannotLiftReadOnlyToMoveASequence(t *testing.T) {
	d := databases.New(t, postgres)
	d.Exec(t, "CREATE SEQUENCE s")
	db := d.Open(t)
	for _, lift := range []string{
		"1",
		"SET_CONFIG('transaction_read_only', NULL, true)",
		`U&"set\005fconfig"('transaction_read_only', NULL, true)`,
		"query_to_xml('SELECT set_' || 'config(''transaction_read_only'', NULL, true)', true, true, '')",
		"ts_stat('SELECT set_' || 'config(''transaction_read_only'', NULL, true)::tsvector')",
	} {
		_, _, err := selectAs(t, db, postgres, "SELECT "+lift+", setval('s', 9)", 0, 1)
		wantFault(t, err, sqldb.CodeInvalidStatement)
		wantRows(t, db, "[[1]]", "SELECT last_value FROM s")
	}
}

// SQLite's lexer stands for a fault in ours: it takes what follows [ or /*! for a name or a comment.
func TestTheServerItselfHoldsASelectToOneRead(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1);"+byDialect{
			postgres: "CREATE FUNCTION wipe() RETURNS INTEGER LANGUAGE plpgsql AS $$ BEGIN DELETE FROM t; RETURN 1; END $$;" + configure,
			mysql:    "CREATE FUNCTION wipe() RETURNS INTEGER BEGIN DELETE FROM t; RETURN 1; END",
		}[d.Dialect])
		db, file := d.Open(t), ""
		attempts := []string{
			"SELECT ARRAY[length(']')]; COMMIT; DELETE FROM t; SELECT ''''; --'",
			"SELECT ARRAY[length(']')] INTO made --'",
			"WITH a AS (SELECT ARRAY[length(']')]), b AS (DELETE FROM t) SELECT 1 --') SELECT 1",
			"SELECT configure('transaction_read_only', 'off'), wipe()",
			"SELECT configure('transaction_read_only', NULL), wipe()",
		}
		if d.Dialect == mysql {
			grid, err := query(t.Context(), db.Read, "SELECT @@secure_file_priv")
			must(t, err)
			file = grid.Rows[0][0].(string) + "written"
			attempts = []string{
				`SELECT '\''; COMMIT; DELETE FROM t; -- '`,
				"SELECT n /*! INTO OUTFILE '" + file + "' */ FROM t",
				"SELECT n /*! INTO DUMPFILE '" + file + "' */ FROM t",
				"SELECT n /*! INTO @kept */ FROM t",
			}
		}
		for _, text := range append(attempts, "SELECT wipe()") {
			_, _, err := selectAs(t, db, sqlite, text, 0, 1)
			wantFault(t, err, sqldb.CodeInvalidStatement)
		}
		wantRows(t, db, "[[1]]", "SELECT n FROM t")
		if _, err := os.Stat(file); err == nil {
			t.Error("a file was written")
		}
	})
}

func TestNothingOfASelectOutlivesItsCall(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		if d.Dialect == postgres {
			d.Exec(t, configure)
		}
		db := d.Open(t)
		_, _, err := selectAs(t, db, d.Dialect, byDialect{
			postgres: "SELECT configure('lotse.kept', 'yes'), pg_advisory_lock(7)",
			mysql:    "SELECT @kept := 'yes', GET_LOCK('seven', 0)",
		}[d.Dialect], 0, 1)
		must(t, err)
		wantRows(t, db, "[[<nil>]]", byDialect{postgres: "SELECT current_setting('lotse.kept', true)", mysql: "SELECT @kept"}[d.Dialect])
		d.Exec(t, byDialect{postgres: "SELECT pg_advisory_lock(7)", mysql: "SELECT GET_LOCK('seven', 86400)"}[d.Dialect])
	})
}

func TestSelectRefusesAHugeValue(t *testing.T) {
	for dialect, text := range (byDialect{sqlite: "SELECT zeroblob(70000000)", postgres: "SELECT repeat('x', 70000000)"}) {
		_, _, err := selectAs(t, databases.New(t, dialect).Open(t), dialect, text, 0, 1)
		wantFault(t, err, fault.CodeResultTooLarge)
	}
}

func TestReadableKnowsColumnsAndRoles(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		user, limited := d.Account(t)
		d.Exec(t, strings.ReplaceAll(`
			CREATE TABLE people (name TEXT, hash TEXT, salary INTEGER); CREATE TABLE vault (pin TEXT);
			GRANT SELECT (name) ON people TO @; CREATE ROLE @_payroll; GRANT SELECT (salary) ON people TO @_payroll;`+byDialect{
			postgres: "ALTER ROLE @ NOINHERIT; GRANT @_payroll TO @", mysql: "GRANT @_payroll TO @",
		}[d.Dialect], "@", user))
		db, schema := limited.Open(t), byDialect{postgres: "public", mysql: d.Name}[d.Dialect]
		must(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
			for name, want := range map[[3]string]bool{
				{"", "people", "name"}: true, {schema, "people", "salary"}: true, {"", "people", ""}: true,
				{"", "people", "hash"}: false, {schema, "vault", ""}: false, {"", "vault", "pin"}: false,
				{"", "people", "none"}: false, {"", "no'ne`\"", ""}: false, {"none", "people", "name"}: false,
			} {
				if got, err := tx.Readable(t.Context(), name[0], name[1], name[2]); err != nil || got != want {
					t.Errorf("%q: got %v, %s", name, got, logged(err))
				}
			}
			return nil
		}))
		for _, column := range []string{"hash", "salary"} { // asking has not switched the role
			_, err := query(t.Context(), db.Read, "SELECT "+column+" FROM people")
			if wantFault(t, err, fault.CodeForbidden); strings.Contains(err.Error(), column) {
				t.Error(err)
			}
		}
	})
}

func TestAPartitionMakesItsTableReadable(t *testing.T) {
	d := databases.New(t, postgres)
	user, limited := d.Account(t)
	d.Exec(t, "CREATE TABLE t (pin TEXT) PARTITION BY LIST (pin); CREATE TABLE part PARTITION OF t DEFAULT; GRANT SELECT ON part TO "+user)
	must(t, limited.Open(t).Read(t.Context(), func(tx *sqldb.Tx) error {
		readable, err := tx.Readable(t.Context(), "", "t", "pin")
		if !readable {
			t.Error("its rows can be read through the partition")
		}
		return err
	}))
}
