package sql_test

import (
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/scaffold"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

func checkImported(t *testing.T, db databases.Database, script string, cases ...queryCase) *creation {
	t.Helper()
	c := createFromScript(t, db, script, scaffold.Request{})
	server := c.serve()
	for _, one := range cases {
		one.query["limit"] = 1 // so that each row starts a page
		wantRows(t, server, one.query, one.want)
	}
	return c
}

func TestAForeignKeyToSeveralRowsIsNoRelation(t *testing.T) {
	c := checkImported(t, databases.New(t, sqldb.DialectMySQL), `
CREATE TABLE price (id int PRIMARY KEY, sku varchar(9), amount int, KEY (sku));
CREATE TABLE sale (id int PRIMARY KEY, sku varchar(9), quantity int, FOREIGN KEY (sku) REFERENCES price (sku));`)
	c.has(c.report, "is not unique: sale.sku")
	c.lacks(c.text(), "relations:")
}

func TestMySQLSetsAndSmallNumbers(t *testing.T) {
	checkImported(t, databases.New(t, sqldb.DialectMySQL), `
CREATE TABLE a (id int PRIMARY KEY, rights set('write', 'read', 'admin'), stage tinyint(1), done tinyint(1));
INSERT INTO a VALUES (1, 'write', 0, 0), (2, 'read', 1, 1), (3, 'admin', 2, 1);`,
		queryCase{ask("a", "rights", "order_by", "rights"), "admin; read; write"},
		queryCase{ask("a", "stage | done"), "0 false; 1 true; 2 true"})
}

func TestAFourByteFloatEqualsWhatIsShown(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		checkImported(t, db, `CREATE TABLE a (id int PRIMARY KEY, share float(10)); INSERT INTO a VALUES (1, 0.1), (2, 0.2);`,
			queryCase{ask("a", "share", "where", "share = 0.1"), "0.1"},
			queryCase{ask("a", "share", "where", "share > 0.1"), "0.2"})
	})
}

func TestPostgresTypesThatAreNoText(t *testing.T) {
	c := checkImported(t, databases.New(t, sqldb.DialectPostgres), `
CREATE TABLE stops (spot point, page xml, wait interval); INSERT INTO stops VALUES ('(3,4)', '<b/>', '10 days'), ('(1,2)', '<a/>', '9 days');
CREATE TABLE users (id int PRIMARY KEY, email text, search tsvector); INSERT INTO users VALUES (1, 'ada@example.test', 'ada@example.test');`,
		queryCase{ask("stops", ""), "(1,2) <a/> 9 days; (3,4) <b/> 10 days"},
		queryCase{ask("stops", "upper(wait)", "order_by", "wait"), "9 DAYS; 10 DAYS"},
		queryCase{ask("stops", "max(wait)"), "10 days"},
		queryCase{ask("users", ""), "1 [masked] [masked]"})
	c.has(c.report, "users.search")
}

func TestSQLiteKeepsACollationAcrossRelations(t *testing.T) {
	checkImported(t, databases.New(t, sqldb.DialectSQLite), `
CREATE TABLE authors (nick TEXT COLLATE NOCASE PRIMARY KEY, town TEXT COLLATE NOCASE); INSERT INTO authors VALUES ('Ada', 'Rome'), ('Bob', 'ROME');
CREATE TABLE posts (id INTEGER PRIMARY KEY, nick TEXT REFERENCES authors); INSERT INTO posts VALUES (1, 'ada'), (2, 'Ada');`,
		queryCase{ask("authors", "count(posts)"), "2"},
		queryCase{ask("authors", "count(distinct town) | count(posts)"), "1 2"})
}

func TestSQLiteValuesAsApplicationsStoreThem(t *testing.T) {
	checkImported(t, databases.New(t, sqldb.DialectSQLite), `
CREATE TABLE a (id INTEGER PRIMARY KEY, active BOOLEAN, stage BOOLEAN, seen DATETIME);
INSERT INTO a VALUES (1, 't', 1, '2024-01-01 00:30:00.5 +0100 CET m=+0.1'), (2, 'f', 2, '2024-01-01 00:30:00.000 +00:00');`,
		queryCase{ask("a", "active | stage", "where", "active = 'f'"), "f 2"},
		queryCase{ask("a", "seen | year(seen)"), "2023-12-31T23:30:00.5Z 2023; 2024-01-01T00:30:00Z 2024"},
		queryCase{ask("a", "id", "where", "seen < '2024-01-01'"), "1"})
}

func TestSQLiteTimesAsBothNumbersAndText(t *testing.T) {
	checkImported(t, databases.New(t, sqldb.DialectSQLite), `
CREATE TABLE a (id INTEGER PRIMARY KEY, seen DATETIME); INSERT INTO a VALUES (1, 1735689600000), (2, '2024-02-01 00:00:00');`,
		queryCase{ask("a", "seen", "order_by", "seen"), "2024-02-01T00:00:00Z; 2025-01-01T00:00:00Z"})
}

func TestComputedDecimalsCompareAsTheyAreShown(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		checkImported(t, db, `CREATE TABLE a (id int PRIMARY KEY, due decimal(9, 2), paid decimal(9, 2)); INSERT INTO a VALUES (1, 0.1, 0.3), (2, 0.2, 0);`,
			queryCase{ask("a", "sum(due) - sum(paid)"), "0"},
			queryCase{ask("a", "count(*)", "where", "sum(due) = 0.3"), "2"},
			queryCase{ask("a", "id", "where", "due * 3 = paid"), "1"})
	})
}

func TestConditionsThatAreEasilyMisreadAreExplained(t *testing.T) {
	server := shop(t, databases.New(t, sqldb.DialectSQLite))
	wantText(t, server.OK("query", ask("orders", "", "where", "not lines.product_id = 101")).Text, `"id":101`, "does not mean that none does")
	wantText(t, server.OK("query", ask("orders", "", "where", "customer.name != 'Ada' and lines.product_id is not null")).Text, "!none does")
	wantText(t, server.OK("query", ask("orders", "count(*)", "where", "placed between '2024-01-01' and '2024-11-02'")).Text, "compare date(placed)")
	wantText(t, server.OK("query", ask("orders", "", "where", "placed >= '2024-01-01' and date(placed) <= '2024-11-02'")).Text, "!whole days")
}
