package databases

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody runs the servers in root's place, since PostgreSQL refuses to run as root.
const nobody = 65534

// confine makes a command unprivileged, and ends it even if the tests crash.
func confine(cmd *exec.Cmd, quit os.Signal) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: quit.(syscall.Signal)}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}

// handOver gives a file to the user that confined commands run as.
func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
