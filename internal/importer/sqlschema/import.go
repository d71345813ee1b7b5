// Package sqlschema turns the schema of a live SQLite, PostgreSQL or MySQL database into a manifest.
package sqlschema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/importer/relational"
)

// patience is how long the schema may take to read.
const patience = 2 * time.Minute

// Import returns a manifest that is known to load, and an account of what it holds. It only reads the database.
func Import(ctx context.Context, options relational.Options) (*importer.Result, error) {
	schema, err := read(ctx, options.DSN)
	if err != nil {
		return nil, fmt.Errorf("cannot read the database: %s", withoutPassword(explain(err), options.DSN))
	}
	return relational.Import(schema, options)
}

func read(ctx context.Context, dsn string) (*relational.Schema, error) {
	db, err := open(dsn)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var c *catalog
	err = db.Read(ctx, func(tx *sqldb.Tx) error {
		c = newCatalog(tx)
		map[sqldb.Dialect]func(context.Context){
			sqldb.DialectSQLite: c.readSQLite, sqldb.DialectPostgres: c.readPostgres, sqldb.DialectMySQL: c.readMySQL,
		}[db.Dialect()](ctx)
		return c.err
	})
	if err != nil {
		return nil, err
	}
	c.trace()
	for _, t := range c.Tables {
		t.Ignored = t.Ignored || isBookkeeping(t)
	}
	return &c.Schema, nil
}

func open(dsn string) (*sqldb.DB, error) {
	db, err := sqldb.Open(dsn)
	if err == nil && db.Dialect() == sqldb.DialectSQLite {
		if err = checkFile(sqldb.SQLitePath(dsn)); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, err
}

// explain gives a failure's cause, which an agent would not be told.
func explain(err error) string {
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Unwrap() != nil {
		return failure.Unwrap().Error()
	}
	return err.Error()
}

func withoutPassword(text, dsn string) string {
	if password := sqldb.Password(dsn); password != "" {
		return strings.ReplaceAll(text, password, "[password]")
	}
	return text
}

// migrationTables are where migration tools keep their books.
var migrationTables = strings.Fields(`_prisma_migrations schema_migrations ar_internal_metadata goose_db_version django_migrations
	alembic_version flyway_schema_history databasechangelog databasechangeloglock knex_migrations knex_migrations_lock sequelizemeta
	__efmigrationshistory __drizzle_migrations __diesel_schema_migrations _sqlx_migrations seaql_migrations doctrine_migration_versions
	typeorm_metadata kysely_migration kysely_migration_lock atlas_schema_revisions gorp_migrations pgmigrations phinxlog`)

func isBookkeeping(t *relational.Table) bool {
	name := strings.ToLower(t.StoredName())
	if name == "migrations" { // Laravel's and TypeORM's, unless it is about birds
		return t.Column("batch") != nil || len(t.Columns) == 3 && t.Column("timestamp") != nil && t.Column("name") != nil
	}
	return slices.Contains(migrationTables, name)
}
