package sqldb

import (
	"context"
	"errors"
	"fmt"

	"github.com/lotse-mcp/lotse/fault"
)

// Select reads up to limit rows of a SELECT that an agent wrote, after skipping
// some, and says whether more follow. It works only within [DB.Read].
//
// The database itself holds the statement to one read, and the connection is not
// used again. The statement may still do whatever else its account may, such as
// calling a function that reads a file. [Reason] tells what was wrong with it.
func (tx *Tx) Select(ctx context.Context, st *Statement, skip, limit int) (grid Grid, more bool, err error) {
	grid, err = attempt(ctx, tx, nil, func() (Grid, error) {
		switch {
		case tx.writable || skip < 0 || limit < 0:
			return Grid{}, errors.New("a free-form SELECT needs a read, and a skip and limit of at least 0")
		case st.Writes():
			return Grid{}, invalidStatement(&diagnosis{text: "only a SELECT can run here"})
		case len(st.slots) > 0:
			return Grid{}, invalidStatement(&diagnosis{text: fmt.Sprintf("nothing supplies :%s; write its value into the statement", st.slots[0])})
		}
		tx.spent = true
		grid, err := tx.session.window(ctx, st, skip, limit+1)
		if d := tx.engine.diagnose(err); d != nil && ctx.Err() == nil && d.kind.blamesStatement() {
			return Grid{}, invalidStatement(d)
		}
		return grid, err
	})
	if more = len(grid.Rows) > limit && err == nil; more {
		grid.Rows = grid.Rows[:limit]
	}
	return grid, more, err
}

func invalidStatement(cause *diagnosis) *fault.Error {
	return fault.New(CodeInvalidStatement, "The database cannot run this statement.").
		WithRecovery("Mend the SQL and call again. It must be one SELECT that only reads.").WithCause(cause)
}

// Readable reports whether the account could read a column, or any column of the
// table if column is "", by itself or through a role that it may switch to. The
// schema "" is the default one. What does not exist is not readable, except on
// SQLite, which has no privileges and always answers true.
//
// It does not look into views or routines that hand the column's values on.
func (tx *Tx) Readable(ctx context.Context, schema, table, column string) (bool, error) {
	return attempt(ctx, tx, nil, func() (bool, error) { return tx.session.readable(ctx, schema, table, column) })
}
