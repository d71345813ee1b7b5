package sqldb_test

import (
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

func TestOpenPicksByTheFormOfTheDSN(t *testing.T) {
	for _, c := range []struct {
		dsn      string
		dialect  sqldb.Dialect
		password string
	}{
		{"data/a@b:c.db", sqlite, ""},
		{"file:./dev.db?connection_limit=1", sqlite, ""},
		{"sqlite:///data/shop.db", sqlite, ""},
		{"postgres://app@localhost/shop", postgres, ""},
		{"postgresql://app:a%2Fb@c@localhost:5432,[::1]:5433/shop?sslmode=no-verify&supa=base-pooler.x", postgres, "a/b@c"},
		{"postgres://localhost/shop?user=a@b&password=c%26d&ssl=true", postgres, "c&d"},
		{"postgres:///shop?host=/run/postgresql", postgres, ""},
		{`sslmode=disable host=localhost password = 'a \' ://b'`, postgres, "a ' ://b"},
		{"mysql://app:a%40b@localhost/shop?ssl-mode=REQUIRED", mysql, "a@b"},
		{`mysql://app:a@localhost/shop?ssl={"rejectUnauthorized":true}`, mysql, "a"},
		{"mariadb://app@localhost/shop?socket=(/run/db.sock)&sslaccept=strict", mysql, ""},
		{"app:a/b@c://@tcp(localhost:3306)/shop?parseTime=true", mysql, "a/b@c://"},
		{"app:a@/shop", mysql, "a"},
		{"app@unix(/run/db.sock)/shop", mysql, ""},
	} {
		db, err := sqldb.Open(c.dsn)
		if err != nil || db.Dialect() != c.dialect || sqldb.Password(c.dsn) != c.password {
			t.Errorf("%s: %v, password %q", c.dsn, err, sqldb.Password(c.dsn))
		}
	}
	if path := sqldb.SQLitePath("file:./my%20dev.db?mode=ro"); path != "./my dev.db" {
		t.Error(path)
	}
}

func TestABadDSNIsRefusedWithoutItsPassword(t *testing.T) {
	for _, dsn := range []string{
		"postgres://app:SEC/RET@localhost/shop",
		"postgres://app:123/SECRET@localhost/shop",
		"postgres://app:SEC?RET=@localhost/shop",
		"postgres://app:SEC#RET@localhost/shop",
		"postgres://app:SECRET@localhost:port/shop",
		"postgres://app:SECRET@localhost/shop?sslmode=maybe",
		"postgres://app:SECRET@localhost/shop?connection_limit=many",
		"host=localhost password='SECRET",
		"host=localhost password=SEC RET",
		"mysql://app:SEC/RET@localhost/shop",
		"mysql://app:SECRET@localhost/shop?ssl-mode=maybe",
		"mysql://app:SECRET@localhost/shop?useSSL=true",
		"app:SECRET@tcp(localhost)/shop?timeout=SECRET",
		"jdbc:postgresql://app:SECRET@localhost/shop",
		"sqlserver://app:SECRET@localhost/shop",
	} {
		_, err := sqldb.Open(dsn)
		if err == nil || strings.Contains(logged(err), "SEC") || strings.Contains(logged(err), "RET") || !strings.Contains(sqldb.Password(dsn), "SEC") {
			t.Errorf("%s: %v, password %q", dsn, err, sqldb.Password(dsn))
		}
	}
}
