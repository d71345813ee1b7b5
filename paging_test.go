package lotse_test

import (
	"context"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
)

func TestAPageSaysWhatIsLeftAndHowToGetIt(t *testing.T) {
	server := lotsetest.New(t, newBooks().app())
	first := server.OK("billing_list_invoices", Args{"status": "open"})
	equal(t, []any{first.Page.Shown, *first.Page.Total, first.Page.HasMore}, []any{50, 80, true})
	equal(t, first.Page.Next.Arguments["status"], "open")
	equal(t, first.Rules, []string{
		"total: Integer cents.",
		"This is a summary. billing_get_invoice also shows notes, iban, customer.",
		"actions: The first 5 of 50. Other items in the same state take the same calls.",
	})
	contains(t, server.Follow(*first.Page.Next).Text, `"page":{"shown":30,"total":80,"has_more":false}`)
}

func TestAnEmptyListNamesItsFilters(t *testing.T) {
	equal(t, lotsetest.New(t, newBooks().app()).OK("billing_list_invoices", Args{"status": "voided"}).Text,
		`{"data":[],"page":{"shown":0,"total":0,"has_more":false,"filters":{"status":"voided"}},"cache":"volatile"}`)
}

func TestEveryKindOfSourceYieldsEachItemOnce(t *testing.T) {
	all := newBooks().invoices
	from := func(token string, count int) []Invoice {
		start, _ := strconv.Atoi(token)
		return all[min(start, len(all)):min(start+count, len(all))]
	}
	sources := map[string]func(lotse.Cursor) any{
		"a plain slice": func(lotse.Cursor) any { return all },
		"a whole page":  func(lotse.Cursor) any { return lotse.WholePage(all) },
		"offsets": func(at lotse.Cursor) any {
			return lotse.OffsetPage(at, from(at.Token, at.Limit), at.Offset()+at.Limit < len(all))
		},
		"keys, fetching one more": func(at lotse.Cursor) any {
			items := from(at.Token, at.Limit+1)
			return lotse.Page[Invoice]{Items: items, After: func(i int) string { return strings.TrimPrefix(items[i].ID, "INV-") }}
		},
		"page numbers": func(at lotse.Cursor) any {
			page := lotse.Page[Invoice]{Items: from(strconv.Itoa(at.Offset()*at.Limit), at.Limit)}
			if len(page.Items) == at.Limit {
				page.Next = strconv.Itoa(at.Offset() + 1)
			}
			return page
		},
	}
	for name, source := range sources {
		for _, budget := range []int{1024, 1500, 16384} {
			for _, limit := range []any{nil, 7, 40} {
				server := serveOne(t, lotse.Tool{
					Returns: summary.Presenter(), List: true,
					Handler: func(_ context.Context, call *lotse.Call) (any, error) { return source(call.At), nil },
				}, lotse.MaxResultBytes(budget))
				data, _ := server.Whole(server.OK("tool", Args{"limit": limit}))
				items := data.([]any)
				for i, item := range items {
					if id := item.(model.Record)["id"]; len(items) != len(all) || id != all[i].ID {
						t.Fatalf("%s, budget %d, limit %v: %d items, and item %d is %v", name, budget, limit, len(items), i, id)
					}
				}
			}
		}
	}
}

func TestACursorIsBoundToCallerToolAndFilters(t *testing.T) {
	app := newBooks().app()
	lotse.List(app, "other", "Another list.", summary, newBooks().list)
	server := lotsetest.New(t, app)
	cursor := server.OK("billing_list_invoices", Args{"status": "open"}).Page.Next.Arguments["cursor"].(string)
	if len(cursor) > 48 {
		t.Errorf("the cursor has %d characters", len(cursor))
	}
	same := Args{"status": "open", "cursor": cursor}
	server.As(lotse.Caller{ID: "other"}).Fails("InvalidCursor", "billing_list_invoices", same)
	server.As(lotse.Caller{Tenant: "other"}).Fails("InvalidCursor", "billing_list_invoices", same)
	server.Fails("InvalidCursor", "other", same)
	server.Fails("InvalidCursor", "read_more", Args{"cursor": cursor})
	server.Fails("InvalidCursor", "billing_list_invoices", Args{"status": "paid", "cursor": cursor})
	server.Fails("InvalidCursor", "billing_list_invoices", Args{"status": "open", "cursor": cursor[1:]})

	result := server.OK("billing_list_invoices", Args{"status": "OPEN", "cursor": cursor, "limit": 1, "fields": []string{"id"}})
	equal(t, result.Items(), []model.Record{{"id": "INV-76"}})
}

func TestACursorHidesTheSourcesToken(t *testing.T) {
	server := serveOne(t, lotse.Tool{Returns: summary.Presenter(), List: true, Handler: returning(lotse.Page[Invoice]{Next: secret})})
	next := server.OK("tool", nil).Page.Next
	decoded, err := base64.RawURLEncoding.DecodeString(next.Arguments["cursor"].(string))
	equal(t, err, nil)
	lacks(t, string(decoded), secret)
	server.Fails("Internal", "tool", next.Arguments) // a source that never moves on is no endless list
}

func TestACursorSurvivesARestartByDefault(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	start := func() *lotsetest.Server { return lotsetest.New(t, newBooks().app(), lotse.Config{Secret: []byte{}}) }
	first := start()
	if made, _ := os.ReadDir(home); len(made) > 0 {
		t.Errorf("starting wrote %v", made)
	}
	next := first.OK("billing_list_invoices", nil).Page.Next
	equal(t, start().Follow(*next).Items()[0]["id"], "INV-51")

	dir, _ := os.UserConfigDir()
	if info, err := os.Stat(filepath.Join(dir, "lotse", "secret")); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the secret should be the user's alone: %v, %v", info, err)
	}
}

func TestAListThatShrankSaysSo(t *testing.T) {
	all := newBooks().invoices
	server := serveOne(t, lotse.Tool{
		Returns: summary.Presenter(), List: true,
		Handler: func(context.Context, *lotse.Call) (any, error) { return all, nil },
	})
	next := server.OK("tool", nil).Page.Next
	all = all[:10]
	contains(t, server.Fails("InvalidCursor", "tool", next.Arguments).Recovery, "start again")
}

func TestFiltersTooLongToRepeatAreRefused(t *testing.T) {
	result := lotsetest.New(t, newBooks().app()).Fails("InvalidArguments", "billing_list_invoices", Args{"iban": strings.Repeat("x", 5000)})
	contains(t, result.Message, "may take 4096")
}

func TestACursorSurvivesAClientThatRewritesNumbers(t *testing.T) {
	params := &model.Model{Fields: []*model.Field{{Name: "below", Type: model.Number}}}
	server := serveOne(t, lotse.Tool{Params: params, Returns: summary.Presenter(), List: true, Handler: returning(newBooks().invoices)})
	next := server.CallJSON("tool", `{"below":"9.90"}`).Page.Next
	next.Arguments["below"] = 9.9
	server.Follow(*next)
}

func TestAnEmptyKeyDoesNotStartTheListAgain(t *testing.T) {
	keys := []string{"", "a", "b"}
	handler := func(_ context.Context, call *lotse.Call) (any, error) {
		rest := keys
		if call.At.Token != "" {
			rest = keys[slices.Index(keys, call.At.Token)+1:]
		}
		page := lotse.Page[Invoice]{After: func(i int) string { return rest[i] }}
		for _, key := range rest {
			page.Items = append(page.Items, Invoice{ID: key})
		}
		return page, nil
	}
	server := serveOne(t, lotse.Tool{Returns: summary.Limit(1).Presenter(), List: true, Handler: handler})
	equal(t, server.Follow(*server.OK("tool", nil).Page.Next).Items()[0]["id"], any("a"))
}
