//go:build unix

package command

import (
	"os/exec"
	"strconv"
	"syscall"
)

// guardScript's input ends when the server does. No text of an agent's reaches it.
const guardScript = `read -r _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"`

// guard ends a process group if the server is killed, as hosts do with one that
// takes some seconds to shut down. On a system without a shell, it does nothing.
func guard(group int) (dismiss func()) {
	cmd := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", guardScript, "lotse-guard", strconv.Itoa(group)},
		Dir: "/", Env: []string{"PATH=/bin:/usr/bin"}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // only now is its input closed
	}
}
