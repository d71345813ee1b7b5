package command

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// endWithServer covers a server that is killed, which cannot end anything itself.
func endWithServer(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }

// processes lists those that are alive.
func processes() (table []process) {
	entries, _ := os.ReadDir("/proc") // without it, the table is empty
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := describe(pid); alive {
				table = append(table, p)
			}
		}
	}
	return table
}

func describe(pid int) (p process, alive bool) {
	// The columns of proc_pid_stat(5), counted from the one after the name, which may hold anything.
	const state, parent, session, threads, startTime = 0, 1, 3, 17, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	columns := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(columns) <= startTime {
		return p, false
	}
	p.pid = pid
	p.parent, _ = strconv.Atoi(columns[parent])
	p.session, _ = strconv.Atoi(columns[session])
	p.born, _ = strconv.ParseUint(columns[startTime], 10, 64)
	return p, columns[state] != "Z" || columns[threads] != "1"
}

func birthOf(pid int) uint64 {
	p, _ := describe(pid)
	return p.born
}

func environmentOf(pid int) []byte {
	entries, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return entries
}

// writesTo looks only at stdout and stderr: between its fork and its exec, the
// program of another run holds all our pipes under other numbers.
func writesTo(pid int, pipes []os.FileInfo) bool {
	return slices.ContainsFunc(pipes, func(pipe os.FileInfo) bool {
		name := fmt.Sprintf("pipe:[%d]", pipe.Sys().(*syscall.Stat_t).Ino)
		stdout, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/1", pid))
		stderr, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/2", pid))
		return stdout == name || stderr == name
	})
}
