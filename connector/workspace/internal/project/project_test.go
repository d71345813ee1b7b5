package project_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/project"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func serve(t *testing.T, contents map[string]string) (*lotsetest.Server, string) {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range contents {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	roots, err := files.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	app := lotse.New("project", "0")
	app.OnClose(roots.Close)
	project.Declare(app, files.Fixed(roots))
	return lotsetest.New(t, app), dir
}

func want(t *testing.T, result lotsetest.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(result.Text, bare) == absent {
			t.Errorf("want %s in %s", part, result.Text)
		}
	}
}

func TestOneAnswerDescribesAProject(t *testing.T) {
	server, dir := serve(t, map[string]string{
		"go.mod": "module m", "main.go": "", "a/b.go": "", "Readme.md": "", ".gitignore": "node_modules\n",
		"web/package.json": "{}", "web/app.TSX": "", "web/node_modules/x/package.json": "", "web/node_modules/x/x.js": "",
	})
	want(t, server.OK("project_info", nil), `!"git"`, `"languages":[{"name":"Go","files":2},{"name":"TypeScript","files":1}]`, `"test":"go test ./..."`,
		`"read_first":["Readme.md"]`, `"layout":[".gitignore","Readme.md","a/ (1)","go.mod","main.go","web/ (2)"]`, `"subprojects":["web"]`)
	want(t, server.OK("project_info", lotsetest.Args{"path": "web"}), `"commands":[{"from":"package.json"}]`)
	server.Fails("NotAFolder", "project_info", lotsetest.Args{"path": "go.mod"})
	server.Fails("FileNotFound", "project_info", lotsetest.Args{"path": "absent"})

	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git is not installed")
	}
	for _, line := range []string{"init -qb trunk", "-c user.name=T -c user.email=t@example.test -c commit.gpgSign=false commit -q --allow-empty -m Begin"} {
		if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	want(t, server.OK("project_info", nil), `"git":{"branch":"trunk","clean":false,"latest":["`, ` Begin"]`)
	t.Setenv("LOTSE_GIT", "no-such-program")
	want(t, server.OK("project_info", nil), `"git":{"error":`, "go test")
}

func TestCommandsFollowTheBuildFiles(t *testing.T) {
	for wanted, contents := range map[string]map[string]string{
		`"build":"make build","test":"make test","others":["all"]`: {"Makefile": "CC := cc\r\nX ::= y\r\n.PHONY: all\r\nall: build\r\nbuild:\r\n\techo a: b\r\ntest:"},
		`"test":"just test","others":["serve"]`:                    {"justfile": "set shell := ['sh']\ntest *args:\n  x\n@serve: test\n"},
		`"test":"pnpm run test","others":["dev"]`:                  {"package.json": "\ufeff" + `{"scripts":{"test":"x","dev":"y"}}`, "pnpm-lock.yaml": ""},
		`"build":"yarn run build"`:                                 {"package.json": `{"packageManager":"yarn@4.1.0","scripts":{"build":"x"}}`},
		`"test":"uv run python -m pytest"`:                         {"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""},
		`"test":"./gradlew test"`:                                  {"build.gradle": "", "gradlew": ""},
	} {
		server, _ := serve(t, contents)
		want(t, server.OK("project_info", nil), wanted)
	}
}
