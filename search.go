package lotse

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/lotse-mcp/lotse/internal/rank"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

type searchQuery struct {
	Query string `json:"query" doc:"What you want to do, in a few words." max:"200"`
}

type searchHit struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	CallWith    string          `json:"call_with"`
	InputSchema json.RawMessage `json:"input_schema" lotse:"freeform"`
}

func (f *freezer) newSearch() *tool {
	return f.newBuiltin(Tool{
		Name: searchTool, Verb: VerbQuery, List: true,
		Description: "Find the tools for a task, best first, each with its input schema.",
		Params:      model.Of[searchQuery](),
		Returns:     present.Of[searchHit]("*").Limit(5).Presenter(),
		Handler:     searchTools,
	})
}

func searchTools(ctx context.Context, call *Call) (any, error) {
	v := invocationOf(ctx).view
	found := v.index().Search(call.Args.String("query"))
	start := min(call.At.Offset(), len(found))
	end := min(start+call.At.Limit, len(found))
	var hits []searchHit
	for _, i := range found[start:end] {
		t := v.tools[i]
		hits = append(hits, searchHit{t.Name, t.Description, dispatcherOf(t), t.info().InputSchema})
	}
	return OffsetPage(call.At, hits, end < len(found)), nil
}

func (v *view) newIndex() *rank.Index {
	documents := make([]rank.Tool, len(v.tools))
	for i, t := range v.tools {
		documents[i] = rank.Tool{Name: t.Name, Description: t.Description, Toolset: t.toolset, Target: t.target, Writes: t.Verb.Writes(), List: t.List}
		if t.Params != nil {
			documents[i].Params = strings.Join(t.Params.Names(), " ")
		}
	}
	return rank.New(documents)
}
