package sqldb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/spell"
)

type keyColumn struct {
	name       string
	descending bool
	// quoted and exact are its name and its value as SQL, once the database is known.
	quoted, exact string
}

func parseKey(terms []string) []keyColumn {
	var key []keyColumn
	for _, term := range terms {
		column := keyColumn{name: term}
		if i := strings.LastIndexByte(term, ' '); i >= 0 {
			if direction := strings.ToLower(term[i+1:]); direction == "asc" || direction == "desc" {
				column = keyColumn{name: strings.TrimSpace(term[:i]), descending: direction == "desc"}
			}
		}
		key = append(key, column)
	}
	return key
}

// resolveKey finds the columns of a key among those of a query, whose names it also returns.
func (tx *Tx) resolveKey(ctx context.Context, q query, declared []keyColumn) (key []keyColumn, names []string, err error) {
	columns, err := tx.session.describe(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range columns {
		names = append(names, c.name)
	}
	if _, err := (Grid{Columns: names}).records(); err != nil {
		return nil, nil, err
	}
	for _, c := range declared {
		i := slices.Index(names, c.name)
		if i < 0 {
			return nil, nil, Misconfigured(fmt.Errorf("the statement does not return its key %q. %s", c.name, spell.Hint(c.name, names)))
		}
		c.quoted = q.dialect.Quote(c.name)
		c.exact = cmp.Or(columns[i].exact, c.quoted)
		key = append(key, c)
	}
	return key, names, nil
}

// keyValues selects the exact values of a key, under names of their own.
func keyValues(key []keyColumn) string {
	values := make([]string, len(key))
	for i, column := range key {
		values[i] = fmt.Sprintf("%s AS lotse_key%d", column.exact, i)
	}
	return strings.Join(values, ", ")
}

func (tx *Tx) pageByKey(ctx context.Context, l *Listing, q query, token string, limit int) (page Page, err error) {
	key, names, err := tx.resolveKey(ctx, q, l.key)
	if err != nil {
		return Page{}, err
	}
	order := make([]string, len(key))
	for i, column := range key {
		if order[i] = column.quoted; column.descending {
			order[i] += " DESC"
		}
	}
	withKey := q.selecting("lotse_source.*, " + keyValues(key))
	stretches := []query{withKey}
	if token != "" {
		last, err := tx.restoreKey(ctx, q, key, token)
		if err == nil {
			err = tx.checkUnique(ctx, q, key, last)
		}
		if err != nil {
			return Page{}, err
		}
		stretches = stretchesAfter(withKey, key, last)
	}
	all := Grid{Columns: names}
	for i := 0; i < len(stretches) && len(all.Rows) < limit; i++ {
		grid, err := tx.session.query(ctx, stretches[i].then(" ORDER BY "+strings.Join(order, ", ")+" LIMIT ").value(int64(limit-len(all.Rows))))
		if err != nil {
			return Page{}, err
		}
		// SQLite may learn only now that the columns have changed.
		all.Columns, all.Rows = grid.Columns[:len(grid.Columns)-len(key)], append(all.Rows, grid.Rows...)
	}
	for _, row := range all.Rows {
		page.Tokens = append(page.Tokens, encodeKey(row[len(all.Columns):]))
	}
	page.Rows, err = all.records()
	return page, err
}

// stretchesAfter returns queries that, one after another, yield all rows behind
// last. Each is one range of an index, which their union in one WHERE would not be.
func stretchesAfter(q query, key []keyColumn, last []any) []query {
	var stretches []query
	for i, column := range slices.Backward(key) {
		tied, beyond := sameKey(q, key[:i], last).then(" AND "+column.quoted), " > "
		if column.descending {
			beyond = " < "
		}
		switch nullsLast := q.dialect.nullsLast(column.descending); {
		case nullsLast && last[i] == nil:
		case nullsLast:
			stretches = append(stretches, tied.then(beyond).value(last[i]), tied.then(" IS NULL"))
		case last[i] == nil:
			stretches = append(stretches, tied.then(" IS NOT NULL"))
		default:
			stretches = append(stretches, tied.then(beyond).value(last[i]))
		}
	}
	return stretches
}

// sameKey adds a WHERE to a query that has none.
func sameKey(q query, key []keyColumn, values []any) query {
	q = q.then(" WHERE 1 = 1")
	for i, column := range key {
		switch values[i].(type) {
		case nil:
			q = q.then(" AND " + column.quoted + " IS NULL")
		case digest: // only narrows the search; a database may store text in a quarter of UTF-8's bytes
			q = q.then(" AND octet_length(" + column.exact + ") > ").value(int64(maxKeyBytes / 4))
		default:
			q = q.then(" AND " + column.quoted + " = ").value(values[i])
		}
	}
	return q
}

// restoreKey returns the values in a token. For a digest, it takes them from the row that still holds them.
func (tx *Tx) restoreKey(ctx context.Context, q query, key []keyColumn, token string) ([]any, error) {
	last, ok := decodeKey(token)
	if !ok || len(last) != len(key) {
		return nil, errBadToken
	}
	if !slices.ContainsFunc(last, func(value any) bool { _, long := value.(digest); return long }) {
		return last, nil
	}
	grid, err := tx.session.query(ctx, sameKey(q.selecting(keyValues(key)), key, last))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(grid.Rows, func(row []any) bool { return encodeKey(row) == token })
	if i < 0 {
		return nil, fault.New(codeInvalidCursor, "The row at which the last page ended has changed or is gone.").
			WithRecovery("Leave the cursor out to start again.")
	}
	return grid.Rows[i], nil
}

// checkUnique fails where going on after a key would skip rows that share it.
// The database compares, because it knows the collation.
func (tx *Tx) checkUnique(ctx context.Context, q query, key []keyColumn, last []any) error {
	if sharing, err := tx.count(ctx, sameKey(q.selecting("1 AS one"), key, last).then(" LIMIT 2")); err != nil || sharing < 2 {
		return err
	}
	return Misconfigured(fmt.Errorf("several rows share one key; add a unique column after %q", key[len(key)-1].name))
}
