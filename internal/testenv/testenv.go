// Package testenv finds what tests need beyond Go: npm tools, shared data and built binaries.
//
// On a machine that lacks something, the test is skipped with the reason.
// With CI=true it fails, so that a broken set-up cannot pass as green.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run here: it skips, or fails in CI.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// The working directory of a test starts out as its package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Path turns a slash-separated path within the repository into an absolute one.
func Path(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }

// Shared returns the path of a file in the folder "shared" beside the repository.
func Shared(t testing.TB, name string) string {
	t.Helper()
	file := Path("../shared/" + name)
	if _, err := os.Stat(file); err != nil {
		Missing(t, "needs ../shared/%s", name)
	}
	return file
}

// Node returns a command that runs a script, named relative to the folder
// "test", with the pinned Node.js. It has a home directory of its own.
func Node(t testing.TB, script string, args ...string) *exec.Cmd {
	t.Helper()
	node := Path("test/node_modules/node/bin/node")
	if _, err := exec.LookPath(node); err != nil {
		Missing(t, "needs the npm tools; .ci/install installs them")
	}
	cmd := exec.CommandContext(t.Context(), node, append([]string{Path("test/" + script)}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(Env(t), "PATH="+filepath.Dir(node)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// Env returns this process's environment with a new, empty home directory,
// which keeps a child process away from the developer's keys and databases.
func Env(t testing.TB) []string {
	t.Helper()
	home := t.TempDir()
	env := os.Environ()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		env = append(env, name+"="+home)
	}
	return env
}
