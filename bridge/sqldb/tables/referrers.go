package tables

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

// referrer is a foreign key by which deleting a row changes another.
type referrer struct {
	// table has no model if the catalog does not serve it.
	table *Table
	// from and to are stored names: of its own columns, and of those that it refers to.
	from, to []string
	// deletes says that its rows go too. Otherwise they lose the reference.
	deletes bool
}

// referrerQueries take a schema and a table. They yield, for each column of such a key: the key's ID, its table's
// schema, whether that schema goes without saying, its table, the column, the one that it refers to, and the rule.
var referrerQueries = map[sqldb.Dialect]string{
	sqldb.DialectSQLite: `
SELECT f.id, %s, 'yes', s.name, f."from", coalesce(f."to", (SELECT name FROM pragma_table_xinfo(f."table") WHERE pk = f.seq + 1)), f.on_delete
FROM sqlite_schema s, pragma_foreign_key_list(s.name) f
WHERE s.type = 'table' AND f."table" = %s COLLATE NOCASE AND f.on_delete NOT IN ('RESTRICT', 'NO ACTION') ORDER BY s.name, f.id, f.seq`,
	sqldb.DialectPostgres: `
SELECT c.oid, n.nspname::text, CASE WHEN pg_table_is_visible(t.oid) THEN 'yes' END, t.relname::text, a.attname::text, b.attname::text,
	CASE c.confdeltype WHEN 'c' THEN 'CASCADE' END
FROM pg_catalog.pg_constraint c CROSS JOIN unnest(c.conkey, c.confkey) WITH ORDINALITY k(num, ref, position)
JOIN pg_catalog.pg_class t ON t.oid = c.conrelid JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.conrelid AND a.attnum = k.num
JOIN pg_catalog.pg_attribute b ON b.attrelid = c.confrelid AND b.attnum = k.ref
WHERE c.contype = 'f' AND c.confdeltype IN ('c', 'n', 'd') AND (c.conparentid = 0 OR NOT t.relispartition) AND c.confrelid = (
	SELECT r.oid FROM pg_catalog.pg_class r JOIN pg_catalog.pg_namespace s ON s.oid = r.relnamespace
	WHERE coalesce(s.nspname = nullif(%s::text, ''), pg_table_is_visible(r.oid)) AND r.relname = %s::text)
ORDER BY t.relname, c.oid, k.position`,
	// A login that may only read a table is not told its rules, so the worst is assumed.
	// Other databases are left out, since the server would open every table that it has.
	sqldb.DialectMySQL: `
SELECT k.constraint_name, k.table_schema, IF(k.table_schema = DATABASE(), 'yes', NULL), k.table_name, k.column_name, k.referenced_column_name,
	coalesce(r.delete_rule, 'CASCADE')
FROM information_schema.key_column_usage k LEFT JOIN information_schema.referential_constraints r
	ON r.constraint_schema = coalesce(nullif(%[1]s, ''), DATABASE()) AND r.table_name = k.table_name AND r.constraint_name = k.constraint_name
WHERE k.table_schema = coalesce(nullif(%[1]s, ''), DATABASE()) AND k.referenced_table_schema = k.table_schema AND k.referenced_table_name = %[2]s
	AND coalesce(r.delete_rule, '') NOT IN ('RESTRICT', 'NO ACTION') ORDER BY k.table_schema, k.table_name, k.constraint_name, k.ordinal_position`,
}

// referrers asks the database, since a manifest lacks the tables that are hidden or newer than it.
func (b *builder) referrers(ctx context.Context, c *Catalog, t *Table) ([]*referrer, error) {
	rows, err := b.query(ctx, fmt.Sprintf(referrerQueries[b.dialect], b.bind(t.Stored.Schema), b.bind(t.Stored.Name)))
	var found []*referrer
	for i, row := range rows {
		text := func(column int) string { return fmt.Sprintf("%s", row[column]) } // MySQL may give bytes
		if i == 0 || !reflect.DeepEqual(row[:4], rows[i-1][:4]) {
			found = append(found, &referrer{table: b.tableStoredAs(c, Stored{text(1), text(3)}, text(2) == "yes"), deletes: text(6) == "CASCADE"})
		}
		r := found[len(found)-1]
		r.from, r.to = append(r.from, text(4)), append(r.to, text(5))
	}
	for _, relation := range t.Relations {
		if relation.Through != nil {
			// Nobody misses the links to a row that is gone.
			found = slices.DeleteFunc(found, func(r *referrer) bool {
				return r.table.Model == nil && r.table.Stored.Name == relation.Through.Stored.Name
			})
		} else if relation.Cascades {
			r := &referrer{table: relation.target, deletes: true}
			for _, link := range relation.On {
				r.from, r.to = append(r.from, r.table.column(link.To)), append(r.to, t.column(link.From))
			}
			if !slices.ContainsFunc(found, func(known *referrer) bool { return known.table == r.table && slices.Equal(known.from, r.from) }) {
				found = append(found, r)
			}
		}
	}
	return found, err
}

func (b *builder) tableStoredAs(c *Catalog, stored Stored, inDefaultSchema bool) *Table {
	found := &Table{Stored: stored}
	for _, t := range c.tables {
		switch {
		case t.Stored.Schema != stored.Schema && (t.Stored.Schema != "" || !inDefaultSchema):
		case t.Stored.Name == stored.Name:
			return t
		case b.dialect != sqldb.DialectPostgres && strings.EqualFold(t.Stored.Name, stored.Name):
			found = t
		}
	}
	return found
}
