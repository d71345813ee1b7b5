//go:build unix

package client

import (
	"os"
	"os/exec"
	"syscall"
)

// startOwnGroup lets signals reach the real server behind a launcher such as npx.
func startOwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Both fail only if the whole group is already gone.
func terminate(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }
func kill(p *os.Process)      { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
