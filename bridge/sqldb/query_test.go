package sqldb_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/model"
)

func TestColumnsKeepTheirOrderAndMayShareAName(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (z INTEGER, day DATE); INSERT INTO t VALUES (1, '2026-01-31'), (2, '2026-02-01')")
		db := d.Open(t)
		const pair = "SELECT a.z, a.day, b.day, b.z FROM t a, t b WHERE a.z < b.z AND a.z = ?"
		grid, err := query(t.Context(), db.Read, pair, int64(1))
		if must(t, err); fmt.Sprint(grid) != "{[z day day z] [[1 2026-01-31 2026-02-01 2]]}" {
			t.Errorf("got %v", grid)
		}
		grid, err = query(t.Context(), db.Read, pair, int64(9))
		if must(t, err); fmt.Sprint(grid) != "{[z day day z] []}" {
			t.Errorf("without a row: %v", grid)
		}
		_, err = run(t.Context(), db.Read, nil, "SELECT a.z, b.z FROM t a, t b")
		wantFault(t, err, sqldb.CodeMisconfigured)
	})
}

func TestHostileNamesAndValuesStayText(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		const hostile = "a\"`'); DROP TABLE t; -- $1 ? :b \\ /* é"
		db, name := d.Open(t), d.Dialect.Quote(hostile)
		d.Exec(t, "CREATE TABLE "+name+" ("+name+" TEXT)")
		must(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
			grid, err := tx.Query(t.Context(), "INSERT INTO "+name+" VALUES ("+d.Dialect.Placeholder(1)+") RETURNING "+name, hostile+"😀")
			if want := (sqldb.Grid{Columns: []string{hostile}, Rows: [][]any{{hostile + "😀"}}}); !reflect.DeepEqual(grid, want) {
				t.Errorf("got %q", grid)
			}
			return err
		}))
	})
}

func TestAChangeCountsTheRowsThatMatch(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		id := byDialect{sqlite: "INTEGER", postgres: "SERIAL", mysql: "INTEGER AUTO_INCREMENT"}[d.Dialect]
		d.Exec(t, "CREATE TABLE t (id "+id+" PRIMARY KEY, n INTEGER); INSERT INTO t (n) VALUES (5)")
		db := d.Open(t)
		added, err := exec(t.Context(), db.Write, "INSERT INTO t (n) VALUES (?)", int64(5))
		if must(t, err); added.Rows != 1 || d.Dialect != postgres && added.InsertID != 2 {
			t.Errorf("got %+v", added)
		}
		if same, err := exec(t.Context(), db.Write, "UPDATE t SET n = 5"); err != nil || same.Rows != 2 {
			t.Errorf("got %+v, %v", same, err)
		}
	})
}

func TestAReadCannotWriteOrCommit(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)")
		db := d.Open(t)
		_, err := exec(t.Context(), db.Read, "DELETE FROM t")
		wantFault(t, err, fault.CodeForbidden)
		for _, text := range []string{"COMMIT; DELETE FROM t", "SELECT 1; COMMIT; DELETE FROM t", "SELECT 1\x00; DELETE FROM t"} {
			_, err = exec(t.Context(), db.Read, text)
			wantFault(t, err, sqldb.CodeMisconfigured)
			_, err = query(t.Context(), db.Write, text)
			wantFault(t, err, sqldb.CodeMisconfigured)
		}
		wantRows(t, db, "[[1]]", "SELECT n FROM t")
	})
}

func TestAReadHasOneSnapshotAndTheNextAFreshOne(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, byDialect{sqlite: "PRAGMA journal_mode = wal;"}[d.Dialect]+"CREATE TABLE t (n INTEGER)")
		db := d.Open(t)
		must(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
			for range 2 {
				if grid, err := tx.Query(t.Context(), "SELECT n FROM t"); err != nil || len(grid.Rows) > 0 {
					t.Errorf("got %v, %v", grid, err)
				}
				d.Exec(t, "INSERT INTO t VALUES (1)")
			}
			return nil
		}))
		wantRows(t, db, "[[1] [1]]", "SELECT n FROM t")
	})
}

func TestWhatAWriteHasReadStaysTrue(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (1, 0)")
		db := d.Open(t)
		var rivals sync.WaitGroup
		for range 4 {
			rivals.Go(func() {
				err := db.Write(t.Context(), func(tx *sqldb.Tx) error {
					grid, err := tx.Query(t.Context(), "SELECT n FROM t WHERE id = 1")
					if err == nil {
						_, err = tx.Exec(t.Context(), numbered(d.Dialect, "UPDATE t SET n = ? WHERE id = 1"), grid.Rows[0][0].(int64)+1)
					}
					return err
				})
				if err != nil {
					t.Error(logged(err))
				}
			})
		}
		rivals.Wait()
		wantRows(t, db, "[[4]]", "SELECT n FROM t")
	})
}

func TestAFailedStatementDoomsAWriteEvenIfItIsIgnored(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (n INTEGER PRIMARY KEY)")
		db := d.Open(t)
		err := db.Write(t.Context(), func(tx *sqldb.Tx) error {
			for _, n := range []string{"1", "1", "2"} {
				_, _ = tx.Exec(t.Context(), "INSERT INTO t VALUES ("+n+")")
			}
			return nil
		})
		wantFault(t, err, sqldb.CodeAlreadyExists)
		wantRows(t, db, "[]", "SELECT n FROM t")
	})
}

func TestATableWithoutTransactionsIsNotCalledUnchanged(t *testing.T) {
	d := databases.New(t, mysql)
	d.Exec(t, "CREATE TABLE t (n INTEGER PRIMARY KEY) ENGINE = MyISAM")
	_, err := run(t.Context(), d.Open(t).Write, nil, "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (1)")
	if failure, ok := errors.AsType[*fault.Error](err); !ok || failure.Applied != fault.AppliedUnknown {
		t.Errorf("got %#v", err)
	}
}

func TestNamedParametersWorkOnEachDatabase(t *testing.T) {
	databases.Each(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, "CREATE TABLE t (id INTEGER, name VARCHAR(9)); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')")
		db := d.Open(t)
		inList := byDialect{
			sqlite: "id IN (SELECT value FROM json_each(:ids))", postgres: "id = ANY(:ids) AND to_jsonb(id) <@ :ids", mysql: "JSON_CONTAINS(:ids, id)",
		}[d.Dialect]
		_, err := run(t.Context(), db.Write, model.Args{"given": true, "name": "z", "ids": []any{int64(1), int64(3)}},
			"UPDATE t SET name = CASE WHEN :given THEN :name ELSE name END WHERE "+inList)
		must(t, err)
		for name, want := range map[any]int64{nil: 3, "z": 2} {
			rows, err := run(t.Context(), db.Read, model.Args{"name": name}, "SELECT * FROM t WHERE :name IS NULL OR name = :name")
			if must(t, err); rows.Count != want {
				t.Errorf("name %v: %v", name, rows)
			}
		}
		if d.Dialect != sqlite {
			rows, err := run(t.Context(), db.Write, nil, "SELECT id FROM t WHERE id = 2 FOR UPDATE")
			if must(t, err); rows.Count != 1 {
				t.Errorf("got %v", rows)
			}
		}
	})
}

func TestAHugeResultFailsAndLeavesTheDatabaseUsable(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		db := d.Open(t)
		_, err := query(t.Context(), db.Read, "SELECT repeat('x', 1000000) FROM "+trillionRows[d.Dialect])
		wantFault(t, err, fault.CodeResultTooLarge)
		wantRows(t, db, "[[1]]", "SELECT 1")
		await(func() bool { return running(t, db, "repeat(") == 0 })
	})
}

func TestPagesFollowEachDatabasesOwnOrder(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, byDialect{
			postgres: `CREATE TYPE size AS ENUM ('small', 'medium', 'large');
				CREATE TABLE t (id INTEGER, size size, ratio REAL, price NUMERIC(30, 2), seen TIMESTAMPTZ(3), flag BOOLEAN, words TEXT, bytes BYTEA)`,
			mysql: `CREATE TABLE t (id INTEGER, size ENUM('small', 'medium', 'large'), ratio FLOAT, price DECIMAL(30, 2), seen TIMESTAMP(3) NULL,
				flag BOOLEAN, words VARCHAR(400), bytes VARBINARY(9), KEY (size), KEY (ratio))`,
		}[d.Dialect])
		db := d.Open(t)
		for id := range int64(14) {
			pick := func(values ...any) any { return append(values, nil)[int(id)%(len(values)+1)] }
			long := strings.Repeat("é", 200)
			_, err := exec(t.Context(), db.Write, "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id,
				pick("large", "small", "medium"), pick(0.1, 0.7), pick("12345678901234567890.01", "12345678901234567890.02", "-1"),
				pick("2026-01-31T09:30:00.12Z", "2026-01-31T09:30:00Z"), pick(true, false), pick("a", long+"2", "A", long+"1"), pick([]byte{0xff}, []byte{}))
			must(t, err)
		}
		for _, column := range []string{"size", "ratio", "price", "seen", "flag", "words", "bytes"} {
			for _, order := range []string{column + ", id", column + " desc, id desc"} {
				wantPages(t, db, "SELECT * FROM t WHERE id >= :least", strings.Split(order, ", "), "SELECT * FROM t WHERE id >= :least ORDER BY "+order, 2)
			}
		}
		for _, text := range []string{"SELECT * FROM t ORDER BY id DESC", "SELECT * FROM t ORDER BY id DESC LIMIT 9 OFFSET 1"} {
			wantPages(t, db, text, nil, text, 4)
		}
	})
}
