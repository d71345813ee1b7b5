package serve_test

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lotse-mcp/lotse/internal/testenv/wire"
	"github.com/lotse-mcp/lotse/serve"
)

func TestBadLinesAreAnsweredAndSurvived(t *testing.T) {
	ping := wire.Request("5", "ping")
	stdio := newServer(t, serve.Options{}).stdio()
	for _, test := range []struct {
		name, line, id string
		code           int
	}{
		{"no JSON", `hello`, "null", -32700},
		{"cut off", `{"jsonrpc":"2.0","id":"a,b","method":"pi`, `"a,b"`, -32700},
		{"cut off within the ID", `{"jsonrpc":"2.0","id":12`, "null", -32700},
		{"two messages", ping + ping, "5", -32700},
		{"repeated key", `{"jsonrpc":"2.0","id":5,"method":"ping","method":"tools/list"}`, "5", -32700},
		{"not JSON-RPC", `{"id":5,"hello":"world"}`, "5", -32600},
		{"inner ID only", `{"params":{"id":5},"note":"\",\"id\":6,"}`, "null", -32600},
		{"scalar", `42`, "null", -32600},
		{"batch", "[" + ping + "]", "null", -32600},
		{"no method", `{"jsonrpc":"2.0","id":5}`, "5", -32600},
		{"method is a number", `{"jsonrpc":"2.0","id":5,"method":1}`, "5", -32600},
		{"ID is null", wire.Request("null", "ping"), "null", -32600},
		{"ID is a list", wire.Request("[1]", "ping"), "null", -32600},
		{"params is a list", `{"jsonrpc":"2.0","id":5,"method":"ping","params":[]}`, "5", -32602},
		{"name is a number", wire.Request("5", "tools/call", `"name":1,"padding":"`+strings.Repeat("x", 1e5)+`"`), "5", -32602},
		{"malformed initialize", wire.Request("5", "initialize", `"protocolVersion":1`), "5", -32602},
		{"completion of nothing", wire.Request("5", "completion/complete"), "5", -32602},
		{"unknown method", wire.Request("5", "tools/fly"), "5", -32601},
		{"logging", wire.Request("5", "logging/setLevel", `"level":"info"`), "5", -32601},
		{"deep nesting", wire.Call("5", "echo", strings.Repeat(`{"a":`, 10_000)+"1"+strings.Repeat("}", 10_000)), "5", -32600},
		{"byte order mark", "\uFEFF" + ping, "5", 0},
		{"padding", " \t" + ping + " \r", "5", 0},
		{"blank lines", "\n \r\n" + ping, "5", 0},
		{"stray reply", `{"jsonrpc":"2.0","id":9,"result":{}}` + "\n" + ping, "5", 0},
		{"unknown notification", `{"jsonrpc":"2.0","method":"notifications/fly"}` + "\n" + ping, "5", 0},
		{"half a surrogate pair", wire.Request("5", "ping", `"note":"\ud83d"`), "5", 0},
		{"ID beyond 2^53", wire.Request("9007199254740993", "ping"), "9007199254740993", 0},
	} {
		answer := stdio.Ask(test.line)
		if string(answer.ID) != test.id || answer.Error.Code != test.code || len(answer.Line) > 4096 {
			t.Errorf("%s: got %.300s, want a short answer with id %s and code %d", test.name, answer.Line, test.id, test.code)
		}
		stdio.Ask(wire.Request(`"next"`, "ping")).Want(t, `"id":"next","result":{}`)
	}
}

func TestRequestsWithoutParams(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	for _, params := range []string{"", `,"params":null`, `,"params":{}`} {
		ask := func(method string) wire.Message {
			return stdio.Ask(`{"jsonrpc":"2.0","id":1,"method":"` + method + `"` + params + `}`)
		}
		for _, method := range []string{"ping", "tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
			ask(method).Want(t, `"result"`)
		}
		for _, method := range []string{"tools/call", "prompts/get", "resources/read", "completion/complete", "subscriptions/listen", "server/discover"} {
			ask(method).Want(t, `"error"`).Lack(t, "-32603")
		}
	}
}

func TestHugeLineIsRefusedInBoundedMemory(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	megabyte := bytes.Repeat([]byte("x"), 1<<20)
	before, after, _ := strings.Cut(wire.Call("5", "echo", `{"text":"*"}`), "*")

	_, err := io.WriteString(stdio.Input, before)
	must(t, err)
	for range 100 {
		_, err := stdio.Input.Write(megabyte)
		must(t, err)
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > 32<<20 {
		t.Errorf("%d MiB are held in the middle of the line", memory.HeapAlloc>>20)
	}
	stdio.Ask(after).Want(t, `"id":5,`, "larger than 16 MiB")
	stdio.Ask(wire.Call("6", "echo", `{"text":"hi"}`)).Want(t, success)
}

func TestRequestsBeforeEOFAreAllAnswered(t *testing.T) {
	var requests []string
	for id := range 50 {
		requests = append(requests, wire.Call(strconv.Itoa(id), "sleep", `{"milliseconds":5}`, modern))
	}
	var out bytes.Buffer
	server := newServer(t, serve.Options{})
	// The last line has no line break.
	must(t, server.ServeStdio(t.Context(), strings.NewReader(strings.Join(requests, "\n")), &out))
	if got := strings.Count(out.String(), success); got != len(requests) {
		t.Errorf("%d of %d calls succeeded:\n%s", got, len(requests), &out)
	}
	<-server.Closed
}

func TestCallsThatOutlastTheShutdownAreCancelledAndAnswered(t *testing.T) {
	server := newServer(t, serve.Options{ShutdownTimeout: time.Millisecond})
	stdio := server.stdio()
	stdio.Send(wire.Call("1", "hold", "{}"))
	<-server.Held
	stdio.HangUp()
	stdio.Next().Want(t, `"id":1,`, `"isError":true`)
	stdio.WantEnd()
	<-server.Closed
}

func TestEndOfContextStopsStdio(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, input := io.Pipe()
	server := newServer(t, serve.Options{})
	must(t, server.ServeStdio(ctx, silent, io.Discard))
	<-server.Closed
	must(t, input.Close())
}

func TestCancelledRequestIsNotAnswered(t *testing.T) {
	server := newServer(t, serve.Options{})
	stdio := server.stdio()
	// As floating-point numbers, the two IDs are equal.
	stdio.Send(wire.Call("9007199254740992", "hold", "{}"))
	kept := <-server.Held
	stdio.Send(wire.Call("9007199254740993", "hold", "{}"))
	cancelled := <-server.Held

	stdio.Send(wire.Cancel("9007199254740993"))
	wantCancelled(t, cancelled)
	kept.Release()
	stdio.Next().Want(t, `"id":9007199254740992,`, success)
	stdio.HangUp()
	stdio.WantEnd()
}

func TestErasMixOnOneConnection(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	stdio.Ask(wire.Request("1", "server/discover", modern)).Want(t, `"resultType":"complete"`, `"instructions"`, wire.Modern, legacy).Lack(t, "logging")
	stdio.Ask(wire.Initialize("2025-06-18", "{}")).Want(t, `"protocolVersion":"2025-06-18"`, `"instructions"`).Lack(t, "logging")
	stdio.Ask(wire.Call("2", "launch", `{"text":"a"}`)).Want(t, `"isError":true`).Lack(t, "resultType")
	stdio.Ask(wire.Call("3", "echo", `{"text":"a"}`, modern)).Want(t, `"resultType":"complete"`)

	// The second initialize counts, and leaves the client in the legacy era whatever it asked for.
	stdio.Ask(wire.Initialize(wire.Modern, canAsk)).Want(t, `"protocolVersion":"2025-11-25"`)
	question := stdio.Ask(wire.Call("4", "launch", `{"text":"a"}`)).Want(t, `"method":"elicitation/create"`)
	stdio.Ask(`{"jsonrpc":"2.0","id":`+string(question.ID)+`,"result":{"action":"accept"}}`).Want(t, `"id":4,`, success)
}

func TestOpenQuestionAtEOFIsDeclined(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	stdio.Ask(wire.Initialize(legacy, canAsk))
	stdio.Ask(wire.Call("1", "launch", `{"text":"a"}`)).Want(t, "elicitation/create")
	stdio.HangUp()
	answer := stdio.Next()
	if answer.Method == "notifications/cancelled" {
		answer = stdio.Next()
	}
	answer.Want(t, `"id":1,`, `applied=\"no\"`)
}
