package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
)

// maxDependents is the most other rows that one delete may change.
const maxDependents = 10_000

// fallout follows a delete through the foreign keys, to any depth.
type fallout struct {
	*builder
	catalog *Catalog
	reached []*reached
	// room is how many more rows may be found.
	room int
	// blind says that the login cannot read a table that the delete may reach.
	blind bool
}

// reached is what a delete does to one table.
type reached struct {
	table     *Table
	referrers []*referrer
	// columns are those that tell its rows apart, and those that others refer to.
	columns []string
	// deleted holds each row that is affected, with false if it only loses a reference.
	deleted map[string]bool
	// pending are deleted rows whose own dependents have not been looked for.
	pending [][]any
}

// checkCascades refuses to change other rows unasked, and to change another tenant's at all.
func (b *builder) checkCascades(ctx context.Context, t *Table, keys []key, allowed bool) error {
	f := &fallout{builder: b, catalog: t.catalog, room: maxDependents + len(keys)}
	root, err := f.reach(ctx, t)
	if err != nil || root.referrers == nil {
		return err
	}
	for some := range slices.Chunk(keys, keysAtOnce) {
		alias := b.newAlias()
		if err := f.collect(ctx, root, alias, b.table(t.Stored)+" "+alias+" WHERE "+b.keyIn(t, alias, some), true); err != nil {
			return err
		}
	}
	for {
		i := slices.IndexFunc(f.reached, func(at *reached) bool { return at.pending != nil })
		if i < 0 {
			break
		}
		if err := f.follow(ctx, f.reached[i]); err != nil {
			return err
		}
	}
	if losses := f.losses(len(keys)); losses != nil && !allowed {
		return fault.New(CodeWouldCascade, "The database would also change the rows that depend on these: %s.", strings.Join(losses, "; ")).
			WithRecovery("If that is meant, pass cascade=true.")
	}
	return nil
}

func (f *fallout) reach(ctx context.Context, t *Table) (at *reached, err error) {
	if i := slices.IndexFunc(f.reached, func(at *reached) bool { return at.table.Stored == t.Stored }); i >= 0 {
		return f.reached[i], nil
	}
	at = &reached{table: t, deleted: map[string]bool{}}
	for _, name := range t.Key {
		at.columns = append(at.columns, t.column(name))
	}
	at.referrers, err = f.referrers(ctx, f.catalog, t)
	for _, r := range at.referrers {
		at.columns = append(at.columns, r.to...)
	}
	slices.Sort(at.columns)
	at.columns, f.reached = slices.Compact(at.columns), append(f.reached, at)
	return at, err
}

// follow finds the rows that refer to a table's pending ones.
func (f *fallout) follow(ctx context.Context, parent *reached) error {
	rows := parent.pending
	parent.pending = nil
	for _, r := range parent.referrers {
		child, err := f.reach(ctx, r.table)
		if err != nil {
			return err
		}
		if readable, err := f.canRead(ctx, child, r); err != nil {
			return err
		} else if !readable {
			f.blind = true
			continue
		}
		for some := range slices.Chunk(rows, keysAtOnce) {
			near, far := f.newAlias(), f.newAlias()
			var on []string
			for i, column := range r.to {
				on = append(on, f.storedColumn(near, column)+" = "+f.storedColumn(far, r.from[i]))
			}
			from := f.table(parent.table.Stored) + " " + near + " JOIN " + f.table(r.table.Stored) + " " + far + " ON " + all(on...)
			if err := f.collect(ctx, child, far, from+" WHERE "+f.among(parent, near, r.to, some), r.deletes); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fallout) canRead(ctx context.Context, at *reached, r *referrer) (bool, error) {
	for _, column := range slices.Concat(at.columns, r.from) {
		if readable, err := f.tx.Readable(ctx, at.table.Stored.Schema, at.table.Stored.Name, column); !readable || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (f *fallout) storedColumn(alias, column string) string {
	return alias + "." + f.dialect.Quote(column)
}

// among is the condition that some columns have the values of one of the rows.
func (f *fallout) among(at *reached, alias string, columns []string, rows [][]any) string {
	options := make([]string, len(rows))
	for i, row := range rows {
		var equal []string
		for _, column := range columns {
			equal = append(equal, f.storedColumn(alias, column)+" = "+f.stored(at.table.kindOfStored(column), row[slices.Index(at.columns, column)]))
		}
		options[i] = all(equal...)
	}
	return "(" + strings.Join(options, " OR ") + ")"
}

func (t *Table) kindOfStored(column string) kind {
	if t.Model != nil {
		for _, field := range t.Model.Fields {
			if t.column(field.Name) == column {
				return kindOf(field)
			}
		}
	}
	return textKind
}

func (f *fallout) collect(ctx context.Context, at *reached, alias, from string, deletes bool) error {
	var columns []string
	for _, column := range at.columns {
		columns = append(columns, f.storedColumn(alias, column))
	}
	columns = append(columns, "CASE WHEN "+cmp.Or(f.owned(at.table, alias), "1 = 1")+" THEN 1 END")
	rows, err := f.query(ctx, "SELECT "+commas(columns)+" FROM "+from+" LIMIT "+strconv.Itoa(maxDependents+MaxChanges+1))
	for _, row := range rows {
		if row[len(at.columns)] == nil || at.table.Shared {
			return fault.New(sqldb.CodeReference, "Rows that are not the caller's depend on these.").WithRecovery("Tell the user.")
		}
		id := fmt.Sprintf("%#v", row)
		if at.columns == nil { // nothing tells its rows apart, and nothing depends on them
			id = strconv.Itoa(len(at.deleted))
		}
		wasDeleted, known := at.deleted[id]
		if at.deleted[id] = wasDeleted || deletes; deletes && !wasDeleted {
			at.pending = append(at.pending, row)
		}
		if !known {
			f.room--
		}
	}
	if f.room < 0 {
		return fault.New(CodeWouldCascade, "More than %d rows depend on these, which is more than one call may change.", maxDependents).
			WithRecovery("Delete fewer rows at once, or those that depend on them first.")
	}
	return err
}

// losses leaves out the rows that the call itself picked, and neither names nor counts what is not served.
func (f *fallout) losses(picked int) (losses []string) {
	unserved := false
	for i, at := range f.reached {
		counts := map[bool]int{}
		for _, deleted := range at.deleted {
			counts[deleted]++
		}
		if i == 0 {
			counts[true] -= picked
		}
		if at.table.Model == nil {
			unserved = unserved || len(at.deleted) > 0
			continue
		}
		if counts[true] > 0 {
			losses = append(losses, fmt.Sprintf("%d of %s deleted", counts[true], quoteName(at.table.Name)))
		}
		if counts[false] > 0 {
			losses = append(losses, fmt.Sprintf("%d of %s left without their reference", counts[false], quoteName(at.table.Name)))
		}
	}
	if unserved {
		losses = append(losses, "some in tables that this connector does not serve")
	} else if f.blind {
		losses = append(losses, "perhaps some in tables that this connector cannot read")
	}
	return losses
}
