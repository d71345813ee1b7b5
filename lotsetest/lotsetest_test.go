package lotsetest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

type note struct {
	Text string `json:"text"`
}

func newApp() *lotse.App {
	app := lotse.New("notes", "1")
	lotse.Query(app, "get_note", "Get the note.", present.Of[note]("text"), func(context.Context, lotse.None) (note, error) {
		return note{strings.Repeat("x", 40_000)}, nil
	})
	lotse.Mutation(app, "burn_note", "Burn it.", lotse.Done, func(context.Context, lotse.None) (lotse.None, error) {
		return lotse.None{}, fault.New("Fireproof", "It does not burn.")
	})
	return app
}

// recorder stands in for a *testing.T.
type recorder struct{ failures []string }

func (*recorder) Helper()        {}
func (*recorder) Cleanup(func()) {}
func (r *recorder) Fatalf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func Example() {
	server := lotsetest.New(&recorder{}, newApp())

	first := server.OK("get_note", nil)
	whole, answers := server.Whole(first)
	fmt.Println(first.Cuts[0].Path, len(answers), len(whole.(map[string]any)["text"].(string)))
	fmt.Println(server.Fails("Fireproof", "burn_note", nil).Applied)
	// Output:
	// data.text 3 40000
	// no
}

func TestTheWrongOutcomeFailsTheTest(t *testing.T) {
	var r recorder
	server := lotsetest.New(&r, newApp())
	server.OK("burn_note", nil)
	server.Fails("Fireproof", "get_note", nil)
	server.Fails("Other", "burn_note", nil)
	lotsetest.New(&r, lotse.New("", ""))
	if len(r.failures) != 4 {
		t.Errorf("%d failures, want 4", len(r.failures))
	}
}
