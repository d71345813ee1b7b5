package client

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Question is a server's request for a person's consent or input: a form elicitation.
type Question struct {
	Message string
	// Schema describes the form. A plain confirmation has no properties.
	Schema json.RawMessage
}

// Answer is what the person said. The zero value declines.
type Answer struct {
	Accepted bool
	// Values fill the form.
	Values map[string]any
}

func elicitWith(ask func(context.Context, Question) (Answer, error)) func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if ask == nil {
		return nil
	}
	return func(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		schema, err := json.Marshal(req.Params.RequestedSchema)
		if err != nil {
			return nil, err
		}
		answer, err := ask(ctx, Question{Message: req.Params.Message, Schema: schema})
		if err != nil {
			return nil, err
		}
		if !answer.Accepted {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
		if answer.Values == nil {
			answer.Values = map[string]any{}
		}
		return &mcp.ElicitResult{Action: "accept", Content: answer.Values}, nil
	}
}
