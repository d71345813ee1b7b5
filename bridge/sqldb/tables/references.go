package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
)

// checkReferences makes sure that each foreign key that a write sets leads to a
// row of the caller's. Another tenant's row and a missing one read the same.
func (b *builder) checkReferences(ctx context.Context, t *Table, set assignments) error {
	for _, r := range t.Relations {
		var given, missing, equal []string
		alias, isNull := b.newAlias(), false
		for _, link := range r.On {
			value, isSet := set[link.From]
			switch {
			case link.From == t.Tenant && r.target.bound(): // the target's own condition sees to it
			case isSet:
				given, isNull = append(given, link.From), isNull || value == nil
				equal = append(equal, b.column(r.target, alias, link.To)+" = "+b.bind(value))
			default:
				missing = append(missing, link.From)
			}
		}
		switch {
		case !r.refers() || given == nil || isNull || missing != nil && !r.target.bound():
			continue
		case missing != nil:
			return refuse("%s is part of the reference %s. Set all of its columns together.", given[0], quoteName(r.Name))
		}
		found, err := b.countOf(ctx, b.table(r.target.Stored)+" "+alias+" WHERE "+all(all(equal...), b.owned(r.target, alias)))
		if err != nil {
			return err
		}
		if found == 0 && (r.target != t || !refersToItself(r, set)) {
			return fault.New(sqldb.CodeReference, "%s refers to no row of %s.", strings.Join(given, " with "), quoteName(r.Target)).
				WithRecovery("Take a key from a `query` of that table.")
		}
	}
	return nil
}

func refersToItself(r *Relation, set assignments) bool {
	return !slices.ContainsFunc(r.On, func(link Link) bool { return fmt.Sprint(set[link.From]) != fmt.Sprint(set[link.To]) })
}
