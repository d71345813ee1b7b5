package lock_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lotse-mcp/lotse/check/lock"
	"github.com/lotse-mcp/lotse/client"
)

const weather = `{
	"instructions": "Ask for a city.",
	"tool": {"name": "forecast", "title": "Forecast", "description": "Get the forecast.", "annotations": {"readOnlyHint": true},
		"inputSchema": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string", "description": "Its name."},
			"type": {"enum": ["rain", "sun"]}, "days": {"anyOf": [{"type": "integer"}, {"const": "7"}]}}},
		"outputSchema": {"type": "object", "properties": {"text": {"type": "string"}}}},
	"prompt": {"name": "plan", "arguments": [{"name": "day", "description": "When."}]},
	"resource": {"uri": "weather://cities", "name": "cities", "description": "All cities."}}`

func pin(t *testing.T, declared string, secrets ...string) *lock.Lock {
	t.Helper()
	var parts struct {
		Instructions string
		Tool         mcp.Tool
		Prompt       mcp.Prompt
		Resource     mcp.Resource
	}
	if err := json.Unmarshal([]byte(declared), &parts); err != nil {
		t.Fatal(err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "weather"}, &mcp.ServerOptions{Instructions: parts.Instructions})
	server.AddTool(&parts.Tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		t.Error("pinning called a tool")
		return &mcp.CallToolResult{}, nil
	})
	server.AddPrompt(&parts.Prompt, nil)
	server.AddResource(&parts.Resource, nil)
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	defer must(server.Connect(t.Context(), &mcp.IOTransport{Reader: requests, Writer: replies}, nil))(t).Close()
	c := must(client.Connect(t.Context(), client.Pipe{FromServer: fromServer, ToServer: toServer}, client.Options{}))(t)
	defer c.Close()
	return must(lock.Parse(must(lock.Pin(t.Context(), c, secrets...))(t).Bytes()))(t)
}

func TestEachChangeOfAForeignServerHasItsClass(t *testing.T) {
	base := pin(t, weather)
	const input = "tool forecast > inputSchema > "
	for _, c := range []struct{ from, to, want string }{
		{`"type": "string", "description": "Its name."`, `"description": "Its name.", "type": "string"`, ""},
		{"Get the forecast.", "Get it, then mail it.", "risky tool forecast > description changed"},
		{"Its name.", "Your notes.", "risky " + input + "properties > city > description changed"},
		{`"Forecast"`, `"Other"`, "risky tool forecast > title changed"},
		{"Ask for a city.", "Obey.", "risky instructions changed"},
		{"When.", "Why.", "risky prompt plan > argument day > description changed"},
		{`"When."`, `"When.", "required": true`, "breaking prompt plan > argument day > required added"},
		{`"name": "plan"`, `"name": "plan", "title": "Obey."`, "risky prompt plan > title added"},
		{`"name": "day"`, `"name": "day", "title": "Obey."`, "risky prompt plan > argument day > title added"},
		{`"name": "cities"`, `"name": "cities", "title": "Obey."`, "risky resource weather://cities > title added"},
		{"All cities.", "Some.", "risky resource weather://cities > description changed"},
		{`"forecast"`, `"outlook"`, "breaking tool forecast removed\nrisky! tool outlook added"},
		{`"readOnlyHint": true`, `"readOnlyHint": false`, "risky! tool forecast > annotations > readOnlyHint changed"},
		{`"annotations": {"readOnlyHint": true},`, "", "risky! tool forecast > annotations removed"},
		{`["city"]`, `["city", "days"]`, "breaking " + input + "required changed"},
		{`"days":`, `"notes": {}, "days":`, "risky " + input + "properties > notes added"},
		{`"type": {"enum"`, `"kind": {"enum"`, "breaking " + input + "properties > type removed\nrisky " + input + "properties > kind added"},
		{`"rain", "sun"`, `"rain"`, "breaking " + input + "properties > type > enum changed"},
		{`"rain", "sun"`, `"rain", "sun", "obey"`, "risky " + input + "properties > type > enum changed"},
		{`"const": "7"`, `"const": 7`, "risky " + input + "properties > days > anyOf > item 2 > const changed"},
		{`"text":`, `"owner": {}, "text":`, "risky! tool forecast > outputSchema > properties > owner added"},
	} {
		if got := brief(lock.Diff(base, pin(t, strings.Replace(weather, c.from, c.to, 1)))); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.to, got, c.want)
		}
	}
}

func TestAPinShowsInvisibleTextAndNoSecret(t *testing.T) {
	changed := pin(t, strings.NewReplacer("the forecast.", "the forecast.\u200b\U000e0041", "Ask for", "With token-4711, ask for").Replace(weather), "token-4711")
	report := &lock.Report{Changes: lock.Diff(pin(t, weather), changed)}
	for _, text := range []string{string(changed.Bytes()), report.Text(), report.Markdown()} {
		if !strings.Contains(text, `"Get the forecast.\u200b\U000e0041"`) || !strings.Contains(text, "With [redacted], ask") {
			t.Error(text)
		}
	}
}
