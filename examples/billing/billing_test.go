package billing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

func billing(t *testing.T) *lotsetest.Server {
	t.Helper()
	t.Setenv("BILLING_DB", filepath.Join(t.TempDir(), "billing.db"))
	return load(t)
}

func load(t *testing.T) *lotsetest.Server {
	t.Helper()
	app, err := manifest.Load(".", manifest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return lotsetest.New(t, app)
}

func TestPagesYieldEveryInvoiceOnceAndNoSecret(t *testing.T) {
	server := billing(t)
	first := server.OK("billing_list_invoices", nil)
	if first.Items()[0]["id"] != "INV-120" || *first.Page.Total != 120 || len(first.UI) != 1 {
		t.Errorf("the list should begin with the newest of 120 and have a chart: %s", first.Text)
	}
	seen := map[any]int{}
	_, pages := server.Whole(first)
	for _, page := range pages {
		for _, invoice := range page.Items() {
			seen[invoice["id"]]++
			detail := server.OK("billing_get_invoice", lotsetest.Args{"id": invoice["id"]})
			if text := page.Text + detail.Text; seen[invoice["id"]] > 1 || strings.Contains(text, "whsec_") || strings.Contains(text, "accounts@") {
				t.Fatalf("%s is repeated, or a secret shows: %s", invoice["id"], text)
			}
		}
	}
	if len(seen) != 120 {
		t.Errorf("saw %d invoices", len(seen))
	}
}

func TestAnOpenInvoiceOffersItsVoiding(t *testing.T) {
	server := billing(t)
	open := server.OK("billing_get_invoice", lotsetest.Args{"id": "#7"})
	if got := open.Record(); got["id"] != "INV-7" || got["issued_on"] != "2026-01-15" || got["customer_email"] != "[masked]@company-h.example" {
		t.Errorf("got %s", open.Text)
	}
	voided := server.Follow(open.Actions[0])
	if got := voided.Record(); got["status"] != "voided" || got["issued_on"] != "2026-01-15" || voided.Actions != nil || len(voided.Invalidates) != 2 {
		t.Errorf("got %s", voided.Text)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	server := billing(t)
	paid := server.Fails("AlreadyPaid", "billing_void_invoice", lotsetest.Args{"id": "INV-8"})
	if paid.Message != "Invoice INV-8 was paid on 2026-01-31, so it cannot be voided." || paid.Applied != "no" {
		t.Errorf("got %s", paid.Text)
	}
	missing := server.Fails("InvoiceNotFound", "billing_void_invoice", lotsetest.Args{"id": "INV-999"})
	if missing.Recovery != "Take an ID from billing_list_invoices." || missing.Applied != "no" {
		t.Errorf("got %s", missing.Text)
	}
}

func TestLongNotesAreCutAndCanBeReadToTheEnd(t *testing.T) {
	server := billing(t)
	first := server.OK("billing_get_invoice", lotsetest.Args{"id": "INV-13"})
	whole, _ := server.Whole(first)
	if notes := whole.(map[string]any)["notes"].(string); len(first.Cuts) != 1 || strings.Count(notes, "Delivery") != 400 {
		t.Errorf("%d cuts, and notes of %d bytes", len(first.Cuts), len(notes))
	}
}

func TestThePromptAndTheResourceShowTheDetail(t *testing.T) {
	registry := billing(t).Registry
	prompt, err := registry.Prompt(t.Context(), lotse.Caller{}, "payment_reminder", map[string]string{"id": "#7"})
	if err != nil || !strings.Contains(prompt.Text, `"id":"INV-7"`) {
		t.Errorf("prompt: %s, %v", prompt.Text, err)
	}
	resource, err := registry.ReadResource(t.Context(), lotse.Caller{}, "billing://invoices/INV-7")
	if err != nil || !strings.Contains(resource.Text, `"id":"INV-7"`) {
		t.Errorf("resource: %s, %v", resource.Text, err)
	}
}

func TestTheDatabaseIsMadeInTheCacheAtTheFirstCall(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": home, "LocalAppData": home, "BILLING_DB": "", "LOTSE_CACHE_DIR": ""} {
		t.Setenv(name, value)
	}
	server := load(t)
	if entries, _ := os.ReadDir(home); len(entries) > 0 {
		t.Fatalf("starting made %v", entries)
	}
	server.OK("billing_list_invoices", nil)
	cache, _ := os.UserCacheDir()
	if _, err := os.Stat(filepath.Join(cache, "lotse", "billing.db")); err != nil {
		t.Error(err)
	}
}
