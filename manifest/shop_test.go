package manifest_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

type args = lotsetest.Args

// shop is the connector in testdata/shop, called from the tenant north.
type shop struct {
	*lotsetest.Server
	db     *sql.DB // another program's connection
	passed []string
}

func newShop(t *testing.T) *shop {
	t.Helper()
	s, path := &shop{}, filepath.Join(t.TempDir(), "shop.db")
	options := manifest.Options{LookupEnv: environment("SHOP_DB", path)}
	for _, name := range []string{"inner", "outer"} {
		options.Middleware = append(options.Middleware, lotse.Provide(name, func(context.Context, *lotse.Call) (bool, error) {
			s.passed = append(s.passed, name)
			return true, nil
		}).Middleware)
	}
	app, err := manifest.Load("testdata/shop", options)
	must(t, err)
	s.Server = lotsetest.New(t, app).As(lotse.Caller{ID: "key-1", Tenant: "north"}).WithPerson(func(string) bool { return true })
	s.db, err = sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { must(t, s.db.Close()) })
	return s
}

func environment(pairs ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1], true
			}
		}
		return "", false
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %s in:\n%s", part, text)
		}
	}
}

func TestEveryTypeOfFieldIsReadFromARow(t *testing.T) {
	item := newShop(t).OK("shop_get", args{"id": 1})
	wantIn(t, item.Text, `{"data":{"id":1,"name":"Rope","note":"Coiled.","grade":"no","stock":3,"active":false,`+
		`"photo":{"type":"image/png","bytes":4},"digest":"AP8=","maker":{"name":"Sample Works","phone":"[masked]"},"size":{"width":12},`+
		`"tags":["hemp"],"prices":{"eur":9.5},"extra":{"z":1,"a":["9007199254740993"]}}`, "Prices exclude tax.", "| Rope |")
	if len(item.Files) != 1 || string(item.Files[0].Data) != "\x89PNG" {
		t.Errorf("files: %v", item.Files)
	}
}

func TestDefaultsBoundsAndEnumsStayAsWritten(t *testing.T) {
	s := newShop(t)
	added := s.OK("shop_edit_add", args{"name": "x' OR :caller.tenant --", "digest": "AP8=", "tags": []string{"<a>"}, "extra": "plain"})
	wantIn(t, added.Text, `"name":"x' OR :caller.tenant --","note":"by key-1","grade":"1.10","stock":"9007199254740993","active":true`,
		`"digest":"AP8="`, `"tags":["<a>"]`, `"extra":"plain"`)
	wantIn(t, s.Fails("InvalidArguments", "shop_edit_add", args{"name": "a", "grade": "1.1"}).Message, "no, on, 1.10, 007")
	s.Fails("InvalidArguments", "shop_edit_add", args{"name": "a", "stock": "9007199254740994"})
}

func TestAColumnAddedToTheTableStaysOut(t *testing.T) {
	s := newShop(t)
	s.OK("shop_get", args{"id": 1})
	_, err := s.db.Exec("ALTER TABLE items ADD COLUMN password_hash TEXT DEFAULT 'SECRET'; UPDATE items SET name = 'Cord'")
	must(t, err)
	for tool, given := range map[string]args{"shop_get": {"id": 1}, "shop_list": {"view": "full"}, "shop_edit_change": {"id": 1, "note": "a"}} {
		if text := s.OK(tool, given).Text; strings.Contains(text, "SECRET") || strings.Contains(text, "password") || !strings.Contains(text, "Cord") {
			t.Errorf("%s leaks or is stale: %s", tool, text)
		}
	}
}

func TestAShownFieldWithoutAColumnFailsAndUndoesTheWrite(t *testing.T) {
	s := newShop(t)
	s.OK("shop_get", args{"id": 1})
	_, err := s.db.Exec("ALTER TABLE items RENAME COLUMN prices TO price")
	must(t, err)
	s.Fails("Misconfigured", "shop_list", args{"ids": []int{99}})
	failed := s.Fails("Misconfigured", "shop_edit_change", args{"id": 1, "name": "Cord"})
	var name string
	must(t, s.db.QueryRow("SELECT name FROM items WHERE id = 1").Scan(&name))
	if name != "Rope" || failed.Applied != "no" {
		t.Errorf("the name is %s after %s", name, failed.Text)
	}
	wantIn(t, s.Log(), "lotse.yaml:", `shown field \"prices\". Did you mean \"price\"?`)
}

func TestTenantsAreKeptApart(t *testing.T) {
	s := newShop(t)
	first := s.OK("shop_list", nil)
	if all, _ := s.Whole(first); fmt.Sprint(all) != "[map[id:1 name:Rope] map[id:2 name:Oar] map[id:3 name:Sail]]" {
		t.Errorf("north sees %v", all)
	}
	s.Fails("ItemNotFound", "shop_get", args{"id": 4})
	s.Fails("ItemNotFound", "shop_edit_change", args{"id": 4, "name": "Taken"})
	s.Fails("ItemNotFound", "shop_edit_remove", args{"id": 4})
	s.Fails("InvalidArguments", "shop_get", args{"id": 4, "caller.tenant": "south"})
	s.As(lotse.Caller{}).Fails(lotse.CodeTenantRequired, "shop_list", nil)

	south := s.As(lotse.Caller{ID: "key-1", Tenant: "south"})
	south.Fails(lotse.CodeInvalidCursor, "shop_list", first.Page.Next.Arguments)
	wantIn(t, south.OK("shop_list", nil).Text, `[{"id":4,"name":"Anchor"}]`)
	var history int
	if must(t, s.db.QueryRow("SELECT count(*) FROM history").Scan(&history)); history != 1 {
		t.Errorf("the refused writes changed the history to %d rows", history)
	}
}

func TestAnUpdateKeepsSetsAndClears(t *testing.T) {
	s := newShop(t)
	wantIn(t, s.OK("shop_edit_change", args{"id": 1, "name": "Cord"}).Text, `"name":"Cord","note":"Coiled."`)
	wantIn(t, s.OK("shop_edit_change", args{"id": 1, "note": ""}).Text, `"name":"Cord","note":""`)
	wantIn(t, s.OK("shop_edit_change", args{"id": 1, "clear": []string{"note"}}).Text, `"name":"Cord","note":null`)
	wantIn(t, s.OK("shop_edit_remove", args{"id": 1}).Text, `"done":true`)
	wantIn(t, s.OK("shop_list", args{"ids": []int{1}}).Text, `{"data":[],"page":{"shown":0,"total":0,"has_more":false,"filters":{"ids":[1]}}`)
}

func TestSettingsAreInheritedAndCanBeSwitchedOff(t *testing.T) {
	s := newShop(t)
	s.OK("shop_edit_add", args{"name": "a"})
	if got := strings.Join(s.passed, " "); got != "outer inner" || s.Registry.Version() != "1.10" {
		t.Errorf("middleware %s, release %s", got, s.Registry.Version())
	}
	s.Fails(lotse.CodeDuplicate, "shop_edit_add", args{"name": "a"})
	s.OK("shop_edit_change", args{"id": 1, "name": "a"})
	s.OK("shop_edit_change", args{"id": 1, "name": "a"})
	s.WithPerson(nil).Fails(lotse.CodeConfirmationUnavailable, "shop_edit_remove", args{"id": 1})

	reader := s.As(lotse.Caller{Tenant: "north", Toolsets: []string{"shop"}})
	reader.OK("shop_list", nil)
	reader.Fails(lotse.CodeUnknownTool, "shop_edit_add", args{"name": "b"})
}

func TestIncludedPromptsAndResources(t *testing.T) {
	s, north := newShop(t), lotse.Caller{Tenant: "north"}
	prompt, err := s.Registry.Prompt(t.Context(), north, "review", map[string]string{"season": "winter"})
	must(t, err)
	wantIn(t, prompt.Text, "stock for winter.", `[{"id":2,"name":"Oar"}]`)
	terms, err := s.Registry.ReadResource(t.Context(), north, "shop://terms")
	must(t, err)
	wantIn(t, terms.MediaType+terms.Text+s.Surface().Instructions, "text/markdown# Terms", "counted at midnight")
}
