package sql_test

import (
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func TestMain(m *testing.M) { databases.Main(m) }
