package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/manifest"
)

func (w workshop) changePets() {
	w.edit("pets.yaml", "Get the pet", "Fetch the pet", "        id:", "        age: {type: integer}\n        id:",
		"components:", "  /shops/newest:\n    get: {operationId: getNewest, summary: Get the newest, responses: *pet}\ncomponents:")
}

func TestUpdateKeepsEdits(t *testing.T) {
	w := newWorkshop(t)
	w.importPets()
	models, presenters, _ := strings.Cut(w.read("api/lotse.yaml"), "presenters:")
	w.has(presenters, "color")
	w.write("api/lotse.yaml", models+"presenters:"+regexp.MustCompile(`color, |, color`).ReplaceAllString(presenters, ""))
	w.edit("api/lotse.yaml", "Get the pet", "My words # and my comment")
	w.changesNothing(0, "up to date", "create", "api", "--update")

	w.changePets()
	w.write("api/lotse.schema.json", "{}")
	w.must(os.Rename(w.path("api"), w.path("moved")))
	w.has(w.lotse(0, "create", "moved", "--update"), "Tools added:\n  get_newest", "pet: age\n", "tools.get_pet.description", "Updated in moved")
	text := w.read("moved/lotse.yaml")
	w.has(text, "My words # and my comment", "name: api\n", "${API_URL")
	_, presenters, _ = strings.Cut(text, "presenters:")
	w.lacks(presenters, "color")
	w.has(w.lotse(0, "tools", "moved"), "get_newest")
	if w.read("moved/lotse.schema.json") != manifest.Schema {
		t.Error("the schema was not refreshed")
	}
	w.changesNothing(0, "up to date", "create", "moved", "--update")
}

func TestUpdateRepeatsAndReplacesFlags(t *testing.T) {
	w := newWorkshop(t)
	w.importPets("--writes", "--bind", "shop=acme", "--base-url", "http://127.0.0.1:2")
	for _, name := range []string{"api/lotse.yaml", "api/lotse.import.json", "api/lotse.schema.json"} {
		w.edit(name, "\n", "\r\n")
	}
	inside := workshop{t, w.path("api")}
	inside.changesNothing(0, "up to date", "create", ".", "--update")
	w.changesNothing(0, "up to date", "create", "api", "--vector", "openapi", "--from", w.path("pets.yaml"), "--update")

	w.has(w.lotse(0, "create", "api", "--update", "--writes=false"), "Tools removed:\n  delete_pet")
	w.has(w.read("api/lotse.yaml"), "acme", "127.0.0.1:2")
	w.lotse(0, "create", "api", "--update", "--bind=", "--base-url=")
	w.lacks(w.read("api/lotse.yaml"), "acme", "127.0.0.1:2", "delete_pet")
	w.changesNothing(0, "up to date", "create", "api", "--update")
}

func TestUpdateFailsWithoutAChange(t *testing.T) {
	w := newWorkshop(t)
	w.changesNothing(1, "has no lotse.import.json", "create", "api", "--update")
	w.importPets()
	w.changePets()
	w.changesNothing(2, "imported with --vector openapi", "create", "api", "--update", "--vector", "go")
	w.changesNothing(1, "no such file", "create", "api", "--update", "--from", "missing.yaml")
	for _, c := range []struct{ file, from, to, says string }{
		{"lotse.import.json", `"version": 1`, `"version": 2, "name": []`, "needs a newer Lotse"},
		{"lotse.import.json", `"openapi"`, `"soap"`, "needs a newer Lotse"},
		{"lotse.import.json", `"generated": "`, `"generated": "AAAA`, "damaged"},
		{"lotse.import.json", `{`, "<<<<<<< HEAD\n{", "damaged"},
		{"lotse.yaml", "returns: pet", "returns: dog", "lotse.yaml:"},
	} {
		intact := w.read("api/" + c.file)
		w.edit("api/"+c.file, c.from, c.to)
		w.changesNothing(1, c.says, "create", "api", "--update")
		w.write("api/"+c.file, intact)
	}
	w.must(os.Remove(w.path("api/lotse.yaml")))
	w.changesNothing(1, "has no lotse.yaml", "create", "api", "--update")
}

func TestUpdateOfGitea(t *testing.T) {
	from := testenv.Shared(t, "data/openapi/gitea.swagger.json.gz")
	w := newWorkshop(t)
	w.lotse(0, "create", "api", "--vector", "openapi", "--from", from, "--base-url", "http://127.0.0.1:1")
	w.must(os.Rename(w.path("api/toolsets/issue.yaml"), w.path("api/toolsets/tickets.yaml")))
	w.edit("api/toolsets/tickets.yaml", "      issue_get_issue:", "      # Ours.\n      get_ticket:")
	edited := w.read("api/toolsets/tickets.yaml")

	report := w.lotse(0, "create", "api", "--update", "--writes")
	w.has(report, "issue_create_issue,")
	w.lacks(report, "conflict", "Tools removed")
	w.has(w.read("api/toolsets/tickets.yaml"), "      # Ours.\n      get_ticket:", "issue_create_issue:")
	w.lacks(w.read("api/toolsets/tickets.yaml"), "issue_get_issue:")
	w.changesNothing(0, "up to date", "create", "api", "--update")

	w.lotse(0, "create", "api", "--update", "--writes=false")
	if w.read("api/toolsets/tickets.yaml") != edited {
		t.Error("taking the writes out again did not restore the file")
	}
}
