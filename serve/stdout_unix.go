//go:build unix

package serve

import (
	"fmt"
	"io"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// reserveStdout returns the only way to the real standard output. Descriptor 1
// itself then leads to standard error, which also covers child processes and
// loggers that took hold of os.Stdout earlier.
func reserveStdout() (protocol io.Writer, restore func(), err error) {
	fd, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return nil, nil, fmt.Errorf("reserving standard output: %w", err)
	}
	out := os.NewFile(uintptr(fd), "stdout")
	if err := unix.Dup2(unix.Stderr, unix.Stdout); err != nil {
		_ = out.Close()
		return nil, nil, fmt.Errorf("reserving standard output: %w", err)
	}
	// When the host dies, the next log line must not kill the process before its clean-up.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, unix.SIGPIPE)
	return out, func() {
		signal.Stop(brokenPipe)
		_ = unix.Dup2(fd, unix.Stdout) // both descriptors are known to be open
		_ = out.Close()
	}, nil
}
