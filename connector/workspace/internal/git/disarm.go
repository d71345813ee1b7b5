package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/fault"
)

// CodeUnsafeConfiguration is the error for a repository whose settings an agent could change.
const CodeUnsafeConfiguration = "UnsafeConfiguration"

// locators would lead git to another repository than the folder's, or to another form of answer.
var locators = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
	"GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// overrides switch off the programs that have a fixed key. Diff drivers and
// submodules are kept out by the options of each command.
var overrides = []setting{
	{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}, {"log.showSignature", "false"}, {"safe.bareRepository", "explicit"},
	{"log.follow", "false"},      // which would follow a file out of the scope
	{"core.splitIndex", "false"}, // which would write a part of a copied index into .git
}

type setting struct{ key, value string }

// disarm sets the environment in which git runs nothing that the repository names.
func (r *Repository) disarm(ctx context.Context, roots *files.Roots) error {
	r.override(overrides)
	output, err := r.run(ctx, "config", "--list", "--show-origin", "--show-scope", "-z")
	if err != nil {
		return err
	}
	settings, obeyed := slices.Clone(overrides), false
	for entry := range slices.Chunk(records(output), 3) {
		if len(entry) < 3 {
			return fmt.Errorf("git config ends in %q", entry)
		}
		key, value, _ := strings.Cut(entry[2], "\n")
		obeyed = obeyed || entry[0] == "command" && key == "core.hookspath"
		section, _, _ := strings.Cut(key, ".")
		switch driver := key[:strings.LastIndex(key, ".")+1]; section {
		case "filter":
			r.hasFilters = true
			settings = append(settings, setting{driver + "clean", ""}, setting{driver + "smudge", ""}, setting{driver + "process", ""}, setting{driver + "required", "false"})
		case "hook":
			settings = append(settings, setting{driver + "event", ""}, setting{driver + "enabled", "false"})
		case "include", "includeif":
			if entry[0] != "global" && entry[0] != "system" && r.isWritable(roots, strings.TrimPrefix(entry[1], "file:"), value) {
				return fault.New(CodeUnsafeConfiguration, "The repository's configuration includes %s, which these tools could change to make git run a program.", fault.Quote(value)).
					WithRecovery("Run git with `exec`. The user can also move those settings into .git/config.")
			}
		}
	}
	if !obeyed {
		return fault.New(CodeFailed, "This needs git 2.31 or later.").WithRecovery("Tell the user.")
	}
	r.override(settings)
	return nil
}

// isWritable reports whether an included file could change between reading the settings and using them.
func (r *Repository) isWritable(roots *files.Roots, includer, included string) bool {
	if below, inHome := strings.CutPrefix(included, "~/"); inHome {
		home, _ := os.UserHomeDir() // without one, git cannot read the file either
		included = filepath.Join(home, below)
	} else if !filepath.IsAbs(included) {
		included = filepath.Join(filepath.Dir(includer), included)
	}
	if !filepath.IsAbs(included) {
		included = filepath.Join(r.top, included)
	}
	for _, resolve := range []func(string) (files.Path, error){roots.Resolve, roots.ResolveLink} {
		if p, err := resolve(included); err == nil && files.GitFolders(p) == nil {
			return true
		}
	}
	return false
}

func (r *Repository) override(settings []setting) {
	r.env = []string{
		"GIT_WORK_TREE=" + r.top, // whatever core.worktree says
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.top),
		"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", // a partial clone would fetch through the remote's programs
		"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C.UTF-8", "LANGUAGE=en",
		"GIT_CONFIG_COUNT=" + strconv.Itoa(len(settings)),
	}
	for i, s := range settings {
		r.env = append(r.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
}
