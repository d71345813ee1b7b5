package client_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lotse-mcp/lotse/client"
)

func Example() {
	server := httptest.NewServer(handlerFor(foreignServer(nil), mcp.StreamableHTTPOptions{}))
	defer server.Close()

	ctx := context.Background()
	c, err := client.Connect(ctx, client.Endpoint{URL: server.URL}, client.Options{})
	if err != nil {
		panic(err)
	}
	defer c.Close()

	result, err := c.Call(ctx, client.Call{Tool: "echo", Arguments: []byte(`{"id":9007199254740993}`)})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %s\n", c.Info().Name, result.Structured)
	// Output: foreign: {"id":9007199254740993}
}
