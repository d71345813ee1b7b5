package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// Program says where to look for a program.
type Program struct {
	// Name is looked up in PATH, unless it is a path itself.
	Name string
	// Variable names an environment variable that, if set, replaces Name and Places.
	Variable string
	// Places are tried after PATH. Each is the absolute path of the program or of
	// its folder, and may hold a leading ~, $NAME and the wildcards of [filepath.Match].
	Places []string
	// Dir is where a Name such as ./build.sh starts from. The default is the server's working folder.
	Dir string
}

// Find returns a program's absolute path. It never takes a bare name from the
// working folder, even if PATH says so, since anyone may have put a file there.
func Find(p Program) (string, error) {
	if chosen := os.Getenv(p.Variable); chosen != "" {
		if path, ok := firstProgram(candidates(chosen, "")); ok {
			return path, nil
		}
		return "", fault.New(CodeProgramNotFound, "%s is set, but not to a program that can be run.", p.Variable).
			WithRecovery("Ask the user to set it to the path of " + p.Name + ".")
	}
	paths := candidates(p.Name, p.Dir)
	if isPath(p.Name) {
		p.Places = nil // another copy must not stand in for the one that was named
	}
	for _, place := range p.Places {
		for _, match := range expandPlace(place) {
			paths = append(paths, match, filepath.Join(match, p.Name))
		}
	}
	if path, ok := firstProgram(paths); ok {
		return path, nil
	}
	return "", p.notFound(paths)
}

func (p Program) notFound(tried []string) error {
	if isPath(p.Name) {
		if info, err := os.Stat(tried[0]); err == nil && info.Mode().IsRegular() {
			return fault.New(CodeCannotStart, "%s is not executable.", fault.Quote(p.Name)).
				WithRecovery("Make it executable, or run it through its interpreter.")
		}
		return fault.New(CodeProgramNotFound, "There is no program at %s.", fault.Quote(p.Name)).WithRecovery("Check the path.")
	}
	recovery := "Ask the user to install it"
	if p.Variable != "" {
		recovery += ", or to set " + p.Variable + " to its path"
	}
	return fault.New(CodeProgramNotFound, "There is no program %s in the server's PATH.", fault.Quote(p.Name)).WithRecovery(recovery + ".")
}

func isPath(name string) bool { return strings.ContainsAny(name, "/"+string(filepath.Separator)) }

func candidates(name, dir string) (paths []string) {
	if isPath(name) {
		if !filepath.IsAbs(name) {
			name, _ = filepath.Abs(filepath.Join(dir, name)) // empty if the working folder is gone
		}
		return []string{name}
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

func firstProgram(paths []string) (string, bool) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		if found, err := exec.LookPath(path); err == nil { // on Windows, this adds the extension
			return found, true
		}
	}
	return "", false
}

// expandPlace returns the last match first, which tends to be the newest version.
func expandPlace(place string) []string {
	complete := true
	place = os.Expand(place, func(name string) string {
		value := os.Getenv(name)
		complete = complete && value != ""
		return value
	})
	if rest, ok := strings.CutPrefix(place, "~/"); ok {
		home, err := os.UserHomeDir()
		place, complete = filepath.Join(home, rest), complete && err == nil
	}
	if !complete {
		return nil
	}
	matches, _ := filepath.Glob(filepath.FromSlash(place)) // a bad pattern matches nothing
	slices.Reverse(matches)
	return matches
}
