//go:build unix && !linux && !darwin

package command

import (
	"os"
	"syscall"
)

// On these systems the table of processes is not read, so a tree is its process group.

func endWithServer(*syscall.SysProcAttr) {}
func processes() []process               { return nil }
func birthOf(int) uint64                 { return 0 }
func environmentOf(int) []byte           { return nil }
func writesTo(int, []os.FileInfo) bool   { return false }
