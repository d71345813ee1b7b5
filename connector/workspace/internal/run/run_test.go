//go:build unix

package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/run"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type args = lotsetest.Args

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T) (server *lotsetest.Server, dir string) {
	t.Helper()
	roots, err := files.Open(t.TempDir())
	must(t, err)
	app := lotse.New("workspace", "1")
	app.OnClose(roots.Close)
	app.OnClose(run.Declare(app, files.Fixed(roots)))
	return lotsetest.New(t, app), roots.All()[0].Abs()
}

func sh(script string) args { return args{"command": "sh", "args": []string{"-c", script}} }

func with(call args, name string, value any) args {
	call[name] = value
	return call
}

func reportIn(t *testing.T, data any) (report run.Report) {
	t.Helper()
	text, err := json.Marshal(data)
	must(t, err)
	must(t, json.Unmarshal(text, &report))
	return report
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that " + what)
		}
	}
}

// family is a script whose grandchild holds the output open and ignores SIGTERM.
const family = `echo begun; sh -c 'trap "" TERM; echo $$ > pid; exec sleep 300' & wait`

// grandchild waits for that of family, and returns whether it is alive.
func grandchild(t *testing.T, dir string) (alive func() bool) {
	t.Helper()
	var line []byte
	eventually(t, "the grandchild runs", func() bool {
		line, _ = os.ReadFile(filepath.Join(dir, "pid"))
		return len(line) > 0
	})
	pid := strings.TrimSpace(string(line))
	return func() bool {
		if runtime.GOOS == "linux" {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err == nil && !strings.Contains(string(stat), ") Z ")
		}
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return len(state) > 0 && state[0] != 'Z'
	}
}

func TestTheToolsKeepTheirBudget(t *testing.T) {
	server, _ := serve(t)
	if n := tokens.OfTools(t, server.Surface()); n > 650 {
		t.Errorf("%d tokens", n)
	}
}

func TestExecAnswersWithTheOutcome(t *testing.T) {
	server, dir := serve(t)
	must(t, os.Mkdir(filepath.Join(dir, "sub dir"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "sub dir", "my tool"), []byte("#!/bin/sh\npwd; cat; echo \"$1\"\n"), 0o700))
	t.Setenv("LOTSE_SECRET", "not for children")
	for _, c := range []struct {
		call args
		want string
	}{
		{args{"command": "./my tool", "args": []string{"$HOME *"}, "dir": "sub dir", "stdin": "in\n"}, `"stdout":"` + dir + `/sub dir\nin\n$HOME *\n"`},
		{args{"command": "true"}, `{"data":{"status":"succeeded","exit_code":0,"seconds":`},
		{sh(`exit 2`), `{"data":{"status":"failed","exit_code":2,`},
		{sh(`kill -KILL $$`), `{"data":{"status":"failed","signal":"SIGKILL",`},
		{sh(`printf '\033[1;31mGr\374n\033[0m ü' >&2`), `"stderr":"Gr\\xfcn ü"`},
		{sh(`echo "[$LOTSE_SECRET]"`), `"stdout":"[]\n"`},
		{sh(`sleep 300 &`), `left processes in the background`},
		{args{"command": "echo", "args": []string{"a", ">", "b"}}, `reached the program as plain text`},
	} {
		if got := server.OK("exec", c.call).Text; !strings.Contains(got, c.want) || strings.Contains(got, `"rules"`) {
			t.Errorf("%v: want %s in %s", c.call, c.want, got)
		}
	}
	if audit := server.Audit(); !strings.Contains(audit, `"command":"sh","args":["-c","exit 2"]`) {
		t.Errorf("the audit lacks the command line: %s", audit)
	}
}

func TestWhatCannotRunSaysWhatToDo(t *testing.T) {
	server, dir := serve(t)
	must(t, os.WriteFile(filepath.Join(dir, "build"), []byte("#!/bin/sh\n"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "notes"), nil, 0o600))
	for _, c := range []struct {
		call       args
		code, want string
	}{
		{args{"command": "go test ./... | tail"}, "InvalidArguments", `command "sh", args ["-c"`},
		{args{"command": "export", "args": []string{"A=1"}}, "InvalidArguments", `command "sh"`},
		{args{"command": "build"}, "ProgramNotFound", "write ./build"},
		{args{"command": "no-such-program"}, "ProgramNotFound", "install"},
		{args{"command": "./notes"}, "CannotStart", "not executable"},
		{args{"command": "true", "dir": ".."}, "OutsideRoots", dir},
		{args{"command": "true", "dir": "notes"}, "InvalidArguments", "folder"},
		{args{"command": "true", "dir": "missing"}, "FileNotFound", "missing"},
	} {
		for _, tool := range []string{"exec", "exec_start"} {
			if got := server.Fails(c.code, tool, c.call); got.Applied != "no" || !strings.Contains(got.Text, c.want) {
				t.Errorf("want %s in %s", c.want, got.Text)
			}
		}
	}
}

func TestLongOutputShowsBothEndsAndLeadsToTheRest(t *testing.T) {
	server, _ := serve(t)
	var want strings.Builder
	for i := range 20000 {
		fmt.Fprintln(&want, i+1)
	}
	first := server.OK("exec", sh(`seq 20000; seq 20000 >&2`))
	shown := reportIn(t, first.Data)
	if !strings.HasPrefix(shown.Stderr, "1\n2\n") || !strings.HasSuffix(shown.StdoutTail, "\n20000\n") || shown.StderrTail != shown.StdoutTail || len(first.Cuts) != 2 {
		t.Errorf("%s", first.Text)
	}
	data, _ := server.Whole(first)
	if whole := reportIn(t, data); whole.Stdout+whole.StdoutTail != want.String() || whole.Stderr+whole.StderrTail != want.String() {
		t.Error("the parts do not add up to the output")
	}

	first = server.OK("exec", sh(`yes ü | head -c 3000000; echo end`))
	data, _ = server.Whole(first)
	whole := reportIn(t, data)
	if !strings.Contains(first.Text, "stdout had 3000004 bytes") || !strings.Contains(whole.Stdout, "bytes dropped") || strings.Contains(whole.Stdout, `\x`) ||
		!strings.HasSuffix(whole.StdoutTail, "end\n") || len(whole.Stdout) > 1<<20 {
		t.Errorf("%d bytes, %q", len(whole.Stdout), whole.Notes)
	}
}

func TestATimeoutEndsTheTreeAndKeepsTheOutput(t *testing.T) {
	t.Parallel()
	server, dir := serve(t)
	got := reportIn(t, server.OK("exec", with(sh(family), "timeout_seconds", 1)).Data)
	if got.Status != "timed_out" || got.ExitCode != nil || got.Stdout != "begun\n" || grandchild(t, dir)() {
		t.Errorf("%+v", got)
	}
}

func TestCancellingEndsTheTree(t *testing.T) {
	t.Parallel()
	server, dir := serve(t)
	call, err := json.Marshal(sh(family))
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	answer := make(chan lotse.Result, 1)
	go func() { answer <- server.Registry.Call(ctx, lotse.Request{Tool: "exec", Arguments: call}) }()
	alive := grandchild(t, dir)
	cancel()
	if got := <-answer; got.Code != "Cancelled" || !strings.Contains(string(got.Body), `applied="unknown"`) {
		t.Errorf("%s", got.Body)
	}
	eventually(t, "the grandchild is gone", func() bool { return !alive() })
}

func TestACommitGoesThrough(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "needs git")
	}
	server, _ := serve(t)
	for name, value := range map[string]string{"HOME": t.TempDir(), "GIT_AUTHOR_NAME": "A", "GIT_COMMITTER_NAME": "A", "EMAIL": "a@example.com"} {
		t.Setenv(name, value)
	}
	var last run.Report
	for _, line := range []string{"init", "init --bare remote", "commit --allow-empty -F -", "push remote HEAD:refs/heads/x", "-C remote log --format=%s x"} {
		if last = reportIn(t, server.OK("exec", args{"command": "git", "args": strings.Fields(line), "stdin": "Say $HELLO\n"}).Data); last.Status != "succeeded" {
			t.Fatalf("git %s: %+v", line, last)
		}
	}
	if last.Stdout != "Say $HELLO\n" {
		t.Errorf("%+v", last)
	}
}
