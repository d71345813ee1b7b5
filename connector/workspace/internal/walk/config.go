package walk

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Git refuses deeper includes. The bound on files ends one that includes itself many times.
const maxIncludeDepth, maxConfigFiles = 10, 200

// config holds git's settings for one repository, by keys such as "core.ignorecase".
type config struct {
	values map[string]string
	gitDir string
	files  int
}

func readConfig(gitDir, commonDir string) *config {
	c := &config{values: map[string]string{}, gitDir: gitDir}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		c.read(global, 0)
	} else {
		c.read(userGitFile("config"), 0)
		c.read(expandHome("~/.gitconfig"), 0)
	}
	c.read(filepath.Join(commonDir, "config"), 0)
	if c.isTrue("extensions.worktreeconfig") {
		c.read(filepath.Join(gitDir, "config.worktree"), 0)
	}
	return c
}

func (c *config) isTrue(key string) bool { return isTrue(c.values[key]) }

func isTrue(value string) bool {
	n, _ := strconv.Atoi(value)
	return n != 0 || slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value))
}

func userGitFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(name string) string {
	rest, ok := strings.CutPrefix(name, "~/")
	if !ok {
		return name
	}
	home, _ := os.UserHomeDir()
	return filepath.ToSlash(cmp.Or(os.Getenv("HOME"), home)) + "/" + rest // git prefers HOME on Windows too
}

func (c *config) read(file string, depth int) {
	if c.files++; depth > maxIncludeDepth || c.files > maxConfigFiles {
		return
	}
	text := strings.TrimPrefix(string(readGitFile(file, maxTextBytes)), byteOrderMark)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var section, subsection string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if text[0] == '[' {
			var header string
			header, text = cutValue(text[1:], ']')
			section, subsection, _ = strings.Cut(header, " ")
			section, subsection = strings.ToLower(section), strings.TrimSpace(subsection)
			continue
		}
		var setting string
		setting, text = cutValue(text, '\n')
		key, value, hasValue := strings.Cut(setting, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch {
		case key == "path" && (section == "include" || section == "includeif" && c.holds(subsection, file)):
			c.read(absolute(filepath.Dir(file), expandHome(value)), depth+1)
		case subsection != "":
		case hasValue:
			c.values[section+"."+key] = value
		default:
			c.values[section+"."+key] = "true"
		}
	}
}

// cutValue reads up to an end outside quotes, without the quotes, escapes and comment.
func cutValue(text string, end byte) (value, rest string) {
	var out strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', c == end && !quoted:
			return out.String(), text[i+1:]
		case c == '"':
			quoted = !quoted
		case (c == '#' || c == ';') && !quoted:
			_, rest, _ = strings.Cut(text[i:], "\n")
			return out.String(), rest
		case c == '\\' && i+1 < len(text):
			if i++; text[i] != '\n' {
				out.WriteByte(text[i])
			}
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), ""
}

// holds decides an includeIf by the git folder or the branch. Other conditions count as false.
func (c *config) holds(condition, file string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	subject := filepath.ToSlash(c.gitDir)
	switch kind {
	case "onbranch":
		var onBranch bool
		if subject, onBranch = strings.CutPrefix(firstLine(filepath.Join(c.gitDir, "HEAD")), "ref: refs/heads/"); !onBranch {
			return false
		}
	case "gitdir", "gitdir/i":
		pattern = expandHome(pattern)
		if rest, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = filepath.ToSlash(filepath.Dir(file)) + "/" + rest
		} else if !filepath.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
		if kind == "gitdir/i" {
			pattern, subject = strings.ToLower(pattern), strings.ToLower(subject)
		}
	default:
		return false
	}
	r := rule{segments: parsePattern(pattern, false), anchored: true}
	return r.matches(strings.Split(subject, "/"), true)
}
