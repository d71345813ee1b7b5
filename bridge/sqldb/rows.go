package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

// Rows is what a statement yielded.
type Rows struct {
	// Columns are in the statement's order. They are known even without a row.
	Columns []string
	Records []model.Record
	// Count is the number of rows that were read or, by a write, matched.
	Count int64
}

// Run runs a statement. Of a SELECT it reads the first limit rows; of a write,
// all that its RETURNING clause yields.
func (tx *Tx) Run(ctx context.Context, st *Statement, args model.Args, limit int) (Rows, error) {
	return attempt(ctx, tx, st.slots, func() (Rows, error) {
		q, err := tx.bind(st, args)
		switch {
		case err != nil:
			return Rows{}, err
		case !st.yieldsRows():
			change, err := tx.session.exec(ctx, q)
			return Rows{Count: change.Rows}, err
		case !st.Writes():
			q = q.within(st, limit)
		}
		return tx.fetch(ctx, q)
	})
}

func (tx *Tx) fetch(ctx context.Context, q query) (Rows, error) {
	grid, err := tx.session.query(ctx, q)
	if err != nil {
		return Rows{}, err
	}
	return grid.records()
}

// records refuses two columns of one name, of which a record could keep only one.
func (g Grid) records() (Rows, error) {
	for i, name := range g.Columns {
		if slices.Contains(g.Columns[:i], name) {
			return Rows{}, Misconfigured(fmt.Errorf("the statement returns two columns named %q; rename one with AS", name))
		}
	}
	rows := Rows{Columns: g.Columns, Count: int64(len(g.Rows))}
	for _, row := range g.Rows {
		record := make(model.Record, len(g.Columns))
		for i, name := range g.Columns {
			record[name] = row[i]
		}
		rows.Records = append(rows.Records, record)
	}
	return rows, nil
}
