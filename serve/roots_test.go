package serve_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
	"github.com/lotse-mcp/lotse/present"
	"github.com/lotse-mcp/lotse/serve"
)

const (
	hasRoots   = `{"roots":{},"elicitation":{}}`
	givenRoots = `{"roots":[{"uri":"file:///a%20b"},{"uri":"https://example.test/c"},{"uri":"file://far/d"},{"uri":"file:///e/#f"}]}`
	folders    = `"folders":["/a b","/e/#f"]`
)

func rootsServer(t *testing.T) *wire.Stdio {
	type place struct {
		Folders []string `json:"folders"`
	}
	handler := func(ctx context.Context, _ lotse.None) (place, error) { return place{lotse.ClientRoots(ctx)}, nil }
	app := lotse.New("roots", "1")
	lotse.Query(app, "where", "Where.", present.Of[place]("*"), handler, lotse.NeedsRoots())
	lotse.Action(app, "build", "Build.", present.Of[place]("*"), handler, lotse.NeedsRoots(), lotse.Confirm("Build?"))
	s := &testServer{Server: serve.New(freeze(t, app, lotse.Config{}), serve.Options{}), t: t}
	t.Cleanup(func() { must(t, s.Close()) })
	return s.stdio()
}

func TestAModernClientRepeatsTheCallWithItsRoots(t *testing.T) {
	stdio := rootsServer(t)
	call := func(tool string, members ...string) wire.Message {
		return stdio.Ask(wire.Call("1", tool, "{}", append(members, wire.Meta(hasRoots))...))
	}
	stdio.Ask(wire.Call("1", "where", "{}", modern)).Want(t, "NoRoots")
	call("where").Want(t, "input_required", `"roots":{"method":"roots/list"`)
	call("where", `"inputResponses":{"roots":{"roots":[]}}`).Want(t, "NoRoots")
	call("where", `"inputResponses":{"roots":`+givenRoots+`}`).Want(t, folders)

	var asked struct{ RequestState string }
	must(t, json.Unmarshal(call("build", `"inputResponses":{"roots":`+givenRoots+`}`).Want(t, "roots/list", `"mode":"form"`).Result, &asked))
	call("build", fmt.Sprintf(`"requestState":%q,"inputResponses":{"confirm":{"action":"accept"},"roots":%s}`, asked.RequestState, givenRoots)).Want(t, folders)
}

func TestALegacyClientIsAskedForItsRootsAtEachCall(t *testing.T) {
	stdio := rootsServer(t)
	stdio.Ask(wire.Initialize(legacy, "{}"))
	stdio.Ask(wire.Call("1", "where", "{}")).Want(t, "NoRoots")
	stdio.Ask(wire.Initialize(legacy, hasRoots))
	for reply, want := range map[string]string{
		`"result":` + givenRoots: folders, `"result":{"roots":[{"uri":"file:///g"}]}`: `["/g"]`, `"error":{"code":-1,"message":"no"}`: "NoRoots",
	} {
		stdio.Send(wire.Call(`"c"`, "where", "{}"))
		stdio.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, stdio.Next().Want(t, "roots/list").ID, reply))
		stdio.Next().Want(t, want)
	}
}
