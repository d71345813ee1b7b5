package lotse_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

func TestMiddlewareIsInheritedOutermostFirst(t *testing.T) {
	var order []string
	step := func(name string) lotse.Middleware {
		return lotse.Middleware{Name: name, Wrap: func(next lotse.Handler) lotse.Handler {
			return func(ctx context.Context, call *lotse.Call) (any, error) {
				order = append(order, name)
				return next(ctx, call)
			}
		}}
	}
	app := lotse.New("test", "1")
	outer := app.Router("shop", lotse.Use(step("outer")))
	inner := outer.Router("cart")
	inner.Add(lotse.Tool{Name: "clear", Description: "Clear it.", Verb: lotse.VerbMutation, Handler: returning(nil)}, lotse.Use(step("own")))
	inner.Use(step("inner"))
	app.Use(step("app"))

	lotsetest.New(t, app, lotse.Config{Toolsets: []string{"shop"}}).OK("shop_cart_clear", nil)
	equal(t, order, []string{"app", "outer", "inner", "own"})
}

func TestTheTenantComesFromTheCallerAlone(t *testing.T) {
	account := lotse.Provide("account", func(ctx context.Context, _ *lotse.Call) (Customer, error) {
		if tenant := lotse.CallerOf(ctx).Tenant; tenant != "closed" {
			return Customer{Name: tenant}, nil
		}
		return Customer{}, fault.New(fault.CodeForbidden, "The account is closed.")
	})
	whose := func(ctx context.Context, _ lotse.None) (Customer, error) { return account.From(ctx), nil }
	app := lotse.New("test", "1")
	lotse.Query(app, "whose", "Whose?", present.Of[Customer]("name"), whose, lotse.NeedsTenant(), lotse.Use(account.Middleware))
	lotse.Query(app, "unguarded", "Whose?", present.Of[Customer]("name"), whose)
	server := lotsetest.New(t, app)

	acme := server.As(lotse.Caller{Tenant: "acme"})
	equal(t, acme.OK("whose", nil).Record(), model.Record{"name": "acme"})
	acme.Fails("InvalidArguments", "whose", Args{"tenant": "other"})
	acme.Fails("Internal", "unguarded", nil)
	server.Fails("TenantRequired", "whose", nil)
	server.As(lotse.Caller{Tenant: "closed"}).Fails("Forbidden", "whose", nil)
}

func TestAnnotationsFollowTheVerb(t *testing.T) {
	got := map[string][3]bool{}
	for _, tool := range lotsetest.New(t, newBooks().app()).Surface().Tools {
		got[tool.Name] = [3]bool{tool.ReadOnly, tool.Destructive, tool.Idempotent}
	}
	equal(t, got, map[string][3]bool{
		"read_more":              {true, false, true},
		"billing_list_invoices":  {true, false, true},
		"billing_get_invoice":    {true, false, true},
		"billing_create_invoice": {false, false, false},
		"billing_update_invoice": {false, true, true},
		"billing_void_invoice":   {false, true, false},
	})
}

func TestAFilteredToolIsNeitherNamedNorCallable(t *testing.T) {
	for name, c := range map[string]struct {
		config lotse.Config
		caller lotse.Caller
	}{
		"read-only":          {config: lotse.Config{ReadOnly: true}},
		"excluded":           {config: lotse.Config{ExcludeTools: []string{"*_void_*"}}},
		"another toolset":    {config: lotse.Config{Toolsets: []string{"billing"}}},
		"a read-only caller": {caller: lotse.Caller{ReadOnly: true}},
		"a caller's toolset": {caller: lotse.Caller{Toolsets: []string{"billing"}}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBooks()
			app := b.app(lotse.Toolset("admin"))
			app.Instruct("Be brief. Prefer billing_void_invoice to deleting. Be kind.")
			app.Router("billing").Add(lotse.Tool{
				Name: "check", Description: "Check.", Verb: lotse.VerbQuery, Returns: summary.Presenter(),
				Handler: failing(fault.New("Stuck", "Stuck.").WithRecovery("Call billing_void_invoice. Or wait.", "billing_void_invoice")),
			})
			server := lotsetest.New(t, app, c.config).As(c.caller)

			server.Fails("UnknownTool", "billing_void_invoice", Args{"id": "INV-1"})
			equal(t, b.writes, 0)
			equal(t, slices.Contains(toolNames(server), "billing_void_invoice"), false)
			stuck := server.Call("billing_check", nil)
			equal(t, stuck.Recovery, "Or wait.")
			contains(t, server.Surface().Instructions, "Be brief. Be kind.")
			lacks(t, server.Surface().Instructions+stuck.Text+server.OK("billing_list_invoices", nil).Text+
				server.Call("billing_void_invoic", nil).Text, "billing_void_invoice")
		})
	}
}

func TestAnUnknownNameInAFilterStopsTheStart(t *testing.T) {
	_, err := newBooks().app().Freeze(lotse.Config{Toolsets: []string{"biling"}, ExcludeTools: []string{"billing_get_invoce"}, MaxResultBytes: 10})
	if !errors.Is(err, lotse.ErrConfig) {
		t.Fatal(err)
	}
	contains(t, err.Error(), `Did you mean "billing"?`, `Did you mean "billing_get_invoice"?`, "at least 1024")
}

func TestTheAgentOrTheToolPicksAmongDeclaredPresenters(t *testing.T) {
	tool := lotse.Tool{Returns: summary.Presenter(), Handler: returning(newBooks().invoices[2])}
	server := serveOne(t, tool, lotse.Views(detail.Presenter()), lotse.Immutable())
	first := server.OK("tool", nil)
	equal(t, []any{len(first.Record()), first.Cache}, []any{3, "immutable"})
	contains(t, first.Text, `view=\"detail\" also shows notes, iban, customer.`)
	equal(t, len(server.OK("tool", Args{"view": "detail"}).Record()), 6)
	server.Fails("InvalidArguments", "tool", Args{"fields": []string{"notes"}})

	choosing := func(p *present.Presenter) *lotsetest.Server {
		return serveOne(t, tool, lotse.Views(detail.Presenter()), lotse.Choose(func(model.Args) (*present.Presenter, error) { return p, nil }))
	}
	equal(t, len(choosing(detail.Presenter()).OK("tool", nil).Record()), 6)
	choosing(present.Of[Invoice]("margin").Presenter()).Fails("Internal", "tool", nil)

	derived := func(from *present.Presenter, field string) *present.Presenter {
		p, _ := present.Derive(summary.Presenter(), []present.Derived{{Name: "margin", Type: model.String, From: []present.Source{{Presenter: from, Field: field}}}})
		return p
	}
	equal(t, choosing(derived(detail.Presenter(), "iban")).OK("tool", nil).Record(), model.Record{"margin": "[masked]"})
	choosing(derived(detail.Presenter(), "margin")).Fails("Internal", "tool", nil)
	choosing(derived(present.Of[Invoice]("margin").Presenter(), "margin")).Fails("Internal", "tool", nil)
}

func TestAKindMayLookItsHumanFormUp(t *testing.T) {
	app := appOf(lotse.Tool{
		Params: model.Of[InvoiceRef](), Returns: summary.Presenter(),
		Handler: func(_ context.Context, call *lotse.Call) (any, error) {
			return Invoice{ID: call.Args.String("id")}, nil
		},
	})
	app.IDKind(lotse.IDKind{Name: "invoice", Forms: []string{"#{n}", "{n}"}, Resolve: func(ctx context.Context, n string) (string, error) {
		if n != "42" {
			return "", fault.NotFound("invoice", n)
		}
		return lotse.CallerOf(ctx).Tenant + "-uuid", nil
	}})
	server := lotsetest.New(t, app).As(lotse.Caller{Tenant: "acme"})
	for _, id := range []any{"#42", "42", 42, "acme-uuid"} {
		equal(t, server.OK("tool", Args{"id": id}).Record()["id"], "acme-uuid")
	}
	server.Fails("InvoiceNotFound", "tool", Args{"id": "#7"})
	contains(t, string(server.Surface().Tools[1].InputSchema), "Also accepted: #42, 42.")
}
