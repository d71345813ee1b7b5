package sqldb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

type sample struct {
	typ, literal string
	want         any
}

var samplesForBoth = []sample{
	{"BIGINT", "9223372036854775807", int64(math.MaxInt64)},
	{"SMALLINT", "-5", int64(-5)},
	{"DECIMAL(40, 10)", "12345678901234567890.1230", json.Number("12345678901234567890.123")},
	{"DECIMAL(6, 2)", "100", json.Number("100")},
	{"DECIMAL(6, 2)", "-0.50", json.Number("-0.5")},
	{"DOUBLE PRECISION", "0.30000000000000004", 0.30000000000000004},
	{"FLOAT4", "0.1", 0.1},
	{"FLOAT4", "1234567.5", 1234567.5},
	{"TEXT", "''", ""},
	{"TEXT", "'2026-01-31T09:30:00Z'", "2026-01-31T09:30:00Z"},
	{"TEXT", "NULL", nil},
	{"UUID", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	{"DATE", "'2026-01-31'", "2026-01-31"},
	{"TIME(6)", "'09:30:00'", "09:30:00"},
	{"TIME(6)", "'09:30:10.250'", "09:30:10.25"},
}

var samples = map[sqldb.Dialect][]sample{
	postgres: {
		{"BOOLEAN", "true", true},
		{"NUMERIC", "'NaN'", "NaN"},
		{"FLOAT8", "'-Infinity'", "-Infinity"},
		{"FLOAT8", "1e300", 1e300},
		{"TIMESTAMP", "'2026-03-29 02:30:00'", "2026-03-29T02:30:00"},
		{"TIMESTAMPTZ", "'2026-01-31 09:30:00.120-08'", "2026-01-31T17:30:00.12Z"},
		{"TIMESTAMPTZ", "'-infinity'", "-infinity"},
		{"TIMESTAMPTZ", "'0044-03-15 12:00:00 BC'", "0044-03-15T12:00:00Z BC"},
		{"DATE", "'infinity'", "infinity"},
		{"INTERVAL", "'P1DT2H'", "1 day 02:00:00"},
		{"INET", "'192.0.2.1'", "192.0.2.1"},
		{"mood", "'calm'", "calm"},
		{"amount", "1.50", json.Number("1.5")},
		{"BIT(3)", "B'101'", "101"},
		{"POINT", "'(1,2)'", "(1,2)"},
		{"BYTEA", `'\x8900'`, []byte{0x89, 0}},
		{"BYTEA", "''", []byte{}},
		{"JSON", `'{"z": 9007199254740993, "a": null}'`, json.RawMessage(`{"z": 9007199254740993, "a": null}`)},
		{"JSONB", "'null'", json.RawMessage("null")},
		{"TEXT[]", `ARRAY['a,b', NULL, 'NULL', '', '"\{']`, []any{"a,b", nil, "NULL", "", `"\{`}},
		{"INTEGER[]", "'{{1,2},{3,4}}'", []any{[]any{int64(1), int64(2)}, []any{int64(3), int64(4)}}},
		{"INTEGER[]", "'{}'", []any{}},
		{"mood[]", "'{calm}'", []any{"calm"}},
		{"amount[]", "'{1.50}'", []any{json.Number("1.5")}},
		{"BYTEA[]", `ARRAY['\x00'::bytea]`, []any{[]byte{0}}},
		{"JSONB[]", `ARRAY['["a"]'::jsonb]`, []any{json.RawMessage(`["a"]`)}},
		{"TIMESTAMPTZ[]", "'{2026-01-31 09:30:00}'", []any{"2026-01-31T09:30:00Z"}},
	},
	mysql: {
		{"BOOLEAN", "2", int64(2)},
		{"BIGINT UNSIGNED", "18446744073709551615", json.Number("18446744073709551615")},
		{"BIGINT UNSIGNED", "7", int64(7)},
		{"DECIMAL(6, 2) ZEROFILL", "1.5", json.Number("1.5")},
		{"YEAR", "2026", int64(2026)},
		{"BIT(9)", "b'100000001'", int64(257)},
		{"BIT(64)", "18446744073709551615", json.Number("18446744073709551615")},
		{"DATETIME(6)", "'2026-03-29 02:30:00'", "2026-03-29T02:30:00"},
		{"TIMESTAMP(3) NULL", "'2026-01-31 17:30:00.120'", "2026-01-31T17:30:00.12Z"},
		{"TIMESTAMP NULL", "'0000-00-00 00:00:00'", "0000-00-00T00:00:00Z"},
		{"DATE", "'0000-00-00'", "0000-00-00"},
		{"TIME", "'-100:00:00'", "-100:00:00"},
		{"ENUM('calm', 'rough')", "'rough'", "rough"},
		{"SET('a', 'b')", "'b,a'", "a,b"},
		{"VARCHAR(9) CHARACTER SET latin1", "'é'", "é"},
		{"VARCHAR(9) COLLATE utf8mb4_bin", "'😀'", "😀"},
		{"BLOB", "x'8900'", []byte{0x89, 0}},
		{"VARBINARY(9)", "''", []byte{}},
		{"JSON", `'{"z": 1}'`, `{"z": 1}`}, // to MariaDB, a text type
	},
}

func TestEachTypeHasOneFormThatIsTakenBack(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		if d.Dialect == postgres {
			d.Exec(t, `CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN amount AS NUMERIC(6, 2);
				ALTER DATABASE `+d.Name+` SET DateStyle = 'German'; ALTER DATABASE `+d.Name+` SET bytea_output = 'escape'`)
		}
		db, all, script := d.Open(t), slices.Concat(samples[d.Dialect], samplesForBoth), ""
		for i, s := range all {
			script += fmt.Sprintf("CREATE TABLE t%d (v %s); INSERT INTO t%[1]d VALUES (%[3]s);", i, s.typ, s.literal)
		}
		d.Exec(t, script)
		for i, s := range all {
			if _, err := exec(t.Context(), db.Write, fmt.Sprintf("INSERT INTO t%d VALUES (?)", i), s.want); err != nil {
				t.Errorf("%s does not take %#v: %s%s", s.typ, s.want, logged(err), sqldb.Reason(err))
				continue
			}
			grid, err := query(t.Context(), db.Read, fmt.Sprintf("SELECT v FROM t%d", i))
			if must(t, err); !reflect.DeepEqual(grid.Rows, [][]any{{s.want}, {s.want}}) {
				t.Errorf("%s: got %#v, want %#v", s.typ, grid.Rows, s.want)
			}
		}
	})
}

func TestNumbersCompareAndReckonExactly(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, `CREATE TABLE t (id BIGINT, price DECIMAL(30, 2));
			INSERT INTO t VALUES (9007199254740992, 12345678901234567890.01), (9007199254740993, 12345678901234567890.02)`)
		db := d.Open(t)
		wantRows(t, db, "[[9007199254740993]]", "SELECT id FROM t WHERE id = ?", json.Number("9007199254740993"))
		wantRows(t, db, "[[9007199254740993 1234567890123456789.002]]", "SELECT id, price * ? FROM t WHERE price IN (?, ?)",
			json.Number("1e-1"), json.Number("12345678901234567890.02"), json.Number("5"))
	})
}

func TestATimeWithAZoneKeepsItsInstant(t *testing.T) {
	databases.EachServer(t, func(t *testing.T, d databases.Database) {
		d.Exec(t, byDialect{
			postgres: "CREATE TABLE t (note TEXT, zoned TIMESTAMPTZ, plain TIMESTAMP)",
			mysql:    "CREATE TABLE t (note TEXT, zoned TIMESTAMP NULL, plain DATETIME)",
		}[d.Dialect])
		const local, utc = "2026-01-31T09:30:00+02:00", "2026-01-31T07:30:00Z"
		db := d.Open(t)
		_, err := exec(t.Context(), db.Write, "INSERT INTO t VALUES (?, ?, ?)", local, local, sqldb.Instant(local))
		must(t, err)
		wantRows(t, db, "[["+local+" "+utc+" 2026-01-31T07:30:00]]", "SELECT * FROM t WHERE zoned = ? AND zoned = ?", utc, sqldb.Instant(local))
		if change, err := exec(t.Context(), db.Write, "UPDATE t SET note = ? WHERE zoned = ?", utc, utc); err != nil || change.Rows != 1 {
			t.Errorf("got %+v, %s", change, logged(err))
		}
		wantRows(t, db, "[["+utc+"]]", "SELECT note FROM t")
	})
}

func TestJSONAndArraysAreBoundAsWhatTheySay(t *testing.T) {
	db := databases.New(t, postgres).Open(t)
	wantRows(t, db, `[[string 2 [a <nil> "]]]`, "SELECT jsonb_typeof(?), jsonb_array_length(?), ?::text[]",
		sqldb.JSON{Value: "1"}, []any{"a", "b"}, sqldb.Array{Items: []any{"a", nil, `"`}})
}
