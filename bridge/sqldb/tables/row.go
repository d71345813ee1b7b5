package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// CodeRowNotFound is the error for a key that none of the caller's rows has.
const CodeRowNotFound = "RowNotFound"

// wholeRows is the plan that reads every shown column of a table.
func wholeRows(t *Table) *Plan {
	p := &Plan{Table: t, scope: newScope(t), Whole: true}
	for _, name := range t.Shown {
		p.addOutput(p.root().columnOf(name), "")
	}
	return p
}

// Get reads one row by its key: a value or, for a key of several fields, an object or list of them.
func (t *Table) Get(ctx context.Context, tx *sqldb.Tx, tenant string, id any) (model.Record, error) {
	p := wholeRows(t)
	if err := p.whereKeyIs(id); err != nil {
		return nil, err
	}
	page, err := p.Page(ctx, tx, tenant, "", 1)
	switch {
	case err != nil:
		return nil, err
	case page.More:
		return nil, sqldb.Misconfigured(fmt.Errorf("several rows of %s share one key", t.Name))
	case len(page.Records) == 0:
		return nil, t.notFound(id)
	}
	return page.Records[0], nil
}

func (t *Table) notFound(id any) error {
	return fault.New(CodeRowNotFound, "%s has no row with the key %s.", quoteName(t.Name), fault.Quote(fmt.Sprint(id))).
		WithRecovery("Take a key from `query`.")
}

// keyFields are the key without the tenant, which no caller needs to give.
func (t *Table) keyFields() []string {
	if len(t.Key) == 1 {
		return t.Key
	}
	return slices.DeleteFunc(slices.Clone(t.Key), func(name string) bool { return name == t.Tenant })
}

func (p *Plan) whereKeyIs(id any) error {
	t, key := p.Table, p.Table.keyFields()
	if key == nil || slices.ContainsFunc(key, func(name string) bool { return !t.nameable(name) }) {
		return refuse("Rows of %s have no key that can be given.", quoteName(t.Name)).WithRecovery("Find them with a where.")
	}
	values := []any{id}
	switch id := id.(type) {
	case []any:
		values = id
	case model.Record:
		values = nil
		names := slices.Sorted(maps.Keys(id))
		for _, name := range key {
			if i := find(names, name); i >= 0 && len(names) == len(key) {
				values = append(values, id[names[i]])
			}
		}
	}
	if len(values) != len(key) || slices.ContainsFunc(values, func(value any) bool { return !isScalar(value) }) {
		return refuse("The id must give the key of %s: %s.", quoteName(t.Name), strings.Join(key, " and "))
	}
	p.where = &expr{op: opAnd, kind: conditionKind}
	for i, name := range key {
		equal := &expr{op: opEqual, args: []*expr{p.root().columnOf(name), {op: opLiteral, kind: textKind, text: fmt.Sprint(values[i])}}}
		if err := assignKind(equal); err != nil {
			return err
		}
		p.where.args = append(p.where.args, equal)
	}
	return nil
}

func isScalar(value any) bool {
	switch value.(type) {
	case nil, []any, model.Record:
		return false
	}
	return true
}
