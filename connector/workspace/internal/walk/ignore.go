package walk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/files"
)

// Ignore knows which entries of one folder git ignores. It is safe for concurrent use.
//
// Within a repository it agrees with `git ls-files -co --exclude-standard`.
// A nested repository has its own rules alone. Outside any, the .gitignore
// files from the root down still count.
type Ignore struct {
	dir      string      // absolute
	repo     *repository // nil outside one
	path     []string    // from the top of the rules to this folder
	lists    []ruleList  // the last has the last word
	excluded bool        // a rule matches this folder or one above, so only tracked files count
}

// ruleList holds the rules of one file, which lies depth folders below the top.
type ruleList struct {
	rules []rule
	depth int
}

// IgnoreIn returns the rules for the entries of a folder. If git ignores that
// folder itself, it was asked for in spite of the rules above it, and they are dropped.
func IgnoreIn(dir files.Path) *Ignore {
	top := dir.Root.Name()
	for above := top; ; above = filepath.Dir(above) {
		if gitDirOf(above) != "" {
			top = above
			break
		}
		if above == filepath.Dir(above) {
			break
		}
	}
	ig := (&Ignore{dir: top}).load(true, true)
	for name := range strings.SplitSeq(strings.TrimPrefix(dir.Abs(), top), string(filepath.Separator)) {
		switch {
		case name == "":
		case ig.Ignores(name, true):
			ig = (&Ignore{dir: filepath.Join(ig.dir, name)}).load(true, true)
		default:
			ig = ig.Enter(name)
		}
	}
	return ig
}

// Ignores reports whether git leaves out an entry of this folder, as it does ".git".
// A link is no folder. What git tracks is never ignored, nor is a folder that holds such a file.
func (ig *Ignore) Ignores(name string, isDir bool) bool {
	if name == ".git" {
		return true
	}
	if !ig.excluded && len(ig.lists) == 0 {
		return false
	}
	var room [16]string
	path := append(append(room[:0], ig.path...), ig.repo.fold(name))
	return ig.excludes(path, isDir) && !ig.repo.tracks(strings.Join(path, "/"), isDir)
}

// Enter returns the rules for the entries of a folder within this one.
func (ig *Ignore) Enter(name string) *Ignore { return ig.below(name).load(true, true) }

func (ig *Ignore) excludes(path []string, isDir bool) bool {
	if ig.excluded {
		return true
	}
	for _, list := range slices.Backward(ig.lists) {
		for i := len(list.rules) - 1; i >= 0; i-- {
			if r := &list.rules[i]; r.matches(path[list.depth:], isDir) {
				return !r.negated
			}
		}
	}
	return false
}

func (ig *Ignore) below(name string) *Ignore {
	path := append(slices.Clip(ig.path), ig.repo.fold(name))
	return &Ignore{dir: filepath.Join(ig.dir, name), repo: ig.repo, path: path, lists: ig.lists, excluded: ig.excludes(path, true)}
}

// load adds what the folder itself says. A caller that has listed it can spare the looking.
func (ig *Ignore) load(mayHaveGit, mayHaveRules bool) *Ignore {
	if mayHaveGit {
		if repo := openRepository(ig.dir); repo != nil {
			*ig = Ignore{dir: ig.dir, repo: repo}
			ig.add(repo.excludesFile)
			ig.add(filepath.Join(repo.commonDir, "info", "exclude"))
		}
	}
	if mayHaveRules && !ig.excluded {
		name := filepath.Join(ig.dir, ".gitignore")
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() { // git follows no link here
			ig.add(name)
		}
	}
	return ig
}

func (ig *Ignore) add(file string) {
	if rules := parseRules(string(readGitFile(file, maxTextBytes)), ig.repo.foldsCase()); len(rules) > 0 {
		ig.lists = append(slices.Clip(ig.lists), ruleList{rules, len(ig.path)})
	}
}
