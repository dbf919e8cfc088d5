package intercept

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
)

// decode works out what a call would do, and whether in a watched folder. It fails if the process hides that.
func (l *listener) decode(held *notification) (op Op, watched bool, err error) {
	op, watched, err = l.readOp(held)
	if err != nil && !errors.Is(err, os.ErrPermission) {
		return op, false, nil // the process has ended, or its arguments are bad and the kernel will say so
	}
	return op, watched, err
}

func (l *listener) readOp(held *notification) (op Op, watched bool, err error) {
	call := l.calls[held.number]
	flags := held.args[call.flags]
	if call.family == openHow {
		if _, err := readMemory(int(held.thread), uintptr(flags), l.name[:8]); err != nil {
			return op, false, err
		}
		flags = binary.NativeEndian.Uint64(l.name[:])
	}
	kind, follows, changes := call.meaning(flags)
	if !changes {
		return op, false, nil
	}
	op.Kind = kind
	op.Path, err = l.readPath(held, call.path, follows)
	if err == nil && kind >= Rename {
		op.To, err = l.readPath(held, call.to, false)
	}
	root := slices.IndexFunc(l.sandbox.Roots, func(root string) bool { return paths.Within(root, op.Path) })
	if err != nil || root < 0 {
		return op, false, err
	}
	op.Root = l.sandbox.Roots[root]
	// Each root is a mount, across which nothing is renamed or linked.
	return op, op.To == "" || paths.Within(op.Root, op.To), nil
}

// readPath resolves a path as the calling thread would.
func (l *listener) readPath(held *notification, args pathArgs, follows bool) (path string, err error) {
	thread, name := int(held.thread), ""
	if args.name != none && held.args[args.name] != 0 { // futimesat may give no name
		n, err := readMemory(thread, uintptr(held.args[args.name]), l.name[:])
		if err != nil {
			return "", err
		}
		text, _, _ := bytes.Cut(l.name[:n], []byte{0})
		name = string(text)
	}
	start := "/"
	if !strings.HasPrefix(name, "/") {
		folder := "cwd"
		if args.folder != none && int32(held.args[args.folder]) != unix.AT_FDCWD {
			folder = "fd/" + strconv.Itoa(int(int32(held.args[args.folder])))
		}
		start, err = os.Readlink(procPath(thread, folder))
	}
	if err != nil || name == "" {
		return start, err
	}
	readlink := func(path string) (string, error) { return l.readlink(thread, path) }
	if follows {
		path, _ = paths.TraceWith(readlink, start, name)
		return path, nil
	}
	name = strings.TrimRight(name, "/")
	last := strings.LastIndexByte(name, '/') + 1
	path, _ = paths.TraceWith(readlink, start, name[:last])
	return filepath.Join(path, name[last:]), nil
}

// readlink reads a link in the sandbox. The C library reaches an open file by way of /proc/self.
func (l *listener) readlink(thread int, path string) (string, error) {
	for _, own := range []string{"/proc/self", "/proc/thread-self"} {
		if paths.Within(own, path) {
			return os.Readlink(procPath(thread, "."+path[len(own):]))
		}
	}
	n, err := unix.Readlinkat(l.root, "."+path, l.name[:])
	if err != nil {
		return "", err
	}
	return string(l.name[:n]), nil
}

// readMemory fills as much of buffer as is mapped.
func readMemory(thread int, address uintptr, buffer []byte) (int, error) {
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	// A read is promised to stop short only between two pieces. Every page size is a multiple of this.
	const page = 4096
	first := min(len(buffer), page-int(address%page))
	remote := []unix.RemoteIovec{{Base: address, Len: first}, {Base: address + uintptr(first), Len: len(buffer) - first}}
	return unix.ProcessVMReadv(thread, local, remote, 0)
}

func procPath(id int, name string) string { return "/proc/" + strconv.Itoa(id) + "/" + name }
