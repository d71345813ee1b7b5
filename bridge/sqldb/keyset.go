package sqldb

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/model"
)

// maxKeyBytes is the longest value that a token holds. A longer one would
// crowd the rows out of an answer, so the token holds its digest.
const maxKeyBytes = 256

// digest stands for such a value until it is restored.
type digest struct{}

type keyColumn struct {
	name       string
	descending bool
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

func (tx *Tx) pageByKey(ctx context.Context, l *Listing, q query, columns []string, token string, limit int) (Page, error) {
	order := make([]string, len(l.key))
	for i, column := range l.key {
		if !slices.Contains(columns, column.name) {
			return Page{}, Misconfigured(fmt.Errorf("the statement does not return its key %q. %s", column.name, spell.Hint(column.name, columns)))
		}
		if order[i] = quoteName(column.name); column.descending {
			order[i] += " DESC"
		}
	}
	stretches := []query{q.selecting("*")}
	if token != "" {
		last, ok := decodeKey(token)
		if !ok || len(last) != len(l.key) {
			return Page{}, errBadToken
		}
		if err := tx.restoreKey(ctx, l, q, token, last); err != nil {
			return Page{}, err
		}
		if err := tx.checkUnique(ctx, q, l.key, last); err != nil {
			return Page{}, err
		}
		stretches = stretchesAfter(q, l.key, last)
	}
	page := Page{Rows: Rows{Columns: columns}}
	for i := 0; i < len(stretches) && len(page.Records) < limit; i++ {
		stretch := stretches[i].then(" ORDER BY " + strings.Join(order, ", ") + " LIMIT ").value(int64(limit - len(page.Records)))
		rows, err := tx.engine.fetch(ctx, tx.conn, l.statement, stretch)
		if err != nil {
			return Page{}, err
		}
		page.Columns, page.Records = rows.Columns, append(page.Records, rows.Records...)
	}
	for _, record := range page.Records {
		page.Tokens = append(page.Tokens, encodeKey(l.key, record))
	}
	return page, nil
}

// stretchesAfter returns queries that, one after another, yield all rows behind
// last. Each is one range of an index, which their union in one WHERE would not
// be. NULL sorts before every value.
func stretchesAfter(q query, key []keyColumn, last []any) []query {
	var stretches []query
	for i, column := range slices.Backward(key) {
		tied := sameKey(q, key[:i], last).then(" AND " + quoteName(column.name))
		switch {
		case column.descending && last[i] == nil:
		case column.descending:
			stretches = append(stretches, tied.then(" < ").value(last[i]), tied.then(" IS NULL"))
		case last[i] == nil:
			stretches = append(stretches, tied.then(" IS NOT NULL"))
		default:
			stretches = append(stretches, tied.then(" > ").value(last[i]))
		}
	}
	return stretches
}

func sameKey(q query, key []keyColumn, values []any) query {
	q = q.selecting("*").then(" WHERE 1 = 1")
	for i, column := range key {
		switch name := quoteName(column.name); values[i].(type) {
		case nil:
			q = q.then(" AND " + name + " IS NULL")
		case digest: // only narrows the search; a database may store text in fewer bytes than UTF-8
			q = q.then(" AND octet_length(" + name + ") > ").value(int64(maxKeyBytes / 2))
		default:
			q = q.then(" AND " + name + " = ").value(values[i])
		}
	}
	return q
}

// restoreKey replaces each digest in last with its value, from the row that still holds it.
func (tx *Tx) restoreKey(ctx context.Context, l *Listing, q query, token string, last []any) error {
	if !slices.ContainsFunc(last, func(value any) bool { _, long := value.(digest); return long }) {
		return nil
	}
	names := make([]string, len(l.key))
	for i, column := range l.key {
		names[i] = quoteName(column.name)
	}
	rows, err := tx.engine.fetch(ctx, tx.conn, l.statement, sameKey(q, l.key, last).selecting(strings.Join(names, ", ")))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(rows.Records, func(record model.Record) bool { return encodeKey(l.key, record) == token })
	if i < 0 {
		return fault.New(codeInvalidCursor, "The row at which the last page ended has changed or is gone.").
			WithRecovery("Leave the cursor out to start again.")
	}
	for j, column := range l.key {
		last[j] = rows.Records[i][column.name]
	}
	return nil
}

// checkUnique fails where going on after a key would skip rows that share it.
// The database compares, because it knows the collation.
func (tx *Tx) checkUnique(ctx context.Context, q query, key []keyColumn, last []any) error {
	var sharing int64
	if err := tx.count(ctx, sameKey(q, key, last).then(" LIMIT 2"), &sharing); err != nil || sharing < 2 {
		return err
	}
	return Misconfigured(fmt.Errorf("several rows share one key; add a unique column after %q", key[len(key)-1].name))
}

// encodeKey keeps each value's type, since 1 and '1' sort apart.
func encodeKey(key []keyColumn, record model.Record) string {
	var token strings.Builder
	for _, column := range key {
		kind, text := 'n', ""
		switch value := record[column.name].(type) {
		case int64:
			kind, text = 'i', strconv.FormatInt(value, 10)
		case float64:
			kind, text = 'f', strconv.FormatFloat(value, 'g', -1, 64)
		case string:
			kind, text = 's', value
		case []byte:
			kind, text = 'b', string(value)
		}
		if len(text) > maxKeyBytes {
			sum := sha256.Sum256(append([]byte{byte(kind)}, text...))
			kind, text = 'd', string(sum[:16])
		}
		fmt.Fprintf(&token, "%c%d:%s", kind, len(text), text)
	}
	return token.String()
}

func decodeKey(token string) (values []any, ok bool) {
	for token != "" {
		digits, rest, _ := strings.Cut(token[1:], ":")
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(rest) {
			return nil, false
		}
		var value any
		switch text := rest[:length]; token[0] {
		case 'i':
			value, err = strconv.ParseInt(text, 10, 64)
		case 'f':
			value, err = strconv.ParseFloat(text, 64)
		case 's':
			value = text
		case 'b':
			value = []byte(text)
		case 'd':
			value = digest{}
		}
		if err != nil {
			return nil, false
		}
		values, token = append(values, value), rest[length:]
	}
	return values, true
}
