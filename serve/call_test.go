package serve_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
	"github.com/lotse-mcp/lotse/serve"
)

func TestTextAndStructuredContentAreTheSameBytes(t *testing.T) {
	answer := newServer(t, serve.Options{}).stdio().Ask(wire.Call("1", "echo", `{"text":"<a> & \"ü\" \u2028"}`))
	var result struct {
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
	}
	must(t, json.Unmarshal(answer.Result, &result))
	if len(result.Content) != 1 || result.Content[0].Text != string(result.StructuredContent) {
		t.Errorf("they differ: %s", answer.Result)
	}
}

func TestFailureIsTextOnly(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	stdio.Ask(wire.Call("1", "panic", "{}", modern)).Want(t, `"isError":true`, "<tool_error", `"resultType":"complete"`).Lack(t, success).Lack(t, "hunter2")
	stdio.Ask(wire.Call("2", "absent", "{}")).Want(t, `"code":-32602`, "absent")
}

func TestFilesBecomeBlocksByMediaType(t *testing.T) {
	newServer(t, serve.Options{}).stdio().Ask(wire.Call("1", "files", "{}")).Want(t,
		`{"type":"image","data":"AQ==","mimeType":"image/png"}`,
		`{"type":"audio","data":"Ag==","mimeType":"audio/wav"}`,
		`{"type":"resource","resource":{"uri":"attachment:///a%20b.pdf","mimeType":"application/pdf","blob":"Aw=="}}`,
		`{"type":"resource","resource":{"uri":"attachment:///c.csv","mimeType":"text/csv","text":"x,y"}}`,
	)
}

func TestModernConfirmation(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	launch := func(capabilities string, members ...string) wire.Message {
		return stdio.Ask(wire.Call("1", "launch", `{"text":"a"}`, append(members, wire.Meta(capabilities))...))
	}
	newState := func() string {
		var asked struct{ RequestState string }
		must(t, json.Unmarshal(launch(canAsk).Want(t, `"resultType":"input_required"`, `"mode":"form"`).Result, &asked))
		return fmt.Sprintf(`"requestState":%q`, asked.RequestState)
	}
	saying := func(action string) string { return `"inputResponses":{"confirm":{"action":"` + action + `"}}` }

	launch("{}").Want(t, `"isError":true`)
	launch(`{"elicitation":{"url":{}}}`).Want(t, `"isError":true`)
	launch(canAsk, saying("accept")).Want(t, "input_required")
	launch(canAsk, newState()).Want(t, "input_required")
	launch(canAsk, saying("accept"), `"requestState":"forged"`).Lack(t, success)
	for _, action := range []string{"decline", "cancel", "Accept"} {
		launch(canAsk, saying(action), newState()).Want(t, `"isError":true`)
	}
	stdio.Ask(wire.Call("2", "launches", "{}")).Want(t, `"count":0`)
	launch(canAsk, saying("accept"), newState()).Want(t, success)
	stdio.Ask(wire.Call("2", "launches", "{}")).Want(t, `"count":1`)
}

func TestListsAndCallsAreTheCallers(t *testing.T) {
	stdio := newServer(t, serve.Options{Caller: lotse.Caller{Tenant: "acme", ReadOnly: true}}).stdio()
	stdio.Ask(wire.Request("1", "tools/list")).Want(t, `"name":"echo"`, `"readOnlyHint":true`).Lack(t, `"name":"launch"`).Lack(t, "outputSchema")
	stdio.Ask(wire.Call("2", "launch", `{"text":"a"}`)).Want(t, `"code":-32602`)
	stdio.Ask(wire.Call("3", "tenant", "{}")).Want(t, "acme")
}

func TestNothingMayEnterASharedCache(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	for _, method := range []string{"server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read"} {
		stdio.Ask(wire.Request("1", method, modern, `"uri":"fixture://motto"`)).Want(t, `"ttlMs":0,"cacheScope":"private"`, `"resultType":"complete"`).Lack(t, "null")
	}
}

func TestErrorsOfPromptsAndResources(t *testing.T) {
	stdio := newServer(t, serve.Options{}).stdio()
	stdio.Ask(wire.Request("1", "resources/read", `"uri":"fixture://absent"`)).Want(t, `"code":-32002`, `"data":{"uri":"fixture://absent"}`)
	stdio.Ask(wire.Request("2", "resources/read", `"uri":"fixture://absent"`, modern)).Want(t, `"code":-32602`)
	stdio.Ask(wire.Request("3", "resources/read", `"uri":"fixture://broken"`)).Want(t, `"code":-32603`).Lack(t, "hunter2")
	stdio.Ask(wire.Request("4", "prompts/get", `"name":"absent"`)).Want(t, `"code":-32602`)
}

func TestPanicOutsideAHandlerIsSurvived(t *testing.T) {
	server := newServer(t, serve.Options{})
	server.PanicOnSend()
	stdio := server.stdio()
	stdio.Ask(listen("1")).Want(t, `"code":-32603`).Lack(t, "hunter2")
	stdio.Ask(wire.Request("2", "ping")).Want(t, `"result"`)
}

func TestNoDatabaseDriverIsLinked(t *testing.T) {
	dependencies, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	must(t, err)
	for pkg := range strings.Lines(string(dependencies)) {
		if pkg == "database/sql\n" || strings.Contains(pkg, "sqlite") {
			t.Errorf("serve depends on %s", pkg)
		}
	}
}
