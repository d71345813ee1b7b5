// Package tokens counts what a text costs an agent, by the o200k tokenizer.
package tokens

import (
	"sync"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"github.com/lotse-mcp/lotse"
)

var codec = sync.OnceValues(func() (tokenizer.Codec, error) { return tokenizer.Get(tokenizer.O200kBase) })

// Count returns the tokens of a text.
func Count(t testing.TB, text string) int {
	t.Helper()
	c, err := codec()
	if err != nil {
		t.Fatal(err)
	}
	n, err := c.Count(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// OfTools counts each listed tool's name, description and input schema.
func OfTools(t testing.TB, surface *lotse.Surface) (n int) {
	t.Helper()
	for _, tool := range surface.Tools {
		n += Count(t, tool.Name+tool.Description+string(tool.InputSchema))
	}
	return n
}
