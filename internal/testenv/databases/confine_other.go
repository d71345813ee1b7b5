//go:build !linux

package databases

import (
	"os"
	"os/exec"
)

func confine(*exec.Cmd, os.Signal) {}

func handOver(string) error { return nil }
