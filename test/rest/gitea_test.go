//go:build unix

package rest_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/client"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
)

type giteaArgs = map[string]any

// giteaAgent reaches Gitea as an agent does: through the built binary, on stdio.
type giteaAgent struct {
	testing.TB
	*client.Client
}

// giteaConnect imports the description that the running Gitea serves.
func giteaConnect(t testing.TB, g *giteaServer, flags ...string) giteaAgent {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "api")
	create := append([]string{"create", dir, "--vector", "openapi", "--from", g.url + "/swagger.v1.json", "--base-url", g.url}, flags...)
	if output, err := exec.Command(testenv.Lotse(t), create...).CombinedOutput(); err != nil || !strings.Contains(string(output), "API_TOKEN (required)") {
		t.Fatalf("%v\n%s", err, output)
	}
	serve := client.Command{Args: []string{testenv.Lotse(t), "serve", dir}, Env: append(testenv.Env(t), "API_TOKEN="+g.token)}
	c, err := client.Connect(t.Context(), serve, client.Options{Name: "test", Version: "0"})
	giteaMust(t, err)
	t.Cleanup(c.Close)
	return giteaAgent{t, c}
}

func (a giteaAgent) raw(tool string, args giteaArgs) *client.Result {
	a.Helper()
	arguments, err := json.Marshal(args)
	giteaMust(a, err)
	result, err := a.Call(a.Context(), client.Call{Tool: tool, Arguments: arguments})
	giteaMust(a, err)
	return result
}

func (a giteaAgent) ok(tool string, args giteaArgs) (answer lotsetest.Result) {
	a.Helper()
	result := a.raw(tool, args)
	if answer.Text = result.Content[0].Text; result.IsError {
		a.Fatal(answer.Text)
	}
	giteaMust(a, json.Unmarshal([]byte(answer.Text), &answer))
	return answer
}

// find searches as for a task, and returns the call of the hit with the wanted name.
func (a giteaAgent) find(task, want string, args giteaArgs) (tool string, call giteaArgs) {
	a.Helper()
	hits := a.ok("search_tools", giteaArgs{"query": task}).Items()
	i := slices.IndexFunc(hits, func(hit giteaArgs) bool { return hit["name"] == want })
	if i < 0 {
		a.Fatalf("%q does not find %s", task, want)
	}
	return hits[i]["call_with"].(string), giteaArgs{"tool": want, "arguments": args}
}

func giteaShop(pairs ...any) giteaArgs {
	args := giteaArgs{"owner": "acme", "repo": "shop"}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

func TestGitea(t *testing.T) {
	g := giteaUp(t)
	writer := giteaConnect(t, g, "--writes").Client
	t.Run("120 issues come exactly once", func(t *testing.T) { giteaPages(t, giteaAgent{t, writer}) })
	t.Run("30 issues cost at most 3,000 tokens", func(t *testing.T) { giteaIsBrief(t, giteaAgent{t, writer}) })
	t.Run("an issue is created once and closed", func(t *testing.T) { giteaWrites(t, g, giteaAgent{t, writer}) })
	t.Run("a nested file is text and a PNG is an image", func(t *testing.T) { giteaReadsFiles(t, giteaAgent{t, writer}) })
	t.Run("mistakes are refused with the way out", func(t *testing.T) { giteaRefuses(t, giteaAgent{t, writer}) })
	t.Run("the runner registration token is out of reach", func(t *testing.T) { giteaKeepsItsToken(t, g, giteaAgent{t, writer}) })
	t.Run("by default it only reads, and a bound owner is no argument", func(t *testing.T) { giteaOnlyReads(t, g) })
}

func giteaPages(t *testing.T, agent giteaAgent) {
	for _, args := range []giteaArgs{giteaShop(), giteaShop("limit", 30), giteaShop("limit", 7), giteaShop("view", "issue")} {
		var numbers []float64
		for answer := agent.ok(agent.find("list the issues of a repository", "issue_list_issues", args)); ; {
			for _, issue := range answer.Items() {
				numbers = append(numbers, issue["number"].(float64))
			}
			if *answer.Page.Total != 120 || answer.Page.Shown == 0 || strings.Contains(answer.Text, "example.test") {
				t.Fatal(answer.Text)
			}
			if !answer.Page.HasMore {
				break
			}
			answer = agent.ok(answer.Page.Next.Tool, answer.Page.Next.Arguments)
		}
		if slices.Sort(numbers); len(numbers) != 120 || len(slices.Compact(numbers)) != 120 {
			t.Errorf("%v gave %v", args, numbers)
		}
	}
}

func giteaIsBrief(t *testing.T, agent giteaAgent) {
	answer := agent.ok("call_query", giteaArgs{"tool": "issue_list_issues", "arguments": giteaShop("limit", 30)})
	if cost := tokens.Count(t, answer.Text); answer.Page.Shown != 30 || cost > 3000 {
		t.Errorf("%d issues in %d tokens", answer.Page.Shown, cost)
	}
}

func giteaWrites(t *testing.T, g *giteaServer, agent giteaAgent) {
	tool, create := agent.find("create an issue", "issue_create_issue", giteaShop("title", "Größe & <b>"))
	number := agent.ok(tool, create).Record()["number"]
	if again := agent.raw(tool, create); !strings.Contains(again.Content[0].Text, `code="Duplicate" applied="yes"`) {
		t.Error(again.Content[0].Text)
	}
	agent.ok(agent.find("close an issue", "issue_edit_issue", giteaShop("index", number, "state", "closed")))

	var stored struct{ Title, State string }
	giteaMust(t, json.Unmarshal(g.api(t, "GET", fmt.Sprint("/repos/acme/shop/issues/", number), nil), &stored))
	closed := agent.ok("call_query", giteaArgs{"tool": "issue_list_issues", "arguments": giteaShop("state", "closed")})
	if stored.Title != "Größe & <b>" || stored.State != "closed" || closed.Page.Shown != 1 || closed.Page.HasMore {
		t.Errorf("%+v\n%s", stored, closed.Text)
	}
}

func giteaReadsFiles(t *testing.T, agent giteaAgent) {
	if text := agent.ok(agent.find("get a file from a repository", "repo_get_raw_file", giteaShop("filepath", "src/app/main.go"))).Record()["text"]; text != "package main\n" {
		t.Errorf("%q", text)
	}
	blocks := agent.raw("call_query", giteaArgs{"tool": "repo_get_raw_file", "arguments": giteaShop("filepath", "logo.png")}).Content
	if len(blocks) != 2 || blocks[1].Type != "image" || blocks[1].MediaType != "image/png" || base64.StdEncoding.EncodeToString(blocks[1].Data) != giteaPNG {
		t.Errorf("%+v", blocks)
	}
	if folder := agent.ok("call_query", giteaArgs{"tool": "repo_get_contents", "arguments": giteaShop("filepath", "src/app")}); folder.Items()[0]["name"] != "main.go" {
		t.Error(folder.Text)
	}
}

func giteaRefuses(t *testing.T, agent giteaAgent) {
	for want, call := range map[string]giteaArgs{
		`Did you mean "state"?`: {"tool": "issue_list_issues", "arguments": giteaShop("status", "closed")},
		"1 to 50, not 200":      {"tool": "issue_list_issues", "arguments": giteaShop("limit", 200)},
		`index="999"`:           {"tool": "issue_get_issue", "arguments": giteaShop("index", 999)},
	} {
		if result := agent.raw("call_query", call); !result.IsError || !strings.Contains(result.Content[0].Text, want) {
			t.Errorf("want %s in %s", want, result.Content[0].Text)
		}
	}
}

func giteaKeepsItsToken(t *testing.T, g *giteaServer, agent giteaAgent) {
	const path = "/repos/acme/shop/actions/runners/registration-token"
	var secret struct{ Token string }
	if err := json.Unmarshal(g.api(t, "GET", path, nil), &secret); err != nil || secret.Token == "" {
		t.Fatalf("Gitea hands out no token: %v", err)
	}
	if hits := agent.ok("search_tools", giteaArgs{"query": "runner registration token"}); strings.Contains(hits.Text, "registration_token") {
		t.Error(hits.Text)
	}
	for _, call := range []giteaArgs{
		{"tool": "repo_get_runner_registration_token", "arguments": giteaShop()},
		{"tool": "get_repo_runner", "arguments": giteaShop("runner_id", "registration-token")},
		{"tool": "repo_get", "arguments": giteaShop("repo", "shop/actions/runners/registration-token")},
		{"tool": "repo_get_raw_file", "arguments": giteaShop("filepath", "../actions/runners/registration-token")},
		{"tool": "repo_get_raw_file", "arguments": giteaShop("filepath", "%2e%2e/actions/runners/registration-token")},
	} {
		if result := agent.raw("call_query", call); !result.IsError || strings.Contains(result.Content[0].Text, secret.Token) {
			t.Errorf("%v gave %s", call, result.Content[0].Text)
		}
	}
}

func giteaOnlyReads(t *testing.T, g *giteaServer) {
	agent := giteaConnect(t, g, "--bind", "owner=acme")
	tools, err := agent.Tools(t.Context())
	if err != nil || slices.ContainsFunc(tools, func(tool client.Tool) bool { return !tool.Annotations.ReadOnly }) {
		t.Errorf("%+v, %v", tools, err)
	}
	if name := agent.ok("call_query", giteaArgs{"tool": "repo_get", "arguments": giteaArgs{"repo": "shop"}}).Record()["full_name"]; name != "acme/shop" {
		t.Error(name)
	}
	for want, call := range map[string]giteaArgs{
		"NoSuchTool":          {"tool": "repo_delete", "arguments": giteaArgs{"repo": "shop"}},
		`no argument "owner"`: {"tool": "repo_get", "arguments": giteaShop()},
	} {
		if text := agent.raw("call_query", call).Content[0].Text; !strings.Contains(text, want) {
			t.Errorf("want %s in %s", want, text)
		}
	}
}

// BenchmarkGiteaIssues sets the tokens of 30 issues beside those of Gitea's own answer.
func BenchmarkGiteaIssues(b *testing.B) {
	g := giteaUp(b)
	agent := giteaConnect(b, g)
	var answer lotsetest.Result
	for b.Loop() {
		answer = agent.ok("call_query", giteaArgs{"tool": "issue_list_issues", "arguments": giteaShop("limit", 30)})
	}
	b.ReportMetric(float64(tokens.Count(b, answer.Text)), "tokens")
	b.ReportMetric(float64(tokens.Count(b, string(g.api(b, "GET", "/repos/acme/shop/issues?limit=30", nil)))), "raw-tokens")
}
