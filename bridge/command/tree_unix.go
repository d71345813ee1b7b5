//go:build unix

package command

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tree is the processes of one run or group. Unix has no handle for that, so
// they are told by their session, their parent, their environment or their output.
type tree struct {
	mark  string
	outer *tree

	leader  int           // of the session; 0 for a group
	since   uint64        // no member is older
	outputs []os.FileInfo // the run's pipes
	known   map[identity]bool

	release func() // once the tree is no longer watched
}

// identity stays unique when a process ID is used again.
type identity struct {
	pid  int
	born uint64
}

// process is a row of the system's table.
type process struct {
	identity
	parent, session int
}

func newTree(outer *tree) (*tree, error) {
	return &tree{mark: rand.Text(), outer: outer, known: map[identity]bool{}, release: func() {}}, nil
}

func (t *tree) start(cmd *exec.Cmd) error {
	marks := []string{t.mark}
	if t.outer != nil {
		marks = append(marks, t.outer.mark)
	}
	cmd.Env = append(cmd.Env, markEntry(marks...))
	// A session of its own also has no terminal, so a password prompt fails instead of waiting.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	endWithServer(cmd.SysProcAttr)
	for _, pipe := range []any{cmd.Stdout, cmd.Stderr} {
		if info, err := pipe.(*os.File).Stat(); err == nil {
			t.outputs = append(t.outputs, info)
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	t.leader, t.since = cmd.Process.Pid, birthOf(cmd.Process.Pid)
	if t.outer != nil {
		t.release = guard(t.leader)
	}
	return nil
}

// end asks all members to end, and kills those that have not after grace.
func (t *tree) end(grace time.Duration) {
	// A suspended process must go on to see the request.
	if !t.signal(unix.SIGTERM, unix.SIGCONT) {
		return
	}
	if !waitFor(grace, func() bool { return !t.signal() }) {
		waitFor(giveUp, func() bool { return !t.signal(unix.SIGKILL) }) // again and again, as they may be forking
	}
}

func waitFor(limit time.Duration, reached func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !reached(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// signal sends each member the signals, and reports whether there is any.
func (t *tree) signal(signals ...unix.Signal) (alive bool) {
	var targets []int
	if table := processes(); len(table) > 0 {
		targets = t.members(table)
	} else if t.leader != 0 {
		targets = []int{-t.leader} // the process group is all that can be known
	}
	for _, pid := range targets {
		alive = unix.Kill(pid, 0) == nil || alive
		for _, signal := range signals {
			_ = unix.Kill(pid, signal) // it may have ended, or be another user's
		}
	}
	return alive
}

func (t *tree) members(table []process) (pids []int) {
	var found []process
	others := map[int][]process{} // by parent
	for _, p := range table {
		switch {
		case p.born < t.since, p.pid == os.Getpid():
		case t.known[p.identity], t.leader != 0 && p.session == t.leader,
			bytes.Contains(environmentOf(p.pid), []byte(t.mark)), writesTo(p.pid, t.outputs):
			found = append(found, p)
		default:
			others[p.parent] = append(others[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		p := found[i]
		t.known[p.identity] = true // for when its parent is gone
		pids, found = append(pids, p.pid), append(found, others[p.pid]...)
		delete(others, p.pid)
	}
	return pids
}

func signalOf(state *os.ProcessState) string {
	if state == nil {
		return ""
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}
