package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exitPatience is how long a process gets to exit before the next, harder request.
const exitPatience = 2 * time.Second

// Command is a server to start as a child process and talk to over stdio.
//
// Closing the client closes the process's input, then terminates it and at last
// kills it. On Unix that includes the processes it started. A command that exits
// during the opening is started once more, with the older handshake.
type Command struct {
	// Args holds the program and its arguments.
	Args []string
	// Dir and Env are as in [exec.Cmd].
	Dir string
	Env []string
	// Stderr gets the server's log. If it is nil, the log is dropped.
	Stderr io.Writer
}

// ExitError reports that a [Command] ended before it had answered.
type ExitError struct {
	Program string
	State   *os.ProcessState
	// Output is the first line on its standard output that was not MCP, if any.
	Output string
}

func (e *ExitError) Error() string {
	text := fmt.Sprintf("%s ended without answering (%s)", e.Program, e.State)
	if e.Output != "" {
		text += fmt.Sprintf("; it printed %q, which is not MCP", e.Output)
	}
	return text
}

type commandLink struct {
	*pipeLink
	cmd    *exec.Cmd
	exited chan struct{}
}

func (c Command) open() (link, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("the command is empty")
	}
	// The process must outlive Connect's context.
	cmd := exec.CommandContext(context.Background(), c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.Dir, c.Env, c.Stderr
	cmd.WaitDelay = exitPatience / 2
	startOwnGroup(cmd)

	// Unlike Cmd.StdoutPipe, this pipe can still be read after the process has exited.
	fromServer, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeIfCloser(stdout)
	cmd.Stdout = stdout
	toServer, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeIfCloser(fromServer)
		return nil, fmt.Errorf("starting the server: %w", err)
	}

	l := &commandLink{pipeLink: newPipeLink(Pipe{fromServer, toServer}), cmd: cmd, exited: make(chan struct{})}
	go func() {
		defer close(l.exited)
		_ = cmd.Wait() // explain reads the outcome from ProcessState
		kill(cmd.Process)
	}()
	return l, nil
}

func (l *commandLink) close() {
	l.hangUp()
	for _, insist := range []func(*os.Process){terminate, kill} {
		if closesSoon(l.exited) {
			break
		}
		insist(l.cmd.Process)
	}
	<-l.exited
	l.pipeLink.close()
}

func (l *commandLink) explain(err error) error {
	disconnected := errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed)
	if disconnected && closesSoon(l.ended) && l.readErr == nil && closesSoon(l.exited) {
		return &ExitError{Program: l.cmd.Args[0], State: l.cmd.ProcessState, Output: l.stray}
	}
	return l.pipeLink.explain(err)
}

func closesSoon(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(exitPatience):
		return false
	}
}
