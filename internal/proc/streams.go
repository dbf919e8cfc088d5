package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// maxPipeSize is the most that a pipe can hold, so the most that can be left unread at exit.
const maxPipeSize = 1 << 20

// streams connects a job to its reader and writers. The copying in os/exec will
// not do: it waits for every process that inherited a pipe.
type streams struct {
	childEnds []*os.File
	input     *os.File
	outputs   []*os.File
	delivered sync.WaitGroup
}

func (s *streams) start(cmd *exec.Cmd, job Job) error {
	if job.Terminal != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Terminal, job.Terminal, job.Terminal
		cmd.SysProcAttr.Setctty = true
		return cmd.Start()
	}
	var inErr, outErr, errErr error
	cmd.Stdin, inErr = s.feed(job.Stdin)
	cmd.Stdout, outErr = s.collect(job.Stdout)
	if job.Stdout != nil && reflect.ValueOf(job.Stdout).Comparable() && job.Stdout == job.Stderr {
		cmd.Stderr = cmd.Stdout
	} else {
		cmd.Stderr, errErr = s.collect(job.Stderr)
	}
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		err = cmd.Start()
	}
	for _, file := range s.childEnds {
		_ = file.Close()
	}
	return err
}

func (s *streams) feed(source io.Reader) (io.Reader, error) {
	if _, isFile := source.(*os.File); isFile || source == nil {
		return source, nil
	}
	childEnd, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.childEnds, s.input = append(s.childEnds, childEnd), pipe
	go func() {
		_, _ = io.Copy(pipe, source) // a job need not read its input
		_ = pipe.Close()
	}()
	return childEnd, nil
}

func (s *streams) collect(sink io.Writer) (io.Writer, error) {
	if sink == nil {
		return nil, nil
	}
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.childEnds, s.outputs = append(s.childEnds, childEnd), append(s.outputs, pipe)
	s.delivered.Add(1)
	go func() {
		defer pipe.Close()
		// The wrappers keep io.Copy to plain reads, which a deadline interrupts.
		_, err := io.Copy(struct{ io.Writer }{sink}, struct{ io.Reader }{pipe})
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = io.CopyN(sink, unread{pipe}, maxPipeSize)
		}
		s.delivered.Done()
		// Were the pipe closed now, a server left running would die of SIGPIPE.
		for err != nil {
			_ = pipe.SetReadDeadline(time.Time{})
			_, err = io.Copy(io.Discard, pipe)
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
	}()
	return childEnd, nil
}

// finish delivers what has been written so far, and nothing after it.
func (s *streams) finish() {
	if s.input != nil {
		_ = s.input.Close()
	}
	for _, pipe := range s.outputs {
		_ = pipe.SetReadDeadline(time.Unix(1, 0))
	}
	s.delivered.Wait()
}

// unread reads what a pipe holds, and ends instead of waiting for more.
type unread struct{ pipe *os.File }

func (u unread) Read(p []byte) (int, error) {
	n := 0
	conn, err := u.pipe.SyscallConn()
	if err == nil {
		err = conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), p) })
	}
	if err != nil || n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}
