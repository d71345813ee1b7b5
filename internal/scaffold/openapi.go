package scaffold

import (
	"context"
	"errors"

	"github.com/lotse-mcp/lotse/internal/importer/openapi"
	"github.com/lotse-mcp/lotse/manifest"
)

func fromOpenAPI(ctx context.Context, r Request) (*Project, error) {
	if r.From == "" {
		return nil, UsageError("--vector openapi needs --from, the file or URL of the API's description")
	}
	result, err := openapi.Import(ctx, openapi.Options{Name: r.name(), From: r.From, BaseURL: r.BaseURL, Writes: r.Writes, Bind: r.Bind})
	if errors.Is(err, openapi.ErrBaseURL) {
		return nil, UsageError(err.Error())
	} else if err != nil {
		return nil, err
	}
	project := &Project{Report: result.Report.String(), Next: []string{"lotse tools " + r.dirWord(), "lotse serve " + r.dirWord()}}
	for _, file := range result.Files {
		project.Files = append(project.Files, File(file))
	}
	project.Files = append(project.Files, File{manifest.SchemaFileName, []byte(manifest.Schema)})
	return project, nil
}
