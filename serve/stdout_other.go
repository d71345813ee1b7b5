//go:build !unix

package serve

import (
	"io"
	"os"
)

// reserveStdout returns the real standard output and points os.Stdout at standard error.
func reserveStdout() (protocol io.Writer, restore func(), err error) {
	out := os.Stdout
	os.Stdout = os.Stderr
	return out, func() { os.Stdout = out }, nil
}
