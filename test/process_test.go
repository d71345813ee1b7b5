package test

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/wire"
)

// serving returns the command line that serves one of the examples.
func serving(t testing.TB, example string, flags ...string) []string {
	t.Helper()
	return append([]string{testenv.Lotse(t), "serve", testenv.Path("examples/" + example)}, flags...)
}

func servingFixture(t testing.TB) []string {
	t.Helper()
	return []string{testenv.Build(t, "internal/testenv/fixture/cmd/fixture"), "serve"}
}

// command is killed when the test ends.
func command(t testing.TB, env, args []string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = env
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// startStdio returns the process too, whose Stderr is a *bytes.Buffer.
func startStdio(t testing.TB, env, args []string) (*wire.Stdio, *exec.Cmd) {
	t.Helper()
	cmd := command(t, env, args)
	cmd.Stderr = new(bytes.Buffer)
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	return wire.NewStdio(t, input, output), cmd
}

var loggedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`)

func startHTTP(t testing.TB, env, args []string) (string, *exec.Cmd) {
	t.Helper()
	log, stderr, err := os.Pipe()
	must(t, err)
	cmd := command(t, env, append(args, "--http", "127.0.0.1:0"))
	cmd.Stderr = stderr
	must(t, cmd.Start())
	must(t, stderr.Close())

	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if url := loggedURL.FindString(lines.Text()); url != "" {
			go func() {
				_, _ = io.Copy(io.Discard, log)
				_ = log.Close()
			}()
			return url, cmd
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server ended without logging its URL")
	return "", nil
}

// output runs cmd and fails the test, showing all it printed, unless it succeeds.
func output(t testing.TB, cmd *exec.Cmd) (stdout []byte, stderr string) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stderr = &log
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, stdout, &log)
	}
	return stdout, log.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
