//go:build !unix

package client

import (
	"os"
	"os/exec"
)

func startOwnGroup(*exec.Cmd) {}

func terminate(p *os.Process) { kill(p) }
func kill(p *os.Process)      { _ = p.Kill() } // it fails only if the process is already gone
