package sql_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/lotsetest"
)

var queryCount = flag.Int("queries", 400, "how many random queries each property test asks")

// shopShape is what a random query may name, concealed columns included.
var shopShape = map[string]struct{ numbers, texts, relations string }{
	"customer": {"id referrer_id", "name tenant country_code email phone password_hash", "country:country referrer:customer orders:orders"},
	"orders":   {"id customer_id shipping", "note", "customer:customer lines:line payments:payment"},
	"line":     {"quantity price product_id", "", "order:orders product:product"},
	"payment":  {"id amount", "", "order:orders"},
	"product":  {"id", "name tenant", "lines:line tags:tag"},
	"tag":      {"id", "name", "products:product"},
	"country":  {"", "code name", "customers:customer"},
}

type generator struct {
	*rand.Rand
	table string
}

func (g generator) pick(words string) string {
	all := strings.Fields(words)
	return all[g.IntN(len(all))]
}

// walk returns a path of relations with a dot at its end, and the table that it leads to.
func (g generator) walk(steps int) (string, string) {
	path, table := []string{}, g.table
	for range steps {
		relation, target, _ := strings.Cut(g.pick(shopShape[table].relations), ":")
		path, table = append(path, relation+"."), target
	}
	return strings.Join(path, ""), table
}

func (g generator) column(number bool) string {
	for {
		path, table := g.walk(g.IntN(3))
		names := shopShape[table].texts
		if number {
			names = shopShape[table].numbers
		}
		if names != "" {
			return path + g.pick(names)
		}
	}
}

func (g generator) value() string {
	switch g.IntN(8) {
	case 0:
		return g.column(true) + " " + g.pick("+ - * /") + " " + g.column(true)
	case 1:
		return "coalesce(" + g.column(true) + ", 0)"
	}
	return g.column(g.IntN(2) == 0)
}

func (g generator) aggregate() string {
	switch path, _ := g.walk(1 + g.IntN(2)); g.IntN(6) {
	case 0:
		return "count(*)"
	case 1:
		return "count(" + strings.TrimSuffix(path, ".") + ")"
	case 2:
		return "count(distinct " + g.value() + ")"
	}
	return g.pick("sum sum avg min max count") + "(" + g.column(true) + ")"
}

func (g generator) condition(depth int) string {
	switch g.IntN(4 + 3*min(depth, 1)) {
	case 0:
		return g.value() + " is " + strings.Replace(g.pick("null not_null"), "_", " ", 1)
	case 1:
		return g.column(false) + " like '" + g.pick("%e% F% %SECRET% 555% a%") + "'"
	case 2:
		return g.column(false) + " = '" + g.pick("other Ada SECRET-a eve@example.test 555-0001 DE hot") + "'"
	case 3:
		return g.column(true) + " " + g.pick("= != < >") + " " + g.pick("1 7 101 102 201 1000")
	case 4:
		return "not (" + g.condition(depth-1) + ")"
	}
	return "(" + g.condition(depth-1) + " " + g.pick("and or") + " " + g.condition(depth-1) + ")"
}

func randomQuery(random *rand.Rand) args {
	g := generator{Rand: random}
	g.table = g.pick("customer orders line payment product tag country")
	var fields []string
	for i := range g.IntN(3) {
		fields = append(fields, g.value()+" as v"+strconv.Itoa(i))
	}
	for i := range g.IntN(4) {
		fields = append(fields, g.aggregate()+" as a"+strconv.Itoa(i))
	}
	query := args{"table": g.table, "fields": fields, "limit": 2 + g.IntN(20)}
	if g.IntN(3) > 0 {
		query["where"] = g.condition(2)
	}
	if len(fields) > 0 && g.IntN(2) == 0 {
		query["order_by"] = []string{fmt.Sprint(1+g.IntN(len(fields)), " ", g.pick("asc desc"))}
	}
	return query
}

// compareAnswers asks each server the same random queries, and wants the first one's answers from all.
func compareAnswers(t *testing.T, normalize func(string) string, servers ...*lotsetest.Server) {
	random, answered := rand.New(rand.NewPCG(4, 4)), 0
	for range *queryCount {
		query, want := randomQuery(random), ""
		for i, server := range servers {
			result := server.Call("query", query)
			got := result.Text
			if result.Code == "" {
				got, answered = normalize(cellsOf(t, server, result)), answered+1
			}
			if i == 0 {
				want = got
			}
			if got != want || result.Code != "" && result.Code != "InvalidArguments" {
				t.Fatalf("server %d answers %v with\n%s\nand not\n%s\n%s", i, query, got, want, server.Log())
			}
			if result.Code == "" {
				wantText(t, got, "!SECRET", "!FOREIGN", "!555")
			}
		}
	}
	if answered < *queryCount*len(servers)/2 {
		t.Errorf("only %d queries were answered", answered)
	}
}

// If no answer depends on what is concealed, none can reveal it: not by a count, an order or an error either.
func TestNoAnswerDependsOnOtherTenantsOrConcealedValues(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		twin := databases.New(t, db.Dialect)
		servers := []*lotsetest.Server{shop(t, db), shop(t, twin)}
		twin.Exec(t, `
			UPDATE customer SET password_hash = 'z', phone = '9' WHERE id IN (101, 103);
			UPDATE customer SET email = 'zed@example.test' WHERE id = 101;
			UPDATE customer SET name = 'Ada', email = NULL, country_code = 'FR', referrer_id = 102 WHERE tenant = 'other';
			UPDATE product SET name = 'Anvil' WHERE id = 201;
			DELETE FROM product_tag WHERE product_id = 201;
			DELETE FROM payment WHERE id = 201;
			DELETE FROM orders WHERE id = 201;
			DELETE FROM line WHERE order_id = 201;
			INSERT INTO orders (id, customer_id) VALUES (1, 202), (202, 201);
			INSERT INTO line VALUES (1, 1, 103, 1, 1), (202, 1, 102, 7, 7)`)
		compareAnswers(t, func(cells string) string { return cells }, servers...)
	})
}

var fraction = regexp.MustCompile(`-?\d+\.\d+(e-\d+)?`)

// The databases divide to different numbers of digits.
func roundFractions(cells string) string {
	return fraction.ReplaceAllStringFunc(cells, func(text string) string {
		number, _ := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(number, 'g', 7, 64)
	})
}

func TestTheThreeDatabasesAgree(t *testing.T) {
	var servers []*lotsetest.Server
	for _, dialect := range []sqldb.Dialect{sqldb.DialectSQLite, sqldb.DialectPostgres, sqldb.DialectMySQL} {
		servers = append(servers, shop(t, databases.New(t, dialect)))
	}
	compareAnswers(t, roundFractions, servers...)
}
