package symbols

import (
	"context"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/walk"
	"github.com/lotse-mcp/lotse/fault"
)

func (t tools) starts(ctx context.Context, name string) ([]walk.Start, error) {
	roots, err := t.roots(ctx)
	if err != nil {
		return nil, err
	}
	if _, _, err := resolve(roots, name); err != nil {
		return nil, err
	}
	return walk.Starts(roots, name)
}

// resolve finds a folder, or a file in a language that is read.
func resolve(roots *files.Roots, name string) (p files.Path, isFolder bool, err error) {
	if p, err = roots.Resolve(name); err != nil {
		return p, false, err
	}
	info, err := p.Root.Stat(p.Rel)
	switch {
	case err != nil:
		return p, false, files.Explain(p, err)
	case !info.IsDir() && !isSource(p.Rel):
		return p, false, fault.New(CodeUnsupportedLanguage, "The definitions in %s cannot be read.", fault.Quote(p.String())).WithRecovery(useSearch)
	}
	return p, info.IsDir(), nil
}
