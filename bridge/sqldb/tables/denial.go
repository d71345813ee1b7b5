package tables

import (
	"context"
	"slices"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

// Secret is a column, or without one a whole table, that free-form SQL must not be able to read.
type Secret struct {
	Stored Stored
	Column string
}

func (s Secret) String() string {
	if s.Column == "" {
		return s.Stored.Name
	}
	return s.Stored.Name + "." + s.Column
}

// Secrets lists the hidden and masked columns, and the tables that are bound to a tenant or not served.
func (c *Catalog) Secrets() []Secret {
	var secrets []Secret
	for _, t := range slices.Concat(c.tables, c.Unserved) {
		if c.HasTenants && !t.Shared {
			secrets = append(secrets, Secret{Stored: t.Stored})
			for _, r := range t.Relations {
				if r.Through != nil && !slices.Contains(secrets, Secret{Stored: r.Through.Stored}) {
					secrets = append(secrets, Secret{Stored: r.Through.Stored})
				}
			}
			continue
		}
		for _, f := range t.Model.Fields {
			if f.Conceals() {
				secrets = append(secrets, Secret{t.Stored, t.column(f.Name)})
			}
		}
	}
	return secrets
}

// Exposed returns the secrets that the transaction's connection can read.
func Exposed(ctx context.Context, tx *sqldb.Tx, secrets []Secret) ([]Secret, error) {
	var exposed []Secret
	for _, s := range secrets {
		readable, err := tx.Readable(ctx, s.Stored.Schema, s.Stored.Name, s.Column)
		if err != nil {
			return nil, err
		}
		if readable {
			exposed = append(exposed, s)
		}
	}
	return exposed, nil
}
