package rank_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/importer/openapi"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

var descriptions = []struct {
	api, file string
	large     bool
}{
	{"gitea", "gitea.swagger.json.gz", false},
	{"qdrant", "qdrant.json.gz", false},
	{"discord", "discord.json.gz", false},
	{"openai", "openai.yaml.gz", true},
	{"stripe", "stripe.yaml.gz", true},
	{"github", "github.json.gz", true},
}

type task struct {
	set, query string
	routes     []string
}

func tasksFor(t testing.TB, api string) (tasks []task) {
	for _, set := range []string{"tuning", "set_aside"} {
		text, err := os.ReadFile("testdata/" + set + ".tsv")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if cells := strings.Split(strings.TrimSpace(line), "\t"); cells[0] == api {
				tasks = append(tasks, task{set, cells[1], cells[2:]})
			}
		}
	}
	return tasks
}

// connector is an imported description.
type connector struct {
	dir    string
	routes map[string]string // by tool
}

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

func importAPI(t testing.TB, file string) connector {
	result, err := openapi.Import(t.Context(), openapi.Options{
		Name: "api", From: testenv.Shared(t, "data/openapi/"+file), BaseURL: "http://127.0.0.1:1", Writes: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	c := connector{t.TempDir(), map[string]string{}}
	for _, f := range result.Files {
		path := filepath.Join(c.dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(f.Name) == ".yaml" {
			c.readRoutes(t, f.Name, f.Data)
		}
	}
	return c
}

func (c connector) readRoutes(t testing.TB, name string, data []byte) {
	var part *manifest.Part
	var err error
	if name != manifest.FileName {
		part, err = manifest.Unmarshal[manifest.Part](name, data)
	} else if document, documentErr := manifest.Unmarshal[manifest.Document](name, data); documentErr == nil {
		part = &document.Part
	} else {
		err = documentErr
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, router := range part.Routers {
		for _, tool := range router.Value.Tools {
			c.routes[tool.Name] = pathParameter.ReplaceAllString(tool.Value.REST.Call, "*")
		}
	}
}

func (c connector) serve(t testing.TB) *lotsetest.Server {
	app, err := manifest.Load(c.dir, manifest.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return lotsetest.New(t, app, lotse.Config{Exposure: lotse.Search})
}

// finds also holds each answer to a full first page without cuts.
func (c connector) finds(t *testing.T, server *lotsetest.Server, task task) bool {
	answer := server.Call("search_tools", lotsetest.Args{"query": task.query})
	if answer.Code == "" && (answer.Cuts != nil || answer.Page.HasMore && answer.Page.Shown < 5) {
		t.Errorf("the five hits for %q do not fit one answer", task.query)
	}
	for _, hit := range answer.Items() {
		if slices.Contains(task.routes, c.routes[hit["name"].(string)]) {
			return true
		}
	}
	return false
}

type rate struct{ found, of int }

func (r *rate) count(found bool) {
	if r.of++; found {
		r.found++
	}
}

func TestTheRightToolIsAmongTheFirstFive(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	slow := testing.Short() || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	for _, d := range descriptions {
		t.Run(d.api, func(t *testing.T) {
			if d.large && slow {
				t.Skip("a large description is slow to import under the race detector, and ranks by the same code")
			}
			c := importAPI(t, d.file)
			server := c.serve(t)
			reader := server.As(lotse.Caller{ReadOnly: true})
			rates := map[string]*rate{"tuning": {}, "set_aside": {}, "all": {}, "read-only": {}}
			for _, task := range tasksFor(t, d.api) {
				found := c.finds(t, server, task)
				rates[task.set].count(found)
				rates["all"].count(found)
				if strings.HasPrefix(task.routes[0], "GET ") {
					rates["read-only"].count(c.finds(t, reader, task))
				}
			}
			t.Logf("tuning %v, set aside %v, read-only %v", *rates["tuning"], *rates["set_aside"], *rates["read-only"])
			for _, name := range []string{"all", "read-only"} {
				if r := rates[name]; r.of == 0 || r.found*100 < r.of*90 {
					t.Errorf("%s: %d of %d tasks find their tool", name, r.found, r.of)
				}
			}
		})
	}
}

func BenchmarkSearchGitHub(b *testing.B) {
	c, tasks := importAPI(b, "github.json.gz"), tasksFor(b, "github")
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			server := c.serve(b)
			b.StartTimer()
			server.OK("search_tools", lotsetest.Args{"query": tasks[0].query})
		}
	})
	b.Run("later", func(b *testing.B) {
		server := c.serve(b)
		server.OK("search_tools", lotsetest.Args{"query": tasks[0].query})
		for i := 0; b.Loop(); i++ {
			server.Call("search_tools", lotsetest.Args{"query": tasks[i%len(tasks)].query})
		}
	})
}
