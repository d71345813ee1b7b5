package lotse_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/present"
)

type contractFolder struct {
	ID       string           `json:"id" id:"folder"`
	Key      string           `json:"key" lotse:"hidden"`
	Children []contractFolder `json:"children"`
}

func contractApp() *lotse.App {
	app := lotse.New("folders", "1")
	get := func(context.Context, lotse.None) (contractFolder, error) { return contractFolder{}, nil }
	lotse.Query(app, "tree", "Get the tree.", present.Of[contractFolder]("*"), get, lotse.Reaches(lotse.Fact{Name: "request", Value: "GET /"}))
	lotse.Query(app, "top", "Get the top.", present.Of[contractFolder]("id"), get)
	lotse.Mutation(app, "empty", "Empty it.", present.Of[contractFolder]("id"), get)
	return app
}

func TestContractStatesEachPresenterOnce(t *testing.T) {
	c := lotsetest.New(t, contractApp(), lotse.Config{Trusted: true}).Registry.Contract()
	tree, top, empty := c.Tools[0], c.Tools[1], c.Tools[2]
	if len(c.Presenters) != 2 || top.Returns != empty.Returns || tree.Returns != "contractFolder@tree" {
		t.Fatalf("presenters %+v", c.Presenters)
	}
	whole := c.Presenter(tree.Returns)
	if len(whole.Fields) != 2 || whole.Fields[1].SameAs != present.Itself || !slices.Equal(whole.Hidden, []string{"key"}) {
		t.Errorf("the recursive model is %+v", whole)
	}
	if !empty.Destructive || !empty.Params[0].Control || tree.Facts[0].Value != "GET /" {
		t.Errorf("tools %+v", c.Tools)
	}
}

func TestContractFollowsTheFilters(t *testing.T) {
	app := contractApp()
	app.Prompt(lotse.Prompt{Name: "show", Text: "Show it.", From: "tree"})
	c := lotsetest.New(t, app, lotse.Config{ReadOnly: true, ExcludeTools: []string{"tree"}}).Registry.Contract()
	if len(c.Tools) != 1 || len(c.Presenters) != 1 || c.Prompts != nil {
		t.Errorf("%+v", c)
	}
}

func TestASourceNeedsANameOfItsOwn(t *testing.T) {
	app := contractApp()
	app.Source(lotse.Source{Name: "api"})
	app.Source(lotse.Source{Name: "api"})
	if _, err := app.Freeze(lotse.Config{}); err == nil || !strings.Contains(err.Error(), `the source "api"`) {
		t.Error(err)
	}
}
