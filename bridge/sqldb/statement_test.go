package sqldb_test

import (
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
)

func TestParseFindsParametersOnlyInCode(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT :a, :b, :a;": "a b",
		"SELECT ':no', 'it''s :no;', \":no\", `:no`, [:no], :yes": "yes",
		"-- :no ; '\nSELECT /* :no ; */ :yes; -- :no":             "yes",
		"SELECT :caller.tenant, :größe, a$b, x::text":             "caller.tenant größe",
	} {
		st, err := sqldb.Parse(text)
		if err != nil || strings.Join(st.Params(), " ") != want {
			t.Errorf("%q: got %+v, %v; want %s", text, st, err, want)
		}
	}
}

func TestParseRefusesAllButOneStatement(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1; COMMIT; DELETE FROM t": "more than one",
		"COMMIT":                          "not COMMIT",
		"pragma query_only = 0":           "not pragma",
		"ATTACH 'x' AS x":                 "not ATTACH",
		"VACUUM INTO 'x'":                 "not VACUUM",
		"-- nothing":                      "must be a SELECT",
		"SELECT ?":                        ":name",
		"SELECT @a":                       ":name",
		"SELECT :1":                       ":name",
		"SELECT 'a":                       "never closes",
		"SELECT 1 /* a":                   "never closes",
		"SELECT 1) UNION SELECT (2":       "parentheses",
		"SELECT 1\x00 WHERE 0":            "NUL",
	} {
		if _, err := sqldb.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWritesLooksPastWith(t *testing.T) {
	if !sqldb.MustParse("WITH x AS (SELECT 1) DELETE FROM t").Writes() || sqldb.MustParse("WITH x AS (SELECT 1) SELECT replace(a, 'b', 'c') FROM x").Writes() {
		t.Error("the verb is the first outside parentheses")
	}
}
