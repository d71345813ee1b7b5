package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/lotse-mcp/lotse/fault"
)

// SQLite returns the database in a file, without touching it yet.
//
// If the file is missing at first use, seed supplies the script that makes it.
// Without a seed, a missing file is an error.
func SQLite(path string, seed func() (script string, err error)) *DB {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return &DB{engine: &sqliteFile{path: path, seed: seed}, pools: map[bool]*sql.DB{}}
}

// extendedBits are those of a result code that only refine it.
const extendedBits = 0xff00

type sqliteFile struct {
	path string
	seed func() (string, error)

	// mu also spares the calls of one process from each running the script.
	mu         sync.Mutex
	seen       fs.FileInfo
	generation int
}

// sqliteURI escapes the path, so that a ? or # in it is no option.
func sqliteURI(path, options string) string {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

func (f *sqliteFile) pool(writable bool) (*sql.DB, error) {
	// mode=rw never creates a file. With _dqs=0, a misspelt "column" is an error and not a string.
	options, connections := "mode=rw&_dqs=0&_pragma=busy_timeout(5000)&_pragma=foreign_keys(1)", 1
	if !writable {
		// Unlike mode=ro, this lets a reader recover the journal of a writer that crashed.
		options, connections = options+"&_pragma=query_only(1)", 8
	}
	pool, err := sql.Open("sqlite", sqliteURI(f.path, options))
	if err == nil {
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
	}
	return pool, err
}

func (*sqliteFile) begin(writable bool) string {
	if writable {
		return "BEGIN IMMEDIATE" // what a transaction has checked stays true until it writes
	}
	return "BEGIN"
}

func (*sqliteFile) placeholder(int) string { return "?" }

func describe(conn *sql.Conn, text string) (columns []sqlite.ColumnInfo, err error) {
	err = conn.Raw(func(raw any) (err error) {
		columns, err = raw.(interface {
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		}).ColumnInfo(text)
		return err
	})
	return columns, err
}

func (*sqliteFile) columns(conn *sql.Conn, text string) ([]string, error) {
	columns, err := describe(conn, text)
	// No argument is bound yet, so this error can only be the statement's.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&^extendedBits == codes.SQLITE_ERROR {
		return nil, Misconfigured(err)
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names, err
}

// fetch works around two habits of the driver. It interrupts a query only until
// the first row, so all rows are made before the first is read. And it parses
// text in date columns, so these are read again as +column, which has no declared type.
func (*sqliteFile) fetch(ctx context.Context, conn *sql.Conn, st *Statement, q query) (Rows, error) {
	if st.Writes() {
		q.text = untypeSubqueries(q.text)
	}
	columns, err := describe(conn, q.text)
	if err != nil {
		return Rows{}, err
	}
	var dates []int
	var again string
	for i, column := range columns {
		if slices.Contains([]string{"DATE", "DATETIME", "TIMESTAMP"}, strings.ToUpper(column.DeclType)) {
			if st.Writes() {
				column.Name = column.OriginName
			}
			dates, again = append(dates, i), again+", +"+quoteName(column.Name)
		}
	}
	if st.Writes() { // it ends in its RETURNING clause
		return scan(ctx, conn, q.then(again), dates)
	}
	q.text = "WITH lotse_rows AS MATERIALIZED (" + q.text + ") SELECT *" + again + " FROM lotse_rows"
	return scan(ctx, conn, q, dates)
}

// untypeSubqueries puts a + before each result of a RETURNING clause that is all in
// parentheses. A subquery has the type of its column, but cannot be read again by that name.
func untypeSubqueries(text string) string {
	type word struct {
		text string
		at   int
	}
	var outer []word // of each pair of parentheses, only the first
	for at, depth := 0, 0; at < len(text); {
		found := token.FindString(text[at:])
		if depth == 0 && !isBlank(found) && !strings.EqualFold(found, "AS") {
			outer = append(outer, word{strings.ToUpper(found), at})
		}
		switch at += len(found); found {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	end := len(outer)
	for i, w := range slices.Backward(outer) {
		if w.text != "," && w.text != "RETURNING" {
			continue
		}
		// At most an alias may follow: before an operator, the + would change how values compare.
		if result := outer[i+1 : end]; len(result) > 0 && len(result) <= 2 && result[0].text == "(" {
			text = text[:result[0].at] + "+" + text[result[0].at:]
		}
		if end = i; w.text == "RETURNING" {
			break
		}
	}
	return text
}

// explain never passes SQLite's text on: a CHECK or a trigger can put anything there.
func (f *sqliteFile) explain(err error, params []string) *fault.Error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return nil
	}
	switch code := failure.Code(); code &^ extendedBits {
	case codes.SQLITE_CONSTRAINT, codes.SQLITE_MISMATCH:
		return constraintFault(code, blamed(failure.Error(), params)).WithCause(err)
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return fault.New(fault.CodeBusy, "Another program holds a lock on the database.").WithRetryAfter(time.Second)
	case codes.SQLITE_READONLY:
		return fault.New(fault.CodeForbidden, "The database is read-only for this call.").WithRecovery(tellOperator).WithCause(err)
	case codes.SQLITE_CANTOPEN, codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT:
		return unavailable("The database file cannot be read as an SQLite database.", fmt.Errorf("%s: %w", f.path, err))
	case codes.SQLITE_ERROR: // a connection may learn only now that a column was dropped
		if text := failure.Error(); strings.Contains(text, "no such ") || strings.Contains(text, "syntax error") {
			return Misconfigured(err)
		}
	}
	return nil
}

func constraintFault(code int, columns string) *fault.Error {
	switch code {
	case codes.SQLITE_CONSTRAINT_UNIQUE, codes.SQLITE_CONSTRAINT_PRIMARYKEY, codes.SQLITE_CONSTRAINT_ROWID:
		return fault.New(CodeAlreadyExists, "Another row already has a value that must be unique%s.", columns).
			WithRecovery("Use the existing row, or give another value.")
	case codes.SQLITE_CONSTRAINT_FOREIGNKEY:
		return fault.New(CodeReference, "The write refers to a row that does not exist, or removes one that others refer to.").
			WithRecovery("Take each ID from an earlier answer. Before removing a row, remove or move those that refer to it.")
	case codes.SQLITE_CONSTRAINT_NOTNULL:
		return fault.New(CodeValueRequired, "A value that the database requires is missing%s.", columns).
			WithRecovery("Give the value and call again.")
	}
	return fault.New(CodeRejected, "A rule of the database forbids this write.")
}

// blamed names the parameters among the columns in "constraint failed: t.a, t.b (2067)".
func blamed(message string, params []string) string {
	var names []string
	for word := range strings.FieldsSeq(message) {
		if _, column, ok := strings.Cut(strings.TrimSuffix(word, ","), "."); ok && slices.Contains(params, column) {
			names = append(names, column)
		}
	}
	if names == nil {
		return ""
	}
	return ": " + strings.Join(names, ", ")
}
