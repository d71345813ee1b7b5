package lotse_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

type Args = lotsetest.Args

// secret is in every place that must not leave.
const secret = "s3cr3t"

type Customer struct {
	Name  string `json:"name"`
	Email string `json:"email" mask:"email"`
	Token string `json:"token" lotse:"hidden"`
}

type Invoice struct {
	ID       string   `json:"id" id:"invoice" lotse:"guarded"`
	Total    int64    `json:"total" rule:"Integer cents." fill:"create,update" min:"1"`
	Status   string   `json:"status" enum:"open,paid,voided" fill:"filter"`
	Notes    *string  `json:"notes" lotse:"untrusted" fill:"create,update"`
	IBAN     string   `json:"iban" mask:"full" lotse:"lookup,optional" fill:"create,update,filter"`
	Customer Customer `json:"customer"`
	Webhook  string   `json:"webhook_secret" lotse:"hidden"`
	Margin   string   `json:"margin"` // declared, but no presenter shows it
}

type InvoiceRef struct {
	ID string `json:"id" id:"invoice"`
}

var (
	summary = present.Of[Invoice]("id", "total", "status").Named("summary").Next(func(i Invoice) []present.Action {
		if i.Status != "open" {
			return nil
		}
		return []present.Action{{Tool: "billing_void_invoice", Arguments: Args{"id": i.ID}, Why: "It is open."}}
	})
	detail = summary.Named("detail").Show("notes", "iban", "customer")
)

// books is a billing system of 120 invoices. Every third is paid.
type books struct {
	mu       sync.Mutex
	invoices []Invoice
	writes   int
}

func newBooks() *books {
	b := &books{}
	for n := 1; n <= 120; n++ {
		invoice := Invoice{
			ID: fmt.Sprintf("INV-%d", n), Total: int64(n) * 100, Status: "open", IBAN: secret, Webhook: secret, Margin: secret,
			Customer: Customer{Name: "Acme", Email: secret + "@acme.example", Token: secret},
		}
		if n%3 == 0 {
			invoice.Status = "paid"
		}
		b.invoices = append(b.invoices, invoice)
	}
	return b
}

func (b *books) app(voidOptions ...lotse.Option) *lotse.App {
	app := lotse.New("books", "1")
	app.IDKind(lotse.IDKind{Name: "invoice", Forms: []string{"#{n}"}, Means: "INV-{n}"})
	billing := app.Router("billing")
	lotse.List(billing, "list_invoices", "List invoices, oldest first.", summary, b.list)
	lotse.Query(billing, "get_invoice", "Get one invoice.", detail, b.get)
	lotse.Action(billing, "create_invoice", "Create an invoice.", detail, b.create, lotse.Invalidates("billing_list_*"))
	lotse.Mutation(billing, "update_invoice", "Change an invoice.", detail, b.update, lotse.Idempotent())
	lotse.Mutation(billing, "void_invoice", "Void an open invoice.", summary, b.void, append(voidOptions, lotse.Invalidates("billing_*"))...)
	return app
}

func (b *books) list(_ context.Context, in lotse.Filter[Invoice], at lotse.Cursor) (lotse.Page[Invoice], error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := slices.DeleteFunc(slices.Clone(b.invoices), func(i Invoice) bool { return in.Has("status") && i.Status != in.Value.Status })
	end := min(at.Offset()+at.Limit, len(found))
	page := lotse.OffsetPage(at, found[at.Offset():end], end < len(found))
	page.Total = new(int64(len(found)))
	return page, nil
}

// change runs edit on the invoice of that ID.
func (b *books) change(id string, edit func(*Invoice) error) (Invoice, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.invoices, func(i Invoice) bool { return i.ID == id })
	if i < 0 {
		return Invoice{}, fault.NotFound("invoice", id)
	}
	err := edit(&b.invoices[i])
	return b.invoices[i], err
}

func (b *books) get(_ context.Context, in InvoiceRef) (Invoice, error) {
	return b.change(in.ID, func(*Invoice) error { return nil })
}

func (b *books) create(_ context.Context, in lotse.Create[Invoice]) (Invoice, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writes++
	invoice := in.Value
	invoice.ID, invoice.Status = fmt.Sprintf("INV-%d", len(b.invoices)+1), "open"
	b.invoices = append(b.invoices, invoice)
	return invoice, nil
}

func (b *books) update(_ context.Context, in lotse.Update[Invoice]) (Invoice, error) {
	return b.change(in.Value.ID, func(i *Invoice) error {
		b.writes++
		in.Apply(i)
		return nil
	})
}

func (b *books) void(_ context.Context, in InvoiceRef) (Invoice, error) {
	return b.change(in.ID, func(i *Invoice) error {
		if i.Status == "paid" {
			return fault.New("AlreadyPaid", "Invoice %s is paid.", i.ID)
		}
		b.writes++
		i.Status = "voided"
		return nil
	})
}

// serveOne serves a connector whose only tool, "tool", is declared from runtime values.
func serveOne(t lotsetest.TB, tool lotse.Tool, options ...lotse.Option) *lotsetest.Server {
	t.Helper()
	return lotsetest.New(t, appOf(tool, options...))
}

func appOf(tool lotse.Tool, options ...lotse.Option) *lotse.App {
	tool.Name, tool.Description = "tool", "A tool."
	if tool.Verb == "" {
		tool.Verb = lotse.VerbQuery
	}
	app := lotse.New("test", "1")
	app.Add(tool, options...)
	return app
}

func returning(value any) lotse.Handler {
	return func(context.Context, *lotse.Call) (any, error) { return value, nil }
}

func failing(err error) lotse.Handler {
	return func(context.Context, *lotse.Call) (any, error) { return nil, err }
}

func toolNames(server *lotsetest.Server) []string {
	var names []string
	for _, tool := range server.Surface().Tools {
		names = append(names, tool.Name)
	}
	return names
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

func counted(calls *int, handler lotse.Handler) lotse.Handler {
	return func(ctx context.Context, call *lotse.Call) (any, error) {
		*calls++
		return handler(ctx, call)
	}
}
