package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// MaxResultBytes is the most that the rows of one statement may hold.
const MaxResultBytes = 64 << 20

// Rows is what a statement yielded.
type Rows struct {
	// Columns are in the statement's order. They are known even without a row.
	Columns []string
	Records []model.Record
	// Count is the number of rows that were read or, by a write, changed.
	Count int64
}

// Run runs a statement. Of a SELECT it reads the first limit rows; of a write,
// all that its RETURNING clause yields.
func (tx *Tx) Run(ctx context.Context, st *Statement, args model.Args, limit int) (Rows, error) {
	rows, err := tx.run(ctx, st, args, limit)
	if err != nil {
		return Rows{}, notApplied(ctx, tx.engine, err, st.slots)
	}
	return rows, nil
}

func (tx *Tx) run(ctx context.Context, st *Statement, args model.Args, limit int) (Rows, error) {
	q, err := tx.bind(st, args)
	if err != nil {
		return Rows{}, err
	}
	columns, err := tx.columns(q)
	switch {
	case err != nil:
		return Rows{}, err
	case !st.Writes():
		return tx.engine.fetch(ctx, tx.conn, st, q.within(st, limit))
	case len(columns) > 0:
		return tx.engine.fetch(ctx, tx.conn, st, q)
	}
	result, err := tx.conn.ExecContext(ctx, q.text, q.values...)
	if err != nil {
		return Rows{}, err
	}
	changed, err := result.RowsAffected()
	return Rows{Count: changed}, err
}

// columns refuses two of one name, of which a record could keep only one.
func (tx *Tx) columns(q query) ([]string, error) {
	names, err := tx.engine.columns(tx.conn, q.text)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, Misconfigured(fmt.Errorf("the statement returns two columns named %q; rename one with AS", name))
		}
	}
	return names, err
}

// scan reads all rows of a query. Its last columns are better readings of the
// earlier ones at the positions in replaced.
func scan(ctx context.Context, conn *sql.Conn, q query, replaced []int) (Rows, error) {
	rows, err := conn.QueryContext(ctx, q.text, q.values...)
	if err != nil {
		return Rows{}, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return Rows{}, err
	}
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	out := Rows{Columns: names[:len(names)-len(replaced)]}
	for size := 0; rows.Next(); out.Count++ {
		if err := rows.Scan(targets...); err != nil {
			return Rows{}, err
		}
		for i, position := range replaced {
			values[position] = values[len(out.Columns)+i]
		}
		record := make(model.Record, len(out.Columns))
		for i, name := range out.Columns {
			record[name] = canonical(values[i])
			size += sizeOf(values[i])
		}
		if size > MaxResultBytes {
			return Rows{}, fault.New(fault.CodeResultTooLarge, "The rows hold more than %d MiB.", MaxResultBytes>>20).
				WithRecovery("Ask for fewer: narrow the arguments, or lower the limit.")
		}
		out.Records = append(out.Records, record)
	}
	return out, rows.Err()
}

func canonical(value any) any {
	switch value := value.(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case []byte:
		if value == nil { // an empty blob, which is not NULL
			return []byte{}
		}
	}
	return value
}

func sizeOf(value any) int {
	const overhead = 32
	switch value := value.(type) {
	case string:
		return overhead + len(value)
	case []byte:
		return overhead + len(value)
	}
	return overhead
}
