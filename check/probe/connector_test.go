package probe_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/probe"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

type order struct {
	ID     string `json:"id" id:"order"`
	Plan   string `json:"plan" id:"plan"`
	Buyer  string `json:"buyer"`
	Notes  string `json:"notes"`
	Email  string `json:"email" mask:"email"`
	Token  string `json:"api_token" lotse:"hidden"`
	Legal  string `json:"legal_name" lotse:"hidden"`
	Tier   string `json:"tier" lotse:"hidden"`
	tenant string
}

type plan struct {
	ID   string `json:"id" id:"plan"`
	Name string `json:"name"`
}

type orderRef struct {
	ID string `json:"id" id:"order"`
}

type planRef struct {
	ID string `json:"id" id:"plan"`
}

// shop is a sound connector. A test breaks one part of it.
type shop struct {
	orders []order
	list   func(mine []order, at lotse.Cursor) lotse.Page[order]
	get    func(ctx context.Context, id string) (order, error)
	detail present.Typed[order]
	extend func(*lotse.App)
	voided int
	down   bool
}

func newShop() *shop {
	s := &shop{detail: present.Of[order]("id", "plan", "buyer", "notes", "email"), extend: func(*lotse.App) {}}
	for i := range 14 {
		tenant := []string{"acme", "globex"}[i%2]
		buyer := fmt.Sprintf("Buyer Number %d", i)
		s.orders = append(s.orders, order{
			ID: fmt.Sprintf("O-%d", i), Plan: "P-" + tenant, Buyer: buyer, Notes: fmt.Sprintf("A gold wrap for parcel %d.", i),
			Email: fmt.Sprintf("person%d@example.com", i), Token: fmt.Sprintf("tok<%d>&Zq8", i), Legal: buyer, Tier: "gold", tenant: tenant,
		})
	}
	s.list = func(mine []order, at lotse.Cursor) lotse.Page[order] { return slice(mine, at.Offset(), at.Limit) }
	s.get = func(ctx context.Context, id string) (order, error) { return find(s.mine(ctx), id) }
	return s
}

func slice(all []order, from, limit int) lotse.Page[order] {
	to := min(from+limit, len(all))
	page := lotse.Page[order]{Items: all[from:to], Total: new(int64(len(all)))}
	if to < len(all) {
		page.Next = strconv.Itoa(to)
	}
	return page
}

func find(orders []order, id string) (order, error) {
	if i := slices.IndexFunc(orders, func(o order) bool { return o.ID == id }); i >= 0 {
		return orders[i], nil
	}
	return order{}, fault.NotFound("order", id)
}

func (s *shop) mine(ctx context.Context) []order {
	return slices.DeleteFunc(slices.Clone(s.orders), func(o order) bool { return o.tenant != lotse.CallerOf(ctx).Tenant })
}

// missing answers a wrong ID with a blank order and this error.
func (s *shop) missing(err error) {
	sound := s.get
	s.get = func(ctx context.Context, id string) (order, error) {
		if found, failure := sound(ctx, id); failure == nil {
			return found, nil
		}
		return order{}, err
	}
}

func (s *shop) app() *lotse.App {
	app := lotse.New("shop", "1")
	lotse.List(app, "list_orders", "List orders.", present.Of[order]("id", "plan", "buyer"),
		func(ctx context.Context, _ lotse.None, at lotse.Cursor) (lotse.Page[order], error) {
			if s.down {
				return lotse.Page[order]{}, fault.New("Unauthorized", "The API refused the credential.").WithRecovery("Tell the user.")
			}
			return s.list(s.mine(ctx), at), nil
		}, lotse.NeedsTenant())
	lotse.Query(app, "get_order", "Get an order.", s.detail,
		func(ctx context.Context, in orderRef) (order, error) { return s.get(ctx, in.ID) }, lotse.NeedsTenant())
	// Plans are shared, and each tenant's orders name another one.
	lotse.Query(app, "get_plan", "Get a plan.", present.Of[plan]("id", "name"), func(_ context.Context, in planRef) (plan, error) {
		if in.ID != "P-acme" && in.ID != "P-globex" {
			return plan{}, fault.NotFound("plan", in.ID)
		}
		return plan{in.ID, "Plan " + in.ID}, nil
	})
	lotse.Mutation(app, "void_order", "Void an order.", lotse.Done, func(context.Context, orderRef) (lotse.None, error) {
		s.voided++
		return lotse.None{}, nil
	})
	s.extend(app)
	return app
}

func (s *shop) probe(t *testing.T, config lotse.Config, opts probe.Options) *probe.Report {
	t.Helper()
	opts.Tenant, opts.OtherTenant = "acme", "globex"
	report, err := probe.Connector(t.Context(), s.app(), config, opts)
	if err != nil {
		t.Fatal(err)
	}
	printed, _ := json.Marshal(report)
	for _, concealed := range []string{"Zq8", "@example.com", "gold"} {
		if strings.Contains(report.String()+string(printed), concealed) {
			t.Errorf("the report shows %q:\n%s", concealed, report)
		}
	}
	return report
}

// wantFindings takes each as "severity rule tool", in the report's order.
func wantFindings(t *testing.T, report *probe.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Tool)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q:\n%s", got, want, report)
	}
}

func suggesting(s *shop, action func(order) present.Action) {
	s.detail = s.detail.Next(func(o order) []present.Action { return []present.Action{action(o)} })
}

// exporting adds a list with a token of its own, which the pipeline does not bind to the caller.
func exporting(s *shop, checksTenant bool) {
	type batch struct {
		Buyers []string `json:"buyers"`
		Next   string   `json:"next_page_token"`
	}
	type position struct {
		Token string `json:"page_token,omitempty"`
	}
	s.extend = func(app *lotse.App) {
		lotse.Query(app, "export", "Export buyers.", present.Of[batch]("*"), func(ctx context.Context, in position) (batch, error) {
			switch tenant := lotse.CallerOf(ctx).Tenant; {
			case in.Token == "":
				return batch{[]string{"first of " + tenant}, "after-" + tenant}, nil
			case checksTenant && in.Token != "after-"+tenant:
				return batch{}, fault.New("BadToken", "Not yours.").WithRecovery("Start again.")
			}
			return batch{Buyers: []string{"last " + in.Token}}, nil
		})
	}
}

var connectorCases = map[string]struct {
	change func(*shop)
	want   []string
}{
	"sound": {change: func(*shop) {}},
	"a sound suggestion, and one that writes": {change: func(s *shop) {
		suggesting(s, func(o order) present.Action {
			return present.Action{Tool: "get_plan", Arguments: model.Args{"id": o.Plan}}
		})
		suggesting(s, func(o order) present.Action {
			return present.Action{Tool: "void_order", Arguments: model.Args{"id": o.ID}}
		})
	}},
	"a suggestion that fails": {func(s *shop) {
		suggesting(s, func(o order) present.Action {
			return present.Action{Tool: "get_plan", Arguments: model.Args{"id": o.ID}}
		})
	}, []string{"error dead-end get_order"}},
	"a listed ID that is not found": {func(s *shop) {
		s.get = func(ctx context.Context, id string) (order, error) { return find(s.mine(ctx)[1:], id) }
	}, []string{"error dead-end get_order"}},
	"an ID that nothing shows": {func(s *shop) {
		type ref struct {
			ID string `json:"id" id:"refund"`
		}
		s.extend = func(app *lotse.App) {
			lotse.Query(app, "get_refund", "Get a refund.", present.Of[plan]("name"), func(context.Context, ref) (plan, error) { return plan{}, nil })
		}
	}, []string{"error dead-end get_refund"}},
	"a check that says no as not found": {func(s *shop) {
		s.extend = func(app *lotse.App) {
			lotse.Query(app, "order_is_starred", "Say if it is starred.", present.Of[plan]("name"), func(_ context.Context, in orderRef) (plan, error) {
				return plan{}, fault.NotFound("order", in.ID)
			})
		}
	}, []string{"warning unreached order_is_starred"}},
	"a tool that does not fit its source": {func(s *shop) {
		s.get = func(context.Context, string) (order, error) {
			return order{}, fault.New("UnexpectedAnswer", "It is a list.").WithRecovery("Tell the user.")
		}
	}, []string{"error crash get_order", "warning unreached get_order"}},
	"a path that its name does not give away": {change: func(s *shop) {
		type file struct {
			Path string `json:"path"`
		}
		type input struct {
			Input string `json:"input"`
		}
		s.extend = func(app *lotse.App) {
			lotse.Query(app, "newest", "Get the newest export.", present.Of[file]("path"), func(context.Context, lotse.None) (file, error) { return file{"a.csv"}, nil })
			lotse.Query(app, "measure", "Measure a file.", present.Of[file]("path"), func(_ context.Context, in input) (file, error) {
				if in.Input != "a.csv" {
					return file{}, fault.New("NoFile", "It is missing.").WithRecovery("Call newest.")
				}
				return file{in.Input}, nil
			}, lotse.Reaches(lotse.Fact{Name: "path.input", Value: "within the roots", Role: lotse.RoleGuard}))
		}
	}},
	"an API's ID that nothing shows": {func(s *shop) {
		type ref struct {
			SHA string `json:"sha" id:"tree"`
		}
		s.extend = func(app *lotse.App) {
			lotse.Query(app, "get_tree", "Get a tree.", present.Of[plan]("name"), func(context.Context, ref) (plan, error) { return plan{}, nil },
				lotse.Target("GET /trees/{sha}"))
		}
	}, []string{"warning unreached get_tree"}},
	"a source that is down": {func(s *shop) { s.down = true },
		[]string{"error unreached", "warning unreached get_order", "warning unreached get_plan", "warning unreached list_orders"}},
	"no data": {func(s *shop) { s.orders = nil }, []string{"warning unreached get_order", "warning unreached get_plan"}},
	"pages that overlap": {func(s *shop) {
		s.list = func(mine []order, at lotse.Cursor) lotse.Page[order] {
			return slice(mine, max(at.Offset()-1, 0), at.Limit)
		}
	}, []string{"error repeated-items list_orders"}},
	"pages that skip": {func(s *shop) {
		s.list = func(mine []order, at lotse.Cursor) lotse.Page[order] {
			return slice(mine, at.Offset()+min(at.Offset(), 1), at.Limit)
		}
	}, []string{"error missing-items list_orders"}},
	"a list without a total that stops at its limit": {func(s *shop) {
		s.list = func(mine []order, at lotse.Cursor) lotse.Page[order] {
			return lotse.Page[order]{Items: slice(mine, 0, at.Limit).Items}
		}
	}, []string{"error missing-items list_orders"}},
	"a long value that is cut":      {change: func(s *shop) { s.orders[0].Notes = strings.Repeat("word ", 20_000) }},
	"a blank record for a wrong ID": {func(s *shop) { s.missing(nil) }, []string{"error wrong-id-accepted get_order"}},
	"a crash for a wrong ID":        {func(s *shop) { s.missing(errors.New("no rows")) }, []string{"error crash get_order"}},
	"no recovery": {func(s *shop) { s.missing(fault.New("Gone", "Not among the gold orders.")) },
		[]string{"warning no-recovery get_order"}},
	"a hidden value in an error": {func(s *shop) { s.missing(fault.New("Gone", "Upstream refused %s.", s.orders[2].Token)) },
		[]string{"error leak get_order", "warning no-recovery get_order"}},
	"a hidden value in a shown field": {func(s *shop) { s.orders[0].Notes = s.orders[0].Token }, []string{"error leak get_order"}},
	"a hidden value behind a cut": {func(s *shop) { s.orders[0].Notes = strings.Repeat("word ", 5000) + s.orders[0].Token },
		[]string{"error leak read_more"}},
	"a masked value in a text":        {func(s *shop) { s.orders[0].Notes = "Ask " + s.orders[0].Email }, []string{"error leak get_order"}},
	"a masked value in another field": {func(s *shop) { s.orders[0].Notes = s.orders[0].Email }, []string{"warning leak get_order"}},
	"a hidden value in a suggestion": {func(s *shop) {
		suggesting(s, func(o order) present.Action {
			return present.Action{Tool: "get_plan", Arguments: model.Args{"id": o.Plan}, Why: "See " + s.orders[0].Token}
		})
	}, []string{"error leak get_order"}},
	"a hidden value in a chart": {func(s *shop) {
		s.detail = s.detail.Draw(func([]order) present.Block {
			return present.Block{Type: "mermaid", Source: "pie title " + s.orders[0].Token}
		})
	}, []string{"error leak get_order"}},
	"a hidden value in progress": {func(s *shop) {
		s.get = func(ctx context.Context, id string) (order, error) {
			lotse.Progress(ctx, 1, 2, "Using "+s.orders[0].Token)
			return find(s.mine(ctx), id)
		}
	}, []string{"error leak get_order"}},
	"a sound prompt and resource": {change: func(s *shop) { s.extend = addFeeds }},
	"a hidden value in a prompt and a resource": {func(s *shop) { s.extend, s.orders[0].Notes = addFeeds, s.orders[0].Token },
		[]string{"error leak get_order", "error leak review", "error leak shop://orders/{id}"}},
	"a hidden value in a fixed resource": {func(s *shop) {
		s.extend = func(app *lotse.App) {
			app.Resource(lotse.Resource{URI: "shop://setup", Name: "setup", Text: s.orders[0].Token})
		}
	}, []string{"error leak shop://setup"}},
	"a lookup across tenants": {func(s *shop) {
		s.get = func(_ context.Context, id string) (order, error) { return find(s.orders, id) }
	}, []string{"error cross-tenant get_order"}},
	"tenants with the same IDs": {change: func(s *shop) {
		for i := range s.orders {
			s.orders[i].ID = fmt.Sprintf("O-%d", i/2)
		}
	}},
	"orders that all tenants share": {change: func(s *shop) {
		s.list = func(_ []order, at lotse.Cursor) lotse.Page[order] { return slice(s.orders, at.Offset(), at.Limit) }
		s.get = func(_ context.Context, id string) (order, error) { return find(s.orders, id) }
	}},
	"a token that is bound to its tenant": {change: func(s *shop) { exporting(s, true) }},
	"a token that any tenant can use":     {func(s *shop) { exporting(s, false) }, []string{"error cross-tenant export"}},
}

func addFeeds(app *lotse.App) {
	app.Prompt(lotse.Prompt{Name: "review", Text: "Review {id}.", From: "get_order"})
	app.Resource(lotse.Resource{URI: "shop://orders/{id}", Name: "order", From: "get_order"})
}

func TestConnectorFindings(t *testing.T) {
	for name, c := range connectorCases {
		for _, exposure := range []lotse.Exposure{lotse.Direct, lotse.Search} {
			t.Run(name+"/"+string(exposure), func(t *testing.T) {
				s := newShop()
				c.change(s)
				report := s.probe(t, lotse.Config{Exposure: exposure, Trusted: true}, probe.Options{})
				wantFindings(t, report, c.want...)
				if s.voided > 0 {
					t.Error("the walk wrote")
				}
				if again := s.probe(t, lotse.Config{Exposure: exposure, Trusted: true}, probe.Options{}); again.String() != report.String() {
					t.Errorf("two walks differ:\n%s\n%s", report, again)
				}
			})
		}
	}
}
