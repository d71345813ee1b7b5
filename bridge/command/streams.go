package command

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// streams are the pipes of one run. os/exec would wait for whoever holds them
// open, and would hand a file such as the server's stdin straight on.
type streams struct {
	// Both are in the order stdin, stdout, stderr.
	ours, theirs [3]*os.File

	delivering atomic.Int32 // how many writers are being waited for
	ended      chan struct{}
}

func openStreams() (*streams, error) {
	s := &streams{ended: make(chan struct{})}
	var failures [3]error
	s.theirs[0], s.ours[0], failures[0] = os.Pipe()
	s.ours[1], s.theirs[1], failures[1] = os.Pipe()
	s.ours[2], s.theirs[2], failures[2] = os.Pipe()
	if err := errors.Join(failures[:]...); err != nil {
		closeAll(s.ours)
		closeAll(s.theirs)
		return nil, err
	}
	return s, nil
}

func closeAll(files [3]*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be closed already, or nil
	}
}

// connect copies the streams until they end, and reports a failure of the reader or of a writer.
func (s *streams) connect(stdin io.Reader, stdout, stderr io.Writer, fail func(error)) {
	go s.feed(stdin, fail)
	var outputs sync.WaitGroup
	outputs.Go(func() { s.deliver(s.ours[1], stdout, fail) })
	outputs.Go(func() { s.deliver(s.ours[2], stderr, fail) })
	go func() {
		outputs.Wait()
		close(s.ended)
	}()
}

func (s *streams) feed(stdin io.Reader, fail func(error)) {
	defer s.ours[0].Close()
	if stdin == nil {
		return
	}
	for chunk := make([]byte, 32<<10); ; {
		n, err := stdin.Read(chunk)
		if _, refused := s.ours[0].Write(chunk[:n]); refused != nil || err == io.EOF {
			return // a program need not read all its input
		} else if err != nil {
			fail(err)
			return
		}
	}
}

func (s *streams) deliver(pipe *os.File, to io.Writer, fail func(error)) {
	for chunk := make([]byte, 32<<10); ; {
		n, err := pipe.Read(chunk)
		if err != nil {
			return
		}
		s.delivering.Add(1)
		_, err = to.Write(chunk[:n])
		s.delivering.Add(-1)
		if err != nil {
			fail(err)
			to = io.Discard
		}
	}
}

// drain reports whether both outputs end in time. The time that a slow writer takes does not count.
func (s *streams) drain(patience time.Duration, interrupt <-chan struct{}) bool {
	const step = 10 * time.Millisecond
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for patience > 0 {
		select {
		case <-s.ended:
			return true
		case <-interrupt:
			return false
		case <-ticker.C:
			if s.delivering.Load() == 0 {
				patience -= step
			}
		}
	}
	return false
}

// close returns once no writer is in use.
func (s *streams) close() {
	closeAll(s.ours)
	<-s.ended
}
