package sqldb_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func TestDataErrorsSteerAndRevealNothing(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, `
			CREATE TABLE parent (
				id INTEGER PRIMARY KEY, label VARCHAR(9) NOT NULL, `+d.Dialect.Quote("To ken")+` VARCHAR(9) DEFAULT 'SECRET', amount SMALLINT,
				CHECK (label <> 'bad'), UNIQUE (label, `+d.Dialect.Quote("To ken")+`));
			CREATE TABLE child (owner INTEGER, FOREIGN KEY (owner) REFERENCES parent (id));
			INSERT INTO parent (id, label) VALUES (1, 'SECRET'); INSERT INTO child VALUES (1);`+byDialect{
			sqlite: "CREATE TRIGGER guard BEFORE UPDATE ON child BEGIN SELECT RAISE(ABORT, 'SECRET'); END",
			postgres: `CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE check_violation USING MESSAGE = 'SECRET'; END $$;
				CREATE TRIGGER guard BEFORE UPDATE ON child FOR EACH ROW EXECUTE FUNCTION guard()`,
			mysql: "CREATE TRIGGER guard BEFORE UPDATE ON child FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'SECRET'",
		}[d.Dialect])
		db := d.Open(t)
		everywhere := func(columns string) byDialect { return byDialect{sqlite: columns, postgres: columns, mysql: columns} }
		for _, c := range []struct {
			text, code string
			blamed     byDialect
		}{
			{"INSERT INTO parent (id, label) VALUES (2, 'SECRET')", sqldb.CodeAlreadyExists, everywhere("label,To ken")},
			{"INSERT INTO parent (id, label) VALUES (1, 'a')", sqldb.CodeAlreadyExists, everywhere("id")},
			{"INSERT INTO parent (id) VALUES (2)", sqldb.CodeValueRequired, everywhere("label")},
			{"UPDATE parent SET label = NULL", sqldb.CodeValueRequired, everywhere("label")},
			{"UPDATE parent SET label = 'bad'", sqldb.CodeRejected, nil},
			{"UPDATE child SET owner = 1", sqldb.CodeRejected, nil},
			{"INSERT INTO child VALUES (7)", sqldb.CodeReference, byDialect{postgres: "owner", mysql: "owner"}},
			{"DELETE FROM parent", sqldb.CodeReference, byDialect{postgres: "id"}},
			{"UPDATE parent SET label = 'SECRET and more'", sqldb.CodeInvalidValue, byDialect{mysql: "label"}},
			{"UPDATE parent SET amount = 70000", sqldb.CodeInvalidValue, byDialect{mysql: "amount"}},
			{"UPDATE parent SET amount = 'SECRET'", sqldb.CodeInvalidValue, byDialect{mysql: "amount"}},
			{"UPDATE parent SET amount = CAST(label AS INTEGER)", sqldb.CodeInvalidValue, nil},
			{"UPDATE parent SET amount = 1 / 0", sqldb.CodeInvalidValue, nil},
		} {
			if d.Dialect == sqlite && c.code == sqldb.CodeInvalidValue {
				continue // it stores anything anywhere
			}
			_, err := exec(t.Context(), db.Write, c.text)
			wantFault(t, err, c.code)
			if blamed := strings.Join(sqldb.Blamed(err), ","); blamed != c.blamed[d.Dialect] {
				t.Errorf("%s blames %q", c.text, blamed)
			}
			for _, name := range []string{"label", "To ken", "amount", "owner"} {
				if strings.Contains(err.Error(), name) || strings.Contains(logged(err), "SECRET") {
					t.Errorf("%s: %s", c.text, logged(err))
				}
			}
		}
	})
}

func TestAConstraintThatFailsAtTheCommitIsNotApplied(t *testing.T) {
	d := databases.New(t, postgres)
	d.Exec(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED, "e-mail" VARCHAR(9));
		CREATE UNIQUE INDEX ON t (lower("e-mail"))`)
	db := d.Open(t)
	_, err := exec(t.Context(), db.Write, "INSERT INTO t VALUES (1, 2)")
	wantFault(t, err, sqldb.CodeReference)
	_, err = exec(t.Context(), db.Write, "INSERT INTO t VALUES (1, NULL, 'a'), (2, NULL, 'A')")
	if blamed := sqldb.Blamed(err); len(blamed) != 1 || blamed[0] != "e-mail" {
		t.Errorf("an index on an expression blames %q", blamed)
	}
}

func TestADeadlockIsBusyAndTheLoserRunsAgain(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (1, 0), (2, 0);"+
			byDialect{postgres: "ALTER DATABASE " + d.Name + " SET deadlock_timeout = '10ms'"}[d.Dialect])
		db, failures := d.Open(t), make(chan error, 100)
		var bothHoldOne, done sync.WaitGroup
		bothHoldOne.Add(2)
		for _, ids := range [][]int64{{1, 2}, {2, 1}} {
			meet := sync.OnceFunc(func() { bothHoldOne.Done(); bothHoldOne.Wait() })
			done.Go(func() {
				err := db.Write(t.Context(), func(tx *sqldb.Tx) error {
					for _, id := range ids {
						if _, err := tx.Exec(t.Context(), numbered(d.Dialect, "UPDATE t SET n = n + 1 WHERE id = ?"), id); err != nil {
							failures <- err
							return err
						}
						meet()
					}
					return nil
				})
				if err != nil {
					t.Error(logged(err))
				}
			})
		}
		done.Wait()
		if failure, ok := errors.AsType[*fault.Error](<-failures); !ok || failure.Code != fault.CodeBusy || failure.RetryAfter == 0 {
			t.Errorf("got %#v", failure)
		}
		wantRows(t, db, "[[2] [2]]", "SELECT n FROM t")
	})
}
