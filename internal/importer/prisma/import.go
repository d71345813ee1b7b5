// Package prisma turns a Prisma schema into a manifest. It needs no database.
//
// Doc comments can carry @lotse.hide, @lotse.mask, @lotse.describe("..."),
// @lotse.tenantKey and @lotse.shared, or the same under @mcpfusion.
package prisma

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/importer/relational"
	"github.com/lotse-mcp/lotse/internal/importer/sqlschema"
)

// Import returns a manifest that is known to load, from a schema's file or folder.
func Import(ctx context.Context, from string, options relational.Options) (*importer.Result, error) {
	blocks, err := readBlocks(from)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(blocks, (*block).hasRows) {
		return nil, fmt.Errorf("%s has no models; for a schema in several files, pass their folder", from)
	}
	schema, err := convert(blocks, options.DSN)
	if err != nil {
		return nil, err
	}
	// Prisma's own engine stores times as milliseconds, and its driver adapters as text.
	if schema.Dialect == sqldb.DialectSQLite && options.DSN != "" {
		if err := sqlschema.SampleTimes(ctx, options.DSN, schema); err != nil {
			schema.Warnings = append(schema.Warnings, fmt.Sprintf("times are taken to be stored as milliseconds, as the database was not read: %v", err))
		}
	}
	return relational.Import(schema, options)
}

var providers = map[string]sqldb.Dialect{
	"postgresql": sqldb.DialectPostgres, "postgres": sqldb.DialectPostgres, "mysql": sqldb.DialectMySQL, "sqlite": sqldb.DialectSQLite,
}

// dialectOf takes the provider's word, or without a datasource the DSN's.
func dialectOf(datasource *block, dsn string) (sqldb.Dialect, error) {
	var dialect sqldb.Dialect
	if dsn != "" {
		dialect = sqldb.DialectOf(dsn)
	}
	if datasource != nil && datasource.find("provider") != nil {
		provider := datasource.find("provider").setting
		switch declared := providers[provider.text]; {
		case declared == "":
			return "", provider.errorf("Lotse cannot serve the provider %q; it serves postgresql, mysql and sqlite", provider.text)
		case dsn == "":
			return declared, nil
		case dialect != "" && dialect != declared:
			return "", provider.errorf("the provider is %s, but --db names a database of the kind %s", provider.text, dialect)
		}
	} else if dsn == "" {
		return "", errors.New("the schema names no provider; pass --db, or the folder that also holds its datasource")
	}
	db, err := sqldb.Open(dsn) // which does not reach it
	if err != nil {
		return "", fmt.Errorf("--db: %w", err)
	}
	return dialect, db.Close()
}
