package symbols

import (
	"context"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols/outline"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/walk"
	"github.com/lotse-mcp/lotse/fault"
)

type listInput struct {
	Path string `json:"path"`
	Kind string `json:"kind,omitempty" enum:"function,method,class,struct,interface,enum,type,module,constant,variable,field,macro,prototype"`
}

// position is where a list goes on: in a file, after so many of its rows.
type position struct {
	file  string
	shown int
}

func (p position) String() string { return strconv.Itoa(p.shown) + ":" + p.file }

func parsePosition(token string) position {
	count, file, _ := strings.Cut(token, ":")
	shown, _ := strconv.Atoi(count) // "" is the start
	return position{file, shown}
}

type fileRows struct {
	name string
	rows []row
}

func (t tools) list(ctx context.Context, in listInput, at lotse.Cursor) (page lotse.Page[row], err error) {
	roots, err := t.roots(ctx)
	if err != nil {
		return page, err
	}
	start, isFolder, err := resolve(roots, in.Path)
	if err != nil {
		return page, err
	}
	var after []position
	page.After = func(i int) string { return after[i].String() }
	from, sawSource := parsePosition(at.Token), at.Token != ""
	newWork := func() walk.Work[fileRows] { return outliner(in.Kind, isFolder) }
	for file, err := range walk.Map(ctx, start, walk.Options{From: from.file, Keep: isSource}, newWork) {
		if err != nil {
			return page, err
		}
		if sawSource = true; !isFolder {
			page.Total = new(int64(len(file.rows)))
		}
		for i, r := range file.rows {
			if file.name == from.file && i < from.shown {
				continue
			}
			if len(page.Items) == at.Limit {
				page.Next = page.After(at.Limit - 1)
				return page, nil
			}
			page.Items, after = append(page.Items, r), append(after, position{file.name, i + 1})
		}
	}
	if !sawSource {
		return page, fault.New(CodeUnsupportedLanguage, "%s holds no source file whose definitions can be read.", fault.Quote(start.String())).
			WithRecovery(useSearch)
	}
	return page, nil
}

// outliner lists one file after another. The outline of a single file does not repeat its path.
func outliner(kind string, withPath bool) walk.Work[fileRows] {
	var r reader
	return func(_ context.Context, file walk.File) (fileRows, bool) {
		data, rows := r.read(file)
		if len(data) == 0 {
			return fileRows{file.Name, rows}, true
		}
		path := ""
		if withPath {
			path = file.Path.String()
		}
		found := outline.LanguageOf(file.Name).All(text.Decode(data))
		rows = passedOver(found, file)
		for _, symbol := range found.Symbols {
			if kind == "" || string(symbol.Kind) == kind {
				rows = append(rows, rowOf(symbol, path))
			}
		}
		return fileRows{file.Name, rows}, true
	}
}
