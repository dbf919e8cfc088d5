package netns

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Argument makes any program that links this package the maker of sockets. An address family follows it.
const Argument = "--sockets-in-sandbox"

// The maker's open files, beyond the standard three.
const (
	ProgramFD = 3 + iota
	replyFD
)

// batch is how many sockets one run makes, so that few connections wait for a run.
const batch = 32

// This is not left to main, so that it works in every test program too, and skips the other packages' start-up.
func init() {
	if len(os.Args) != 3 || os.Args[1] != Argument {
		return
	}
	status := 0
	if err := sendSockets(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err) //nolint:forbidigo // this process is the maker's alone
		status = 1
	}
	os.Exit(status) //nolint:forbidigo // likewise
}

func sendSockets(familyText string) error {
	family, err := strconv.Atoi(familyText)
	if err != nil {
		return err
	}
	sockets := make([]int, batch)
	for i := range sockets {
		sockets[i], err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
		if err != nil {
			return err
		}
	}
	return unix.Sendmsg(replyFD, []byte{0}, unix.UnixRights(sockets...), nil, 0)
}

// receiveSockets runs the maker, and returns what it made.
func receiveSockets(run RunMaker, family int) ([]int, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	reply := os.NewFile(uintptr(pair[1]), "reply")
	defer reply.Close()
	if err := run(reply, Argument, strconv.Itoa(family)); err != nil {
		return nil, err
	}
	control := make([]byte, unix.CmsgSpace(4*batch))
	_, size, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC|unix.MSG_DONTWAIT)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return nil, unix.EMFILE // the kernel drops what there is no room for
	}
	return unix.ParseUnixRights(&messages[0])
}
