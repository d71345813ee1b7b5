package scaffold

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lotse-mcp/lotse/check/lock"
	"github.com/lotse-mcp/lotse/manifest"
)

// locked adds the lock and the CI snippet to a vector that makes a manifest.
func locked(vector Vector) Vector {
	return func(ctx context.Context, r Request) (*Project, error) {
		project, err := vector(ctx, r)
		if err != nil {
			return nil, err
		}
		// The lock joins the project before that is written, so that all of it is written or none.
		draft, err := os.MkdirTemp("", "lotse-create-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(draft)
		if err := project.Write(draft); err != nil {
			return nil, err
		}
		current, err := lockOf(ctx, draft)
		if err != nil {
			return nil, err
		}
		snippet, err := render("ci", r.name())
		project.Files = append(append(project.Files, File{lock.FileName, current.Bytes()}), snippet...)
		return project, err
	}
}

func lockOf(ctx context.Context, dir string) (*lock.Lock, error) {
	app, err := manifest.Load(dir, manifest.Options{Offline: true})
	if err != nil {
		return nil, err
	}
	return lock.OfApp(ctx, app)
}

// Drift says how the updated connector differs from its lock, or nothing if it
// does not. An update never writes the lock: a person accepts what has changed.
func (u *Update) Drift(ctx context.Context) string {
	r := u.Request
	current, err := lockOf(ctx, r.Dir)
	var report *lock.Report
	if err == nil {
		report, err = lock.Check(filepath.Join(r.Dir, lock.FileName), current)
	}
	switch command := "lotse lock " + r.dirWord(); {
	case current != nil && errors.Is(err, fs.ErrNotExist):
		return "\nThe connector has no lock. To write one: " + command + "\n"
	case err != nil:
		return "\nThe lock was left as it is, and could not be checked: " + err.Error() + "\n"
	case len(report.Changes) > 0:
		return "\n" + report.Summary() + "\nThe lock was left as it is. To see the changes: " + command + " --check\nTo accept them: " + command + "\n"
	}
	return ""
}
