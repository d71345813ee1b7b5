package lotsetest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/probe"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

// probeVerdict keeps a failure instead of ending the test.
type probeVerdict struct {
	*testing.T
	failure string
}

func (v *probeVerdict) Fatalf(format string, args ...any) { v.failure = fmt.Sprintf(format, args...) }

func TestProbeFailsOnErrorsAndOnWhatItCouldNotCheck(t *testing.T) {
	type buoy struct {
		ID string `json:"id" id:"buoy"`
	}
	for want, c := range map[string]struct {
		listed []buoy
		opts   probe.Options
	}{
		"":           {listed: []buoy{{"B-1"}}},
		"dead-end":   {listed: []buoy{{"B-1"}, {"B-2"}}},
		"unreached":  {},
		"incomplete": {[]buoy{{"B-1"}}, probe.Options{MaxCalls: 2}},
		"no tool":    {opts: probe.Options{Skip: []string{"absent"}}},
	} {
		app := lotse.New("buoys", "1")
		lotse.List(app, "list_buoys", "List the buoys.", present.Of[buoy]("id"), func(context.Context, lotse.None, lotse.Cursor) (lotse.Page[buoy], error) {
			return lotse.WholePage(c.listed), nil
		})
		lotse.Query(app, "get_buoy", "Get a buoy.", present.Of[buoy]("id"), func(_ context.Context, in buoy) (buoy, error) {
			if in.ID != "B-1" {
				return buoy{}, fault.NotFound("buoy", in.ID)
			}
			return in, nil
		})
		verdict := &probeVerdict{T: t}
		lotsetest.Probe(verdict, app, c.opts)
		if !strings.Contains(verdict.failure, want) || want == "" && verdict.failure != "" {
			t.Errorf("want %q, got %q", want, verdict.failure)
		}
	}
}
