package relational

import (
	"strings"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/manifest"
)

// Variable names the environment variable from which a connector reads its DSN.
func Variable(connector string) string { return importer.VariableName(connector, "DSN") }

func source(dialect sqldb.Dialect, o Options) (manifest.Source, []importer.Variable) {
	variable := importer.Variable{Name: Variable(o.Name), Purpose: "the database's whole DSN, with its password"}
	if dialect == sqldb.DialectSQLite {
		variable.Purpose = "the path of the SQLite file"
	}
	text, variables := "${"+variable.Name+":-"+o.DefaultDSN+"}", []importer.Variable{variable}
	switch {
	case o.DefaultDSN == "":
		text, variables[0].Required = "${"+variable.Name+"}", true
	case strings.ContainsAny(o.DefaultDSN, "{}"): // a brace could end the default early
		text, variables = strings.ReplaceAll(o.DefaultDSN, "${", "$${"), nil
	}
	sources := map[sqldb.Dialect]manifest.SQLSource{
		sqldb.DialectSQLite: {SQLite: text}, sqldb.DialectPostgres: {Postgres: text}, sqldb.DialectMySQL: {MySQL: text},
	}
	return manifest.Source{SQLSource: sources[dialect]}, variables
}
