package edit

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
	"github.com/lotse-mcp/lotse/fault"
)

// draft is a file on its way to being stored.
type draft struct {
	files.Content
	document *text.Document // of Data, once it was needed
}

// batch is the files of one call, each once however often it is named.
type batch struct {
	roots  *files.Roots
	drafts []*draft
}

// add returns the draft of a path. It is empty until [batch.rewrite] fills it.
func (b *batch) add(name string) (*draft, error) {
	if name != "" && os.IsPathSeparator(name[len(name)-1]) {
		return nil, fault.New(files.CodeNotAFile, "%s ends in a slash, so it names a folder.", fault.Quote(name)).WithRecovery("Add the file's name.")
	}
	path, err := b.roots.Resolve(name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(b.drafts, func(d *draft) bool { return d.Path == path }); i >= 0 {
		return b.drafts[i], nil
	}
	d := &draft{Content: files.Content{Path: path}}
	b.drafts = append(b.drafts, d)
	return d, nil
}

// rewrite locks and reads the files, and stores all or none of what change does to their drafts.
// A dry run goes the same way, so that it meets the same refusals.
func (b *batch) rewrite(ctx context.Context, dry bool, change func() error) error {
	paths := make([]files.Path, len(b.drafts))
	for i, d := range b.drafts {
		paths[i] = d.Path
	}
	return b.roots.Rewrite(ctx, paths, func(contents []files.Content) error {
		for i, d := range b.drafts {
			d.Content, d.document = contents[i], nil
		}
		if err := change(); err != nil {
			return err
		}
		for i, d := range b.drafts {
			if !dry {
				contents[i] = d.Content
			} else if err := d.mayReplace(contents[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// mayReplace has the refusal that only storing would meet.
func (d *draft) mayReplace(old files.Content) error {
	if !old.Exists || d.Exists && d.Mode == old.Mode && bytes.Equal(d.Data, old.Data) {
		return nil
	}
	return d.Path.CheckWritable()
}

func (d *draft) name() string { return fault.Quote(d.Path.String()) }

func (d *draft) mustExist() error {
	if !d.Exists {
		return files.Explain(d.Path, fs.ErrNotExist)
	}
	return nil
}

// open returns the text of a file that must exist.
func (d *draft) open() (*text.Document, error) {
	if err := d.mustExist(); err != nil {
		return nil, err
	}
	if d.document == nil {
		if text.IsBinary(d.Data) {
			return nil, notText(d.Path)
		}
		d.document = text.Parse(d.Data)
	}
	return d.document, nil
}

// apply changes the text that [draft.open] returned.
func (d *draft) apply(changes ...text.Change) error {
	size := len(d.document.Text)
	for _, change := range changes {
		size += len(change.New) - (change.End - change.Start)
	}
	if size > files.MaxRewrite {
		return fault.New(files.CodeTooLarge, "%s would grow past %d MiB.", d.name(), files.MaxRewrite>>20).
			WithRecovery("Make a smaller change.")
	}
	document, err := d.document.Apply(changes...)
	if err != nil {
		return explainEncoding(d.Path, err)
	}
	d.document, d.Data = document, document.Bytes()
	return nil
}

func notText(path files.Path) error {
	return text.NotText(path.String()).WithRecovery("Such a file can only be replaced as a whole.")
}

func explainEncoding(path files.Path, err error) error {
	if bad, ok := errors.AsType[*text.UnencodableError](err); ok {
		return fault.New("Unencodable", "%s is in %s, which cannot hold %#U.", fault.Quote(path.String()), bad.Encoding, bad.Char).
			WithRecovery("Use an escape or another character. To turn the file into UTF-8, write its text to a new file and move that over it.")
	}
	return err
}
