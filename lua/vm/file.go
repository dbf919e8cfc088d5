package vm

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/number"
)

// file is a handle of the io library. Writes are not buffered, so a handle that
// is never closed loses nothing.
type file struct {
	// system is nil for the standard files.
	system *os.File
	source io.Reader
	sink   io.Writer
	// command is set for a file of io.popen.
	command *command
	// slow is set for a pipe or a device, where an operation may wait.
	slow   bool
	closed bool
	stdout bool

	// mu guards the buffer of a slow file, which is used without the state's lock.
	mu     sync.Mutex
	buffer *bufio.Reader
}

func newFile(system *os.File) *file {
	info, err := system.Stat()
	return &file{system: system, source: system, sink: system, slow: err != nil || !info.Mode().IsRegular()}
}

// use runs an operation on f. One that may wait releases the lock, and ends with L's context.
func (v *VM) use(L *lua.LState, f *file, operation func() error) (err error) {
	if !f.slow {
		return operation()
	}
	ctx, interrupted := L.Context(), make(chan struct{})
	v.Unlocked(func() {
		spare := context.AfterFunc(ctx, func() {
			defer close(interrupted)
			_ = f.system.SetDeadline(time.Now()) // what has no deadlines, such as /dev/null, does not wait
			if f.command != nil {
				f.command.cancel()
			}
		})
		f.mu.Lock()
		defer f.mu.Unlock()
		err = operation()
		if !spare() {
			<-interrupted
			_ = f.system.SetDeadline(time.Time{})
		}
	})
	CheckContext(L)
	return err
}

// await waits for a byte to read, and returns io.EOF if there is none.
func (f *file) await() error {
	if f.source == nil {
		return syscall.EBADF
	}
	if f.buffer == nil {
		f.buffer = bufio.NewReaderSize(f.source, meterStep/2)
	}
	_, err := f.buffer.Peek(1)
	return err
}

// readUpTo reads the first part of count bytes.
func (f *file) readUpTo(count int) (part string, more bool, err error) {
	if err := f.await(); err != nil || count <= 0 {
		return "", false, err
	}
	buffered, _ := f.buffer.Peek(min(count, f.buffer.Buffered()))
	part = string(buffered)
	_, err = f.buffer.Discard(len(part))
	return part, len(part) < count, err
}

// readLine reads a line without its end, or the first part of a long one.
func (f *file) readLine() (part string, more bool, err error) {
	if err := f.await(); err != nil {
		return "", false, err
	}
	line, err := f.buffer.ReadSlice('\n')
	more = errors.Is(err, bufio.ErrBufferFull)
	if more || errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSuffix(string(line), "\n"), more, err
}

// readNumber skips space, and takes bytes for as long as they can still become a number.
func (f *file) readNumber() (lua.LValue, error) {
	if err := f.await(); err != nil && !errors.Is(err, io.EOF) {
		return lua.LNil, err
	}
	const maxLength = 200
	text := ""
	for len(text) < maxLength {
		c, err := f.buffer.ReadByte()
		if err != nil {
			break
		}
		isSpace := strings.IndexByte(number.Spaces, c) >= 0
		if isSpace && text == "" {
			continue
		}
		if _, possible := number.Parse(text + string(c) + "0"); isSpace || !possible {
			_ = f.buffer.UnreadByte() // cannot fail after a read
			break
		}
		text += string(c)
	}
	if n, ok := number.Parse(text); ok {
		return lua.LNumber(n), nil
	}
	return lua.LNil, nil
}

func (f *file) write(text string) error {
	if f.sink == nil {
		return syscall.EBADF
	}
	if !f.slow && f.buffer != nil && f.buffer.Buffered() > 0 {
		if _, err := f.seek(0, io.SeekCurrent); err != nil {
			return err
		}
	}
	_, err := io.WriteString(f.sink, text)
	return err
}

// seek counts from where Lua has read to, not from where the buffer has.
func (f *file) seek(offset int64, whence int) (int64, error) {
	if f.system == nil {
		return 0, syscall.ESPIPE
	}
	if f.buffer != nil && whence == io.SeekCurrent {
		offset -= int64(f.buffer.Buffered())
	}
	position, err := f.system.Seek(offset, whence)
	if err == nil && f.buffer != nil {
		f.buffer.Reset(f.source)
	}
	return position, err
}

func (f *file) close() error {
	err := f.system.Close()
	if f.command != nil {
		<-f.command.done
	}
	return err
}
