package edit

import (
	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
)

// What happened to a file.
const (
	statusCreated  = "created"
	statusModified = "modified"
	statusAppended = "appended"
	statusDeleted  = "deleted"
	statusRenamed  = "renamed"
	statusCopied   = "copied"
)

const codeNoChange = "NoChange"

// changed is what edit and apply_patch did to one file.
type changed struct {
	Path         string `json:"path"`
	Status       string `json:"status"`
	From         string `json:"from,omitempty"`
	Replacements int    `json:"replacements,omitempty"`
	HunksAt      []int  `json:"hunks_at,omitempty" rule:"The line of the old file at which each hunk starts."`
	Diff         string `json:"diff,omitempty"`
	DiffBytes    int    `json:"diff_bytes,omitempty" rule:"The diff is left out, because it is this large. Read the file instead."`
}

// differ gives the files of one call their diffs, up to a size that an answer can keep for read_more.
type differ struct{ spent int }

const mostDiffBytes = 4 << 20

func (d *differ) describe(c *changed, before, after string) error {
	oldName, newName := "a/"+c.Path, "b/"+c.Path
	switch c.Status {
	case statusCreated:
		oldName = "/dev/null"
	case statusDeleted:
		newName = "/dev/null"
	case statusRenamed, statusCopied:
		oldName = "a/" + c.From
	}
	diff, err := text.Unified(oldName, newName, before, after)
	if d.spent+len(diff) > mostDiffBytes {
		c.DiffBytes = len(diff)
	} else {
		c.Diff, d.spent = diff, d.spent+len(diff)
	}
	return err
}
