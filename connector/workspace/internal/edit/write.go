package edit

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
	"github.com/lotse-mcp/lotse/fault"
)

type writeRequest struct {
	Path      string `json:"path" min:"1"`
	Content   string `json:"content"`
	Overwrite bool   `json:"overwrite,omitempty" doc:"Replace an existing file."`
	Append    bool   `json:"append,omitempty"`
}

type written struct {
	Path     string `json:"path"`
	Status   string `json:"status"`
	Bytes    int    `json:"bytes"`
	Encoding string `json:"encoding,omitempty"`
}

func write(ctx context.Context, roots *files.Roots, in writeRequest) (written, error) {
	if in.Append && in.Overwrite {
		return written{}, fault.New(fault.CodeInvalidArguments, "append and overwrite exclude each other.")
	}
	b := batch{roots: roots}
	file, err := b.add(in.Path)
	if err != nil {
		return written{}, err
	}
	if in.Append {
		return appendTo(ctx, roots, file.Path, in.Content)
	}
	out := written{Path: file.Path.String(), Status: statusCreated}
	err = b.rewrite(ctx, false, func() error {
		if file.Exists && !in.Overwrite {
			return fault.New(files.CodeExists, "%s exists already.", file.name()).
				WithRecovery("Pass overwrite or append, or change a part of it with `edit`.")
		}
		if file.Exists {
			out.Status = statusModified
		}
		if !file.Exists || text.IsBinary(file.Data) {
			file.Data, file.Exists = []byte(in.Content), true
			return nil
		}
		old, err := file.open()
		if err != nil {
			return err
		}
		out.Encoding = unusual(old.Encoding)
		content := in.Content
		if old.Encoding != text.UTF8 {
			content = strings.TrimPrefix(content, text.UTF8BOM.BOM()) // the file keeps its own mark, or its lack of one
		}
		return file.apply(text.Change{End: len(old.Text), New: content})
	})
	out.Bytes = len(file.Data)
	return out, err
}

// appendTo adds to the file itself, so that it may be of any size and a program may hold it open.
func appendTo(ctx context.Context, roots *files.Roots, path files.Path, content string) (written, error) {
	out := written{Path: path.String(), Status: statusAppended}
	sample, err := sampleFor(path, content)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		out.Status = statusCreated
	case err != nil:
		return out, files.Explain(path, err)
	case text.IsBinary(sample):
		return out, notText(path)
	}
	old := text.Parse(sample)
	data, err := old.Continuation(content)
	if err != nil {
		return out, explainEncoding(path, err)
	}
	out.Bytes, out.Encoding = len(data), unusual(old.Encoding)
	return out, roots.Append(ctx, path, data)
}

// sampleFor reads as much of a file as it takes to spell content its way.
func sampleFor(path files.Path, content string) ([]byte, error) {
	info, err := path.Root.Stat(path.Rel)
	if err != nil {
		return nil, err
	}
	file, err := path.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if text.IsASCII([]byte(content)) {
		return text.Sample(file, info.Size())
	}
	return text.TellingSample(file, info.Size())
}

// unusual names an encoding that is worth a mention.
func unusual(e text.Encoding) string {
	if e == text.UTF8 {
		return ""
	}
	return string(e)
}
