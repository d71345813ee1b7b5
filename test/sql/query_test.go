package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

type queryCase struct {
	query args
	want  string
}

func checkQueries(t *testing.T, cases []queryCase) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		for _, c := range cases {
			wantRows(t, server, c.query, c.want)
		}
	})
}

func TestQueriesPickRowsAndColumns(t *testing.T) {
	ids := func(where, want string) queryCase { return queryCase{ask("orders", "id", "where", where), want} }
	checkQueries(t, []queryCase{
		{ask("orders", "", "where", "id = 102"), "102 101 paid 2024-11-02T18:00:00 5 true null"},
		{ask("Orders", "NOTE | Id", "where", "orders.id = 101"), "first 101"},
		{ask("line", "order.customer.name | product.name | price * quantity", "where", "order_id = 101"), "Ada Anvil 20.2; Ada Bolt 0.3; Ada Anvil 10.1"},
		{ask("orders", "id | customer.country.name"), "101 Germany; 102 Germany; 103 Germany; 104 null"},
		{ask("orders", "year(placed) | quarter(placed) | month(placed) | day(placed) | hour(placed) | date(placed)", "where", "id = 102"), "2024 4 11 2 18 2024-11-02"},
		{ask("line", "quantity / 4 | quantity / 0 | -quantity | round(price / 3, 2)", "where", "order_id = 101 and place = 1"), "0.5 null -2 3.37"},
		{ask("customer", "upper(name) loud | lower(name) | length(name) | abs(100 - id * 2)", "where", "lower(name) = 'ada'"), "ADA ada 3 102"},
		{ask("orders", "id", "order_by", "placed desc"), "103; 102; 101; 104"},
		{ask("orders", "id", "order_by", "placed"), "101; 102; 103; 104"},
		{ask("orders", "id | coalesce(note, 'none') as text", "order_by", "text | id desc"), "103 100%; 101 first; 104 none; 102 none"},
		ids("status = 'open' or gift", "102; 103; 104"),
		ids("not gift and shipping > 2.49", "101; 103"),
		ids("id > 102.5", "103; 104"),
		ids("placed >= '2024-11-02' and placed < '2025-03-01'", "102"),
		ids("placed = '2024-01-15T09:30:00'", "101"),
		ids("placed between '2024-01-15T10:30:00+01:00' and '2024-12-31'", "101; 102"),
		ids("date(placed) = '2024-11-02'", "102"),
		ids("note is null and id not in (102, 7)", "104"),
		ids(`note like '%0\%'`, "103"),
		ids("customer.name like 'a%'", "101; 102"),
		ids("lines.product.name = 'Anvil'", "101; 103"),
		ids("lines.product.tags.name = 'hot'", "101; 102; 103"),
		ids("customer.email = 'bob@example.test'", "103"),
	})
}

func TestAggregatesCountEachRowOnce(t *testing.T) {
	checkQueries(t, []queryCase{
		{ask("orders", "count(*) | sum(shipping) | avg(shipping) | min(placed) | max(note) | count(note) | count(distinct status)"), "4 12.5 3.125 2024-01-15T09:30:00 first 2 2"},
		{ask("orders", "count(*) | sum(shipping)", "where", "id = 0"), "0 null"},
		{ask("orders", "status | count(*)"), "open 2; paid 2"},
		{ask("orders", "year(placed) as y | sum(lines.price * lines.quantity) as revenue", "order_by", "revenue desc"), "2024 31.6; 2025 10; null null"},
		// Two relations beside each other, and the parent's own column beside both.
		{ask("orders", "id | sum(shipping) | sum(lines.quantity) | sum(payments.amount) | count(lines) | count(payments)"),
			"101 5 6 40 3 2; 102 5 10 6 1 1; 103 2.5 2 null 2 0; 104 0 null null 0 0"},
		{ask("customer", "name | count(*) | count(orders) | sum(orders.shipping) | sum(orders.lines.quantity)"), "Ada 1 2 10 16; Bob 1 1 2.5 2; Cy 1 1 0 null; Di 1 0 null null"},
		// A filter across a relation, and a parent seen from its children.
		{ask("orders", "count(*) | sum(shipping)", "where", "lines.product_id = 101"), "2 7.5"},
		{ask("line", "count(*) | sum(order.shipping)"), "6 12.5"},
		{ask("orders", "lines.product.name | sum(shipping)"), "Anvil 7.5; Bolt 10; null 2.5"},
		{ask("tag", "name | count(products) | sum(products.lines.quantity)"), "hot 2 17; new 1 4; old 0 null"},
		{ask("customer", "name | count(orders) as n", "where", "n > 1"), "Ada 2"},
		{ask("customer", "name", "where", "count(orders) = 0"), "Di"},
		{ask("customer", "name | sum(orders.shipping)", "group_by", "id", "order_by", "2 desc"), "Ada 10; Bob 2.5; Cy 0; Di null"},
		{ask("orders", "sum(payments.amount) / count(*)"), "11.5"},
		{ask("orders", "", "group_by", "gift"), "false; true"},
	})
}

func TestMistakenQueriesAreRefusedWithTheWayOut(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		for _, c := range []queryCase{
			{ask("order", ""), `Did you mean "orders"`},
			{ask("orders", "shiping"), `Did you mean "shipping"`},
			{ask("orders", "custmer.name"), `Did you mean "customer"`},
			{ask("orders", "lines.price"), "Aggregate it"},
			{ask("orders", "customer"), "is a relation"},
			{ask("orders", "note | count(*)", "group_by", "status"), "neither grouped by"},
			{ask("orders", "id | id"), "Two fields are named"},
			{ask("orders", "sum(note)"), "takes numbers"},
			{ask("orders", "pg_sleep(id)"), "no function"},
			{ask("orders", "id", "where", "status = 'closed'"), "one of open, paid"},
			{ask("orders", "id", "where", "placed > 'last week'"), "a time such as"},
			{ask("orders", "id", "where", "note = null"), "is null"},
			{ask("orders", "id", "where", `{"status":"open"}`), "SQL's syntax"},
			{ask("orders", "id", "where", "id = 1; DROP TABLE orders"), ";"},
			{ask("orders", "id", "where", "id in (select id from audit)"), "select"},
			{ask("orders", "id", "where", strings.Repeat("(", 5000)+"gift"+strings.Repeat(")", 5000)), "deep"},
		} {
			wantText(t, server.Fails("InvalidArguments", "query", c.query).Message+server.Call("query", c.query).Recovery, c.want)
		}
	})
}

func TestAnswersKeepColumnsApartAndCarryTheirRules(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		wantText(t, server.OK("query", ask("line", "product.name | order.customer.name | place")).Text, `[{"product.name":"Anvil","order.customer.name":"Ada","place":1}`)
		wantText(t, server.OK("query", ask("line", "sum(order.shipping) as total")).Text, "In euros.", "counts once")
		wantText(t, server.OK("query", ask("payment", "avg(amount) as mean")).Text, `{"mean":15.333333333333`)
		wantText(t, server.OK("query", ask("orders", "count(shipping)")).Text, "!In euros.")
		wantText(t, dataOf(t, server.OK("get", args{"table": "line", "id": args{"order_id": 101, "place": 2}})), `{"order_id":101,"place":2,"product_id":102,"quantity":3,"price":0.1}`)
		wantText(t, server.Fails("InvalidArguments", "get", args{"table": "line", "id": 101}).Message, "order_id and place")
		wantText(t, server.OK("describe", nil).Text, "lines: many line", "customer: one customer, by customer_id", "shipping: decimal. In euros.", "status: enum (open, paid)")
		wantText(t, server.OK("describe", args{"search": "amount"}).Text, `"table":"payment"`, `!"table":"line"`)
	})
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		server := shop(t, db)
		var rows []string
		for i := range 40 {
			rows = append(rows, fmt.Sprintf("(%d, 101, nullif('n%d', 'n0'), %d.5, '2024-0%d-01 00:00:00')", 300+i, i%4, i%3, 1+i%5))
		}
		db.Exec(t, "INSERT INTO orders (id, customer_id, note, shipping, placed) VALUES "+strings.Join(rows, ", "))
		for _, query := range []args{
			ask("line", ""), ask("orders", "id | note | count(lines)", "order_by", "note"), ask("orders", "id", "order_by", "shipping * 2"),
			ask("orders", "id"), ask("orders", "id", "order_by", "note"), ask("orders", "id", "order_by", "note desc | shipping"),
			ask("orders", "id", "order_by", "placed desc | gift"), ask("orders", "id", "order_by", "customer.country.name | status desc"),
		} {
			whole := server.OK("query", query)
			if whole.Page.HasMore || *whole.Page.Total != whole.Page.Shown {
				t.Fatal(whole.Text)
			}
			query["limit"] = 3
			wantRows(t, server, query, cellsOf(t, server, whole))
		}

		// A page goes on from its last key, whatever has happened before that.
		first := server.OK("query", args{"table": "orders", "fields": []string{"id"}, "where": "id >= 300", "limit": 2})
		db.Exec(t, "DELETE FROM orders WHERE id IN (300, 301)")
		wantText(t, dataOf(t, server.Follow(*first.Page.Next)), `[{"id":302},{"id":303}]`)
	})
}
