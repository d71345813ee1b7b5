package sql_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

// canonicalForms has each column's type on SQLite, PostgreSQL and MySQL, and two values in ascending order.
var canonicalForms = []struct {
	name, field string
	types       [3]string
	values      [2]string
	unordered   bool
}{
	{"big", "type: integer", [3]string{"integer", "bigint", "bigint"}, [2]string{`"9007199254740993"`, `"9223372036854775807"`}, false},
	{"money", "type: number, format: decimal", [3]string{"decimal(15,2)", "numeric(15,2)", "decimal(15,2)"}, [2]string{"-0.05", "1234567890123.45"}, false},
	{"ratio", "type: number", [3]string{"real", "double precision", "double"}, [2]string{"0.1", "1.5e+300"}, false},
	{"flag", "type: boolean", [3]string{"boolean", "boolean", "boolean"}, [2]string{"false", "true"}, false},
	{"words", "type: string", [3]string{"text", "text", "text"}, [2]string{`"007"`, `"größe \\ ' \" 😀"`}, false},
	{"uid", "format: uuid", [3]string{"text", "uuid", "uuid"}, [2]string{`"123e4567-e89b-12d3-a456-426614174000"`, `"f23e4567-e89b-12d3-a456-f26614174000"`}, false},
	{"born", "format: date", [3]string{"date", "date", "date"}, [2]string{`"1969-12-31"`, `"2026-01-31"`}, false},
	{"clock", "format: time", [3]string{"time", "time", "time"}, [2]string{`"09:30:00"`, `"23:59:59"`}, false},
	{"wall", "format: local-date-time", [3]string{"datetime", "timestamp", "datetime(6)"}, [2]string{`"2026-01-31T00:00:00"`, `"2026-03-29T02:30:00.123"`}, false},
	{"moment", "format: date-time", [3]string{"datetime", "timestamptz", "timestamp(6) NULL"}, [2]string{`"2026-01-31T09:30:00Z"`, `"2026-01-31T09:30:00.5Z"`}, false},
	{"mood", "enum: [glad, sad]", [3]string{"text", "mood", "enum('glad', 'sad')"}, [2]string{`"glad"`, `"sad"`}, false},
	{"doc", "type: json", [3]string{"text", "jsonb", "json"}, [2]string{`{"a":[1.5,null]}`, `"12"`}, true},
	{"labels", "type: list, items: string", [3]string{"text", "text[]", "json"}, [2]string{`[]`, `["a,b","{\"}","NULL"]`}, true},
	{"bytes", "format: byte", [3]string{"blob", "bytea", "blob"}, [2]string{`"AP8="`, `"iVBORw=="`}, true},
}

func TestEachTypeHasOneFormThatIsTakenBack(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		engine := map[sqldb.Dialect]int{sqldb.DialectPostgres: 1, sqldb.DialectMySQL: 2}[db.Dialect]
		columns, fields, names := []string{"id integer PRIMARY KEY"}, []string{"id: integer"}, []string{"id"}
		rows := [][]string{{`"id":1`}, {`"id":2`}, {`"id":3`}}
		for _, c := range canonicalForms {
			columns, names = append(columns, c.name+" "+c.types[engine]), append(names, c.name)
			fields = append(fields, fmt.Sprintf("%s: {%s, nullable: true}", c.name, c.field))
			for i, value := range []string{c.values[0], c.values[1], "null"} {
				rows[i] = append(rows[i], fmt.Sprintf("%q:%s", c.name, value))
			}
		}
		if db.Dialect == sqldb.DialectPostgres {
			db.Exec(t, "CREATE TYPE mood AS ENUM ('glad', 'sad')")
		}
		db.Exec(t, "CREATE TABLE sample ("+strings.Join(columns, ", ")+")")
		server := serve(t, db, fmt.Sprintf(`
models: {Sample: {fields: {%s}, fillable: {create: [%s]}}}
presenters: {sample: {model: Sample, show: "*"}}
tables: {sample: {returns: sample, key: id}}`, strings.Join(fields, ", "), strings.Join(names, ", "))+tableTools)

		for i, pairs := range rows {
			row := "{" + strings.Join(pairs, ",") + "}"
			wantText(t, server.CallJSON("insert", `{"table":"sample","values":[`+row+`]}`).Text, row)
			wantText(t, server.Call("get", args{"table": "sample", "id": i + 1}).Text, row)
		}
		for _, c := range canonicalForms {
			wantRows(t, server, ask("sample", "id", "where", c.name+" is null"), "3")
			if c.unordered {
				continue
			}
			literal := c.values[1]
			if text := ""; json.Unmarshal([]byte(literal), &text) == nil {
				literal = "'" + strings.ReplaceAll(text, "'", "''") + "'"
			}
			wantRows(t, server, ask("sample", "id", "where", c.name+" = "+literal), "2")
			wantRows(t, server, args{"table": "sample", "fields": []string{"id"}, "order_by": []string{c.name}, "limit": 1}, "1; 2; 3")
			wantText(t, server.Call("query", ask("sample", c.name+" | count(*)")).Text, fmt.Sprintf(`{%q:%s,"count(*)":1}`, c.name, c.values[1]))
		}
		wantText(t, server.OK("query", ask("sample", "")).Text, "bytes: Binary, so left out", "!AP8=")
		wantRows(t, server, ask("sample", "bytes", "where", "bytes = 'AP8='"), "AP8=")
	})
}

func TestSQLiteTimesCompareHoweverTheyAreStored(t *testing.T) {
	db := databases.New(t, sqldb.DialectSQLite)
	db.Exec(t, `CREATE TABLE event (id integer PRIMARY KEY, at datetime);
		INSERT INTO event VALUES (1, '2026-01-31T10:00:00+02:00'), (2, '2026-01-31 09:00:00'), (3, 1769853600000), (4, '2026-01-31T11:00:00.000Z')`)
	server := serve(t, db, `
models: {Event: {fields: {id: integer, at: {format: date-time}}}}
presenters: {event: {model: Event, show: "*"}}
tables: {event: {returns: event, key: id, columns: {at: {epoch: milliseconds}}}}`+tableTools)
	wantRows(t, server, args{"table": "event", "order_by": []string{"at desc"}, "limit": 1},
		"4 2026-01-31T11:00:00Z; 3 2026-01-31T10:00:00Z; 2 2026-01-31T09:00:00Z; 1 2026-01-31T08:00:00Z")
	wantRows(t, server, ask("event", "id", "where", "at between '2026-01-31T09:00:00Z' and '2026-01-31T10:00:00Z'"), "2; 3")
}

func TestHostileNamesAndValuesStayText(t *testing.T) {
	const table, column, value = "t\"; DROP TABLE `keep`; --", "c' ? $1 :x \"` /*", `'); DROP TABLE keep; -- \' ? $1 %`
	databases.Each(t, func(t *testing.T, db databases.Database) {
		q := db.Dialect.Quote
		db.Exec(t, fmt.Sprintf("CREATE TABLE keep (id integer); CREATE TABLE %s (%s varchar(80) PRIMARY KEY, %s varchar(80))", q(table), q("select"), q(column)))
		server := serve(t, db, fmt.Sprintf(`
models: {Odd: {fields: {select: string, %[2]q: string}, fillable: {create: [select, %[2]q], update: [%[2]q]}}}
presenters: {odd: {model: Odd, show: "*"}}
tables: {%[1]q: {returns: odd, key: select, deletable: true}}`, table, column)+tableTools)
		named, literal := `"`+strings.ReplaceAll(column, `"`, `""`)+`"`, "'"+strings.ReplaceAll(value, "'", "''")+"'"

		server.OK("insert", args{"table": table, "expect_count": 2, "values": rowsOf(args{"select": value, column: "a"}, args{"select": "z", column: "b"})})
		server.OK("update", args{"table": table, "id": value, "values": args{column: value}})
		wantRows(t, server, ask(table, "count(*)", "where", named+" = "+literal+` and "select" in (`+literal+")"), "1")
		first := server.OK("query", args{"table": table, "order_by": []string{named + " desc"}, "limit": 1})
		if row := server.Follow(*first.Page.Next).Items()[0]; row[column] != value || row["select"] != value {
			t.Error(row)
		}
		server.OK("delete", args{"table": table, "where": named + " = " + literal})
		if got := stored(t, db, "SELECT (SELECT count(*) FROM keep), count(*) FROM "+q(table)); got != "0 1" {
			t.Error(got)
		}
	})
}
