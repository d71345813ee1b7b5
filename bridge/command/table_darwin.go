package command

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func endWithServer(*syscall.SysProcAttr) {}

// processes lists those that are alive.
func processes() (table []process) {
	const zombie = 5 // SZOMB
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if p := &all[i]; p.Proc.P_stat != zombie && p.Proc.P_pid > 0 {
			pid := int(p.Proc.P_pid)
			session, _ := unix.Getsid(pid)
			table = append(table, process{identity{pid, uint64(p.Proc.P_starttime.Nano())}, int(p.Eproc.Ppid), session})
		}
	}
	return table
}

func birthOf(pid int) uint64 {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return uint64(p.Proc.P_starttime.Nano())
}

// environmentOf also returns the arguments, which come first.
func environmentOf(pid int) []byte {
	entries, _ := unix.SysctlRaw("kern.procargs2", pid)
	return entries
}

// writesTo cannot tell without cgo.
func writesTo(int, []os.FileInfo) bool { return false }
