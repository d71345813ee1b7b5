package rank_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lotse-mcp/lotse/internal/rank"
)

// shop has what Go and SQL connectors have: names and descriptions, but no routes.
var shop = []rank.Tool{
	{Name: "list_invoice_line_taxes", Description: "List the taxes on the lines of an invoice.", List: true},
	{Name: "list_invoices_v1", Description: "Deprecated. List invoices.", List: true},
	{Name: "list_invoices", Description: "List invoices, newest first.", List: true, Params: []rank.Param{{Name: "status", Enum: []string{"draft", "disputed"}}}},
	{Name: "get_invoice", Description: "Get one invoice."},
	{Name: "create_invoice", Description: "Create an invoice.", Writes: true},
	{Name: "void_invoice", Description: "Void an open invoice.", Writes: true},
	{Name: "list_customers", Description: "List customers.", List: true},
	{Name: "update_customer", Description: "Update a customer.", Writes: true, Params: []rank.Param{{Name: "shipping_address"}}},
	{Name: "delete_customer", Description: "Delete a customer.", Writes: true},
	{Name: "create_webhook", Description: "Create a webhook.", Writes: true},
	{Name: "get_rate_limit", Description: "Get the rate limit."},
	{Name: "list_organizations", Description: "List organizations.", List: true},
	{Name: "bestsellers", Description: "What sells most.", List: true, Target: "SELECT a.Title FROM Album a JOIN InvoiceLine l USING (AlbumId)"},
	{Name: "list", Description: "Show the price sheet."},
}

func TestTheBestToolComesFirst(t *testing.T) {
	index := rank.New(shop)
	for _, c := range []struct{ by, query, want string }{
		{"the plain and current tool", "invoices", "list_invoices"},
		{"the singular", "show me that invoice", "get_invoice"},
		{"a question", "who are our customers?", "list_customers"},
		{"the verb", "make an invoice", "create_invoice"},
		{"a verb phrase", "get rid of a customer", "delete_customer"},
		{"a verb after the story", "this customer left us, so please erase them", "delete_customer"},
		{"synonyms", "cancel a bill", "void_invoice"},
		{"a parameter", "fix the address", "update_customer"},
		{"an enum value", "disputed", "list_invoices"},
		{"an SQL statement", "albums", "bestsellers"},
		{"an abbreviation", "orgs", "list_organizations"},
		{"a compound written apart", "web hook", "create_webhook"},
		{"two words written as one", "ratelimit", "get_rate_limit"},
		{"a typo", "delete cutsomer", "delete_customer"},
		{"the exact name", "list_invoices_v1", "list_invoices_v1"},
		{"an exact name that is a common word", " `List` ", "list"},
	} {
		if found := index.Search(c.query); len(found) == 0 || shop[found[0]].Name != c.want {
			t.Errorf("by %s, %q should find %s first, but finds %v", c.by, c.query, c.want, namesOf(found))
		}
	}
}

func namesOf(found []int) (names []string) {
	for _, i := range found {
		names = append(names, shop[i].Name)
	}
	return names
}

func TestUnrelatedWordsFindNothing(t *testing.T) {
	for _, query := range []string{"", "?!", "the of and", "zebra xylophone", "斑马"} {
		if found := rank.New(shop).Search(query); found != nil {
			t.Errorf("%q finds %v", query, namesOf(found))
		}
	}
	if found := rank.New(nil).Search("list invoices"); found != nil {
		t.Errorf("no tools yield %v", found)
	}
}

func TestAnyQueryFindsEachToolOnceAndAlwaysInTheSameOrder(t *testing.T) {
	one, other := rank.New(shop), rank.New(shop)
	words := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields("how do i to please want and , a the un re get rid of take off invoice customers list 7 Ärger")))
	rapid.Check(t, func(t *rapid.T) {
		query := strings.Join(rapid.SliceOfN(words, 0, 12).Draw(t, "words"), " ")
		found := one.Search(query)
		if again := other.Search(query); !slices.Equal(found, again) {
			t.Fatalf("%v, then %v", found, again)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(found)))) != len(found) {
			t.Fatalf("%v repeats a tool", found)
		}
	})
}
