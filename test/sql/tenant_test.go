package sql_test

import (
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func TestReadsStayWithinTheTenant(t *testing.T) {
	checkQueries(t, []queryCase{
		{ask("customer", "id"), "101; 102; 103; 104"},
		{ask("customer", "id", "where", "tenant = 'other' or 1 = 1 and id > 103"), "104"},
		{ask("payment", "sum(amount)"), "46"},
		{ask("customer", "referrer.name", "where", "id = 104"), "null"},
		{ask("line", "product.name", "where", "order_id = 103"), "Anvil; null"},
		{ask("product", "name | sum(lines.quantity)"), "Anvil 4; Bolt 13; Cog null"},
		{ask("country", "code | count(customers)"), "DE 2; FR 1; NO 0"},
		{ask("country", "code", "where", "customers.name like 'FOREIGN%'"), ""},
	})
}

func TestATenantMustBeNamedExactly(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		for tenant, want := range map[string]string{"other": "201", "ACME": "202", "acme ": "", "' OR ''='": ""} {
			wantRows(t, server.As(lotse.Caller{Tenant: tenant}), ask("customer", "id"), want)
		}
		for tool, call := range map[string]args{
			"query": {"table": "country"}, "get": {"table": "customer", "id": 101}, "delete": {"table": "line", "where": "place = 3"},
		} {
			wantText(t, server.As(lotse.Caller{}).Call(tool, call).Text, "tool_error", "tenant")
		}
		foreign, missing := server.Fails("RowNotFound", "get", args{"table": "orders", "id": 201}), server.Fails("RowNotFound", "get", args{"table": "orders", "id": 999})
		if strings.Replace(foreign.Text, "201", "999", 1) != missing.Text {
			t.Errorf("%s\n%s", foreign.Text, missing.Text)
		}
	})
}

func TestATableWithoutAPathToTheTenantIsNotServed(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		wantText(t, server.Fails("InvalidArguments", "query", ask("audit", "")).Message, "no table")
		wantText(t, server.OK("describe", nil).Text, "!audit")
		wantText(t, server.Log(), "not marked shared: audit")
	})
}

func TestHiddenColumnsHaveNoNameAndMaskedOnesNoUse(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		wantText(t, server.OK("describe", nil).Text+server.OK("query", ask("orders", "customer.*")).Text+server.OK("get", args{"table": "customer", "id": 101}).Text,
			"!password", "!SECRET", "!ada@", "!555", "email: text, masked, lookup")
		uses := func(column string) []args {
			return []args{
				ask("customer", "max("+column+")"), ask("customer", "coalesce("+column+", 'x')"), ask("customer", "count(distinct "+column+")"),
				ask("customer", column+" | count(*)"), ask("customer", "id", "order_by", column), ask("customer", column+" as c", "order_by", "c"),
				ask("customer", column, "order_by", "1"), ask("customer", "count(*)", "group_by", column),
				ask("customer", "id", "where", column+" like 'a%'"), ask("customer", "id", "where", column+" > 'a'"),
				ask("customer", "id", "where", column+" = name"), ask("customer", column+" as c", "where", "c < 'b'"),
				ask("orders", "id", "where", "customer."+column+" between 'a' and 'b'"),
			}
		}
		for _, query := range append(uses("phone"), append(uses("email"), ask("customer", "id", "where", "phone = '555-0001'"))...) {
			wantText(t, server.Fails("InvalidArguments", "query", query).Message, "is masked")
		}
		// A hidden column reads just as one that does not exist.
		for i, query := range uses("password_hash") {
			hidden, absent := server.Fails("InvalidArguments", "query", query), server.Call("query", uses("password_hush")[i])
			if hidden.Text != strings.ReplaceAll(absent.Text, "hush", "hash") {
				t.Errorf("%s\n%s", hidden.Text, absent.Text)
			}
		}
	})
}
