package test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
)

// A caller sends one line, which is meant as a call of the named tool, and returns the answer.
type caller func(tool, line string) wire.Message

func TestBadInputIsRefusedAndTheServerGoesOn(t *testing.T) {
	for _, way := range []string{"stdio legacy", "stdio modern", "http legacy", "http modern"} {
		t.Run(way, func(t *testing.T) {
			send, meta := open(t, way)
			call := func(tool, arguments string) wire.Message {
				return send(tool, wire.Call("7", tool, arguments, meta...))
			}
			goesOn := func(answer wire.Message, want ...string) {
				t.Helper()
				answer.Want(t, want...)
				call("echo", `{"text":"still here"}`).Want(t, `"structuredContent":{"data":{"text":"still here"}`)
			}
			const toolError, sameID = `"isError":true`, `"id":7,`

			goesOn(call("echo", `{"text":{"a":1}}`), toolError, "text")
			goesOn(call("echo", `[1]`), toolError)
			goesOn(call("echo", `null`), toolError, "text")
			goesOn(call("launches", `null`), `"count":0`)
			goesOn(call("ecko", `{}`), sameID, `"code":-32602`, "ecko")
			goesOn(send("echo", `{"jsonrpc":"2.0","id":7,"method":"tools/ca`), sameID, `"code":-32700`)
			goesOn(call("echo", strings.Repeat("[", 10_000)+strings.Repeat("]", 10_000)), sameID, `"code":-32600`, "nested")
			goesOn(call("panic", `{}`).Lack(t, "hunter2"), toolError)

			goesOn(call("notes", `{"cursor":"made-up"}`), toolError, "cursor")
			otherServer, _ := open(t, way)
			foreign := cursorIn(t, otherServer("notes", wire.Call("1", "notes", `{}`, meta...)), "notes")
			goesOn(call("notes", foreign), toolError, "cursor")
			stale := cursorIn(t, otherServer("essay", wire.Call("1", "essay", `{}`, meta...)), "read_more")
			goesOn(call("read_more", stale), toolError)

			goesOn(call("echo", `{"text":"`+strings.Repeat("x", 100<<20)+`"}`), sameID, `"code":-32600`, "16 MiB")
		})
	}
}

// open starts a server with a key of its own, and returns what its requests need in their params.
func open(t *testing.T, way string) (_ caller, meta []string) {
	t.Helper()
	modern := strings.HasSuffix(way, "modern")
	if modern {
		meta = []string{wire.Meta("{}")}
	}
	var send caller
	if strings.HasPrefix(way, "stdio") {
		stdio, _ := startStdio(t, testenv.Env(t), servingFixture(t))
		send = func(_, line string) wire.Message { return stdio.Ask(line) }
	} else {
		url, _ := startHTTP(t, testenv.Env(t), servingFixture(t))
		web := &wire.HTTP{T: t, URL: url}
		send = func(tool, line string) wire.Message {
			if modern {
				return web.Do(http.MethodPost, line, wire.ModernHeaders("tools/call", tool)...).Next()
			}
			return web.Ask(line)
		}
	}
	if !modern {
		send("", wire.Initialize("2025-11-25", "{}")).Want(t, `"protocolVersion":"2025-11-25"`)
	}
	return send, meta
}

// cursorIn returns the arguments of the answer's next call of tool.
func cursorIn(t *testing.T, answer wire.Message, tool string) string {
	t.Helper()
	next := regexp.MustCompile(fmt.Sprintf(`"tool":%q,"arguments":(\{.*?\})`, tool)).FindStringSubmatch(answer.Line)
	if next == nil {
		t.Fatalf("no next call of %s in %.2000s", tool, answer.Line)
	}
	return next[1]
}
