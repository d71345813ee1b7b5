package sql_test

import (
	"fmt"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func rowsOf(rows ...args) []args { return rows }

// contents is all that the shop's writes can reach.
func contents(t *testing.T, db databases.Database) (all string) {
	for _, table := range []string{"customer", "orders", "line", "tag"} {
		all = fmt.Sprintln(all, stored(t, db, "SELECT * FROM "+table+" ORDER BY 1, 2"))
	}
	return all
}

func TestWritesChangeJustWhatIsMeant(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		added := server.OK("insert", args{"table": "customer", "values": rowsOf(args{"name": "Gus'); --", "email": "gus@example.test"})})
		wantText(t, added.Text, `"tenant":"acme"`, `"name":"Gus'); --"`, "!gus@", "!SECRET")
		id := added.Items()[0]["id"]
		orders := server.OK("insert", args{"table": "orders", "expect_count": 2, "values": rowsOf(args{"customer_id": id}, args{"customer_id": id, "note": "b", "gift": true})})
		wantText(t, orders.Text, `"status":"open"`, `"gift":true`)

		where := fmt.Sprint("customer.id = ", id)
		wantText(t, server.OK("update", args{"table": "orders", "where": where, "expect_count": 2, "values": args{"shipping": 1.25}, "clear": []string{"note"}}).Text, `"shipping":1.25`)
		wantRows(t, server, ask("orders", "shipping | note", "where", where), "1.25 null; 1.25 null")
		server.OK("update", args{"table": "orders", "id": 101, "values": args{"note": "first"}}) // as it is already
		server.OK("update", args{"table": "line", "id": args{"order_id": 101, "place": 2}, "values": args{"quantity": 4}})
		wantRows(t, server, ask("line", "quantity", "where", "order_id = 101"), "2; 4; 1")

		server.OK("delete", args{"table": "orders", "where": where, "expect_count": 2})
		wantText(t, server.OK("delete", args{"table": "customer", "id": id}).Text, "Gus")
		server.OK("delete", args{"table": "orders", "id": 103, "cascade": true})
		if got := stored(t, db, "SELECT (SELECT count(*) FROM customer), (SELECT count(*) FROM orders), (SELECT count(*) FROM line)"); got != "6 4 6" {
			t.Error(got)
		}
	})
}

func TestADryRunShowsTheResultAndKeepsNothing(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		before := contents(t, db)
		wantText(t, server.OK("insert", args{"table": "customer", "values": rowsOf(args{"name": "Gus"}), "dry_run": true}).Text, "Gus", `"dry_run":true`)
		wantText(t, server.OK("update", args{"table": "orders", "id": 104, "values": args{"note": "new"}, "dry_run": true}).Text, `"note":"new"`, `"dry_run":true`)
		wantText(t, server.OK("delete", args{"table": "orders", "id": 103, "cascade": true, "dry_run": true}).Text, `"id":103`, `"dry_run":true`)
		server.Fails("BrokenReference", "delete", args{"table": "customer", "id": 103, "dry_run": true})
		if after := contents(t, db); after != before {
			t.Errorf("%s\n%s", before, after)
		}
	})
}

func TestRefusedWritesChangeNothingAndRevealNothing(t *testing.T) {
	customer := func(values args) args { return args{"table": "customer", "values": rowsOf(values)} }
	order := func(id int, values args) args { return args{"table": "orders", "id": id, "values": values} }
	cases := []struct {
		code, tool string
		call       args
		want       string
	}{
		{"CountMismatch", "update", args{"table": "orders", "where": "id > 0", "values": args{"note": "x"}}, "expect_count=4"},
		{"CountMismatch", "delete", args{"table": "line", "where": "place = 1", "expect_count": 4}, "affect 3 rows"},
		{"CountMismatch", "delete", args{"table": "line", "where": "order_id = 201"}, "affect 0 rows"},
		{"CountMismatch", "insert", args{"table": "customer", "values": rowsOf(args{"name": "a"}, args{"name": "b"})}, "expect_count=2"},
		{"InvalidArguments", "delete", args{"table": "line"}, "either id or where"},
		{"InvalidArguments", "delete", args{"table": "customer", "where": "phone = '555-0004'"}, "masked"},
		{"InvalidArguments", "insert", customer(args{"name": "a", "tenant": "other"}), "tenant"},
		{"InvalidArguments", "insert", customer(args{"name": "a", "password_hash": "x"}), "password_hash"},
		{"InvalidArguments", "insert", customer(args{"email": "a@example.test"}), "name"},
		{"InvalidArguments", "update", order(101, args{"note": nil}), "clear"},
		{"InvalidArguments", "update", order(101, args{"status": "lost"}), "paid"},
		{"InvalidArguments", "update", order(101, args{"id": 7}), "id"},
		{"InvalidArguments", "update", args{"table": "customer", "id": 101, "values": args{"email": "[masked]@example.test"}}, "masked"},
		{"RowNotFound", "update", order(201, args{"note": "x"}), "201"},
		{"RowNotFound", "delete", args{"table": "orders", "id": 201, "cascade": true}, "201"},
		{"BrokenReference", "update", order(101, args{"customer_id": 201}), "refers to no row"},
		{"BrokenReference", "update", order(101, args{"customer_id": 999}), "refers to no row"},
		{"BrokenReference", "insert", args{"table": "line", "values": rowsOf(args{"order_id": 201, "place": 9, "quantity": 1, "price": 1})}, "refers to no row"},
		{"BrokenReference", "insert", customer(args{"name": "a", "referrer_id": 201}), "refers to no row"},
		{"BrokenReference", "delete", args{"table": "customer", "id": 103}, ""},
		{"WouldCascade", "delete", args{"table": "orders", "id": 103}, "2 of line"},
		{"AlreadyExists", "insert", args{"table": "customer", "expect_count": 2, "values": rowsOf(args{"name": "a"}, args{"name": "b", "email": "ada@example.test"})}, "values[1]"},
		{"RejectedByDatabase", "update", order(101, args{"shipping": -1}), ""},
		{"NotWritable", "insert", args{"table": "tag", "values": rowsOf(args{"id": 9, "name": "a"})}, "cannot be added"},
		{"NotWritable", "delete", args{"table": "payment", "id": 101}, "cannot be deleted"},
	}
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		before := contents(t, db)
		for _, c := range cases {
			result := server.Call(c.tool, c.call)
			if result.Code != c.code || result.Applied != "no" {
				t.Errorf("%s %v: want %s, got %s", c.tool, c.call, c.code, result.Text)
			}
			wantText(t, result.Text, c.want, "!SECRET", "!FOREIGN", "!ada@")
		}
		if result := server.As(lotse.Caller{Tenant: "acme", ReadOnly: true}).Call("delete", args{"table": "orders", "id": 104}); result.Code == "" {
			t.Error(result.Text)
		}
		if after := contents(t, db); after != before {
			t.Errorf("%s\n%s", before, after)
		}
	})
}
