package sqldb

import (
	"strconv"
	"strings"
)

// Dialect is a kind of database.
type Dialect string

// The kinds of database. MariaDB counts as MySQL.
const (
	DialectSQLite   Dialect = "sqlite"
	DialectPostgres Dialect = "postgres"
	DialectMySQL    Dialect = "mysql"
)

// Quote makes any text one identifier. No database has a name with a NUL in it, and SQL that holds one is refused.
func (d Dialect) Quote(name string) string {
	mark := `"`
	if d == DialectMySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// Placeholder stands for the value at a position, counted from 1. Only
// PostgreSQL's is numbered, so use each once and in order.
func (d Dialect) Placeholder(position int) string {
	if d == DialectPostgres {
		return "$" + strconv.Itoa(position)
	}
	return "?"
}

// nullsLast reports whether ORDER BY puts NULL behind every value.
func (d Dialect) nullsLast(descending bool) bool { return descending != (d == DialectPostgres) }
