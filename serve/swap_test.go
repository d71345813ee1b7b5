package serve_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/fixture"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
	"github.com/lotse-mcp/lotse/serve"
)

const toolsChanged = `"method":"notifications/tools/list_changed"`

func listen(id string) string {
	return wire.Request(id, "subscriptions/listen", modern, `"notifications":{"toolsListChanged":true}`)
}

// swap puts in a new fixture that lacks the tool echo.
func (s *testServer) swap() *fixture.Fixture {
	next := fixture.New()
	must(s.t, s.Swap(freeze(s.t, next.App, lotse.Config{ExcludeTools: []string{"echo"}})))
	return next
}

func TestSwapLetsRunningCallsFinishOnTheOldRegistry(t *testing.T) {
	server := newServer(t, serve.Options{})
	stdio := server.stdio()
	stdio.Send(wire.Call("1", "hold", "{}"))
	running := <-server.Held

	next := server.swap()
	stdio.Ask(wire.Request("2", "tools/list")).Want(t, `"name":"hold"`).Lack(t, `"name":"echo"`)
	stdio.Ask(wire.Call("3", "echo", `{"text":"a"}`)).Want(t, `"code":-32602`)
	select {
	case <-server.Closed:
		t.Fatal("the old registry was closed under a running call")
	default:
	}
	running.Release()
	stdio.Next().Want(t, `"id":1,`, success)
	<-server.Closed

	must(t, server.Close())
	<-next.Closed
	if err := server.Swap(freeze(t, fixture.New().App, lotse.Config{})); !errors.Is(err, serve.ErrClosed) {
		t.Errorf("Swap after Close = %v", err)
	}
}

func TestSwapIsAnnouncedInBothErasOnBothTransports(t *testing.T) {
	server := newServer(t, serve.Options{})
	web := server.http()
	legacyStdio := server.stdio()
	legacyStdio.Ask(wire.Initialize(legacy, "{}"))
	legacyHTTP := session(web).Do(http.MethodGet, "").WantStatus(http.StatusOK)
	modernHTTP := web.Do(http.MethodPost, listen(`"sub"`), wire.ModernHeaders("subscriptions/listen", "")...)
	modernHTTP.Next().Want(t, "subscriptions/acknowledged")

	server.swap()
	for _, stream := range []*wire.Stream{&legacyStdio.Stream, &legacyHTTP.Stream} {
		stream.Next().Want(t, toolsChanged)
		stream.Next().Want(t, "prompts/list_changed")
		stream.Next().Want(t, "resources/list_changed")
	}
	modernHTTP.Next().Want(t, toolsChanged, `subscriptionId":"sub"`)

	must(t, server.Close())
	modernHTTP.Next().Want(t, `"id":"sub","result"`)
	legacyHTTP.WantEnd()
}

func TestOneListenOutlivesAnother(t *testing.T) {
	server := newServer(t, serve.Options{})
	stdio := server.stdio()
	stdio.Ask(listen("1")).Want(t, "subscriptions/acknowledged", `subscriptionId":1`)
	stdio.Ask(listen("2")).Want(t, "subscriptions/acknowledged", `subscriptionId":2`)
	server.swap()
	if a, b := stdio.Next().Want(t, toolsChanged), stdio.Next().Want(t, toolsChanged); a.Line == b.Line {
		t.Fatalf("one subscription was told twice: %s", a.Line)
	}

	stdio.Send(wire.Cancel("2"))
	stdio.Ask(wire.Request("3", "ping"))
	server.swap()
	// A notice may cross the cancellation.
	notice := stdio.Next()
	if strings.Contains(notice.Line, `subscriptionId":2`) {
		notice = stdio.Next()
	}
	notice.Want(t, toolsChanged, `subscriptionId":1`)
}
