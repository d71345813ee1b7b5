package scaffold

import (
	"context"
	"errors"

	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/internal/importer/openapi"
)

func importOpenAPI(ctx context.Context, r Request) (*importer.Result, error) {
	if r.From == "" {
		return nil, UsageError("--vector openapi needs --from, the file or URL of the API's description")
	}
	result, err := openapi.Import(ctx, openapi.Options{Name: r.name(), From: r.From, BaseURL: r.BaseURL, Writes: r.Writes, Bind: r.Bind})
	if errors.Is(err, openapi.ErrBaseURL) {
		return nil, UsageError(err.Error())
	}
	return result, err
}
