// Package netns listens and dials inside a sandbox's network namespace, from outside.
// A socket stays in the namespace in which it was made, so the program starts a copy
// of itself there, for a moment, which hands some out.
package netns

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// RunMaker runs this program in the namespace to its end, with reply as the open file after ProgramFD.
type RunMaker func(reply *os.File, args ...string) error

// Namespace is a network namespace. It is safe for concurrent use.
type Namespace struct {
	run RunMaker
	// procDir is the folder in /proc of a process in the namespace.
	procDir string
	listing listing

	mu sync.Mutex
	// spare holds unused sockets, by address family.
	spare map[int][]int
}

// New starts nothing.
func New(procDir string, run RunMaker) *Namespace {
	return &Namespace{run: run, procDir: procDir, spare: map[int][]int{}}
}

// Listen listens at an address in the namespace.
func (n *Namespace) Listen(address netip.AddrPort) (net.Listener, error) {
	socket, err := n.open(address, func(fd int, at unix.Sockaddr) error {
		if err := unix.Bind(fd, at); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
	if err != nil {
		return nil, fmt.Errorf("listening at %s: %w", address, err)
	}
	defer socket.Close()
	return net.FileListener(socket)
}

// Dial connects to an address in the namespace. It does not wait, so a refusal may show only on first use.
func (n *Namespace) Dial(address netip.AddrPort) (net.Conn, error) {
	socket, err := n.open(address, func(fd int, to unix.Sockaddr) error {
		if err := unix.Connect(fd, to); !errors.Is(err, unix.EINPROGRESS) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", address, err)
	}
	defer socket.Close()
	return net.FileConn(socket)
}

func (n *Namespace) open(address netip.AddrPort, use func(int, unix.Sockaddr) error) (*os.File, error) {
	family, port := unix.AF_INET6, int(address.Port())
	var raw unix.Sockaddr = &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: port}
	if address.Addr().Is4() {
		family, raw = unix.AF_INET, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: port}
	}
	fd, err := n.take(family)
	if err != nil {
		return nil, err
	}
	if err := use(fd, raw); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "socket"), nil
}

func (n *Namespace) take(family int) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.spare == nil {
		return -1, net.ErrClosed
	}
	if len(n.spare[family]) == 0 {
		made, err := receiveSockets(n.run, family)
		if err != nil {
			return -1, err
		}
		n.spare[family] = made
	}
	fd := n.spare[family][0]
	n.spare[family] = n.spare[family][1:]
	return fd, nil
}

// Close frees the unused sockets. Listeners and connections are their holders' to close.
func (n *Namespace) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, sockets := range n.spare {
		for _, fd := range sockets {
			_ = unix.Close(fd)
		}
	}
	n.spare = nil
}
