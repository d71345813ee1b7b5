package probe_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/probe"
	"github.com/lotse-mcp/lotse/present"
)

func TestAChainCountsTheCallsThatLeadToATool(t *testing.T) {
	tools := newShop().probe(t, lotse.Config{}, probe.Options{}).Tools
	list, get := tools[0].Chain, tools[1].Chain
	if !slices.Equal(get.Tools, []string{"list_orders", "get_order"}) || get.Calls != 2 || list.Tokens == 0 || get.Tokens <= list.Tokens {
		t.Errorf("%+v, then %+v", list, get)
	}
}

func TestAnAllowedWriteIsCalledOnceAndNeverConfirmed(t *testing.T) {
	s, wiped := newShop(), false
	s.extend = func(app *lotse.App) {
		lotse.Mutation(app, "wipe", "Wipe all.", lotse.Done, func(context.Context, lotse.None) (lotse.None, error) {
			wiped = true
			return lotse.None{}, nil
		}, lotse.Confirm("Really?"))
	}
	wantFindings(t, s.probe(t, lotse.Config{}, probe.Options{Allow: []string{"*"}}), "warning unreached wipe")
	if s.voided != 1 || wiped {
		t.Errorf("voided %d, wiped %v", s.voided, wiped)
	}
	if s.probe(t, lotse.Config{}, probe.Options{Allow: []string{"*"}, Skip: []string{"void_*"}}); s.voided != 1 {
		t.Error("Allow won over Skip")
	}
}

func TestASuppliedIDStandsInForAList(t *testing.T) {
	opts := probe.Options{Skip: []string{"list_orders"}}
	wantFindings(t, newShop().probe(t, lotse.Config{}, opts), "error unreached", "warning unreached get_order", "warning unreached get_plan")
	opts.Values = map[string][]string{"order": {"O-2"}}
	wantFindings(t, newShop().probe(t, lotse.Config{}, opts))
}

func TestAReportSaysWhichBoundEndedTheWalk(t *testing.T) {
	for flag, opts := range map[string]probe.Options{
		"--max-calls":    {MaxCalls: 2},
		"--max-pages":    {MaxPages: 1},
		"--timeout":      {Timeout: 5 * time.Second},
		"--call-timeout": {CallTimeout: 500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newShop()
			s.get = func(ctx context.Context, id string) (order, error) {
				select {
				case <-time.After(time.Second):
				case <-ctx.Done():
				}
				return find(s.mine(ctx), id)
			}
			report := s.probe(t, lotse.Config{}, opts)
			if report.Complete || !strings.Contains(report.String(), flag) || report.Count(probe.Error) > 0 || opts.MaxCalls > 0 && report.Calls != 2 {
				t.Errorf("%s:\n%s", flag, report)
			}
		})
	}
}

func TestABudgetHoldsForAConnectorToo(t *testing.T) {
	wantFindings(t, newShop().probe(t, lotse.Config{}, probe.Options{Budget: 400}), "error over-budget list_orders")
}

func TestMistakenOptionsStopTheWalk(t *testing.T) {
	for want, opts := range map[string]probe.Options{
		"get_order":             {Skip: []string{"get_ordr"}},
		"void_order":            {Allow: []string{"voidorder"}},
		"get_order.id":          {Values: map[string][]string{"get_order.idd": {"1"}}},
		"negative":              {Budget: -1},
		"two different tenants": {OtherTenant: "globex"},
	} {
		if _, err := probe.Connector(t.Context(), newShop().app(), lotse.Config{}, opts); !errors.Is(err, probe.ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRawDataMayReferToItself(t *testing.T) {
	type node struct {
		Name   string `json:"name"`
		Secret string `json:"secret" lotse:"hidden"`
		Left   *node  `json:"left"`
		Right  *node  `json:"right"`
	}
	loop := &node{Name: "key s3cr3t-42", Secret: "s3cr3t-42"}
	loop.Left, loop.Right = loop, loop
	app := lotse.New("loop", "1")
	lotse.Query(app, "top", "Get the top.", present.Of[node]("name"), func(context.Context, lotse.None) (node, error) { return *loop, nil })
	report, err := probe.Connector(t.Context(), app, lotse.Config{}, probe.Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantFindings(t, report, "error leak top")
}
