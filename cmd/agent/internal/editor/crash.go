package editor

import (
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"
)

// rescueScript resets the terminal once a crash report begins to arrive. If the process is killed
// instead, its parent may have the terminal by then, so only the key reports are ended.
const rescueScript = `read -r _ <&3 || { printf %s "$1"; exit; }
off=$1$2; shift 2; stty "$@"; printf %s "$off"
while read -r _ <&3; do :; done`

// startGuard waits for the first key or turn, since a second process would delay the prompt.
func (l *loop) startGuard() {
	if l.dismissGuard == nil && !l.tty.plain {
		l.dismissGuard = l.tty.guard()
	}
}

// guard starts a shell that restores the terminal if the process crashes, in
// whatever goroutine, where no deferred call can. The runtime copies its report
// into a socket with hardly any room, so the process cannot die, and its parent
// cannot take the terminal, until the shell has done that and read on.
//
// Nothing depends on it, so its failures are ignored.
func (t *tty) guard() (dismiss func()) {
	ours, theirs, err := narrowSockets()
	if err != nil {
		return func() {}
	}
	defer ours.Close()
	defer theirs.Close()
	off := t.titleOff() + pasteModeOff
	arguments := append([]string{"-c", rescueScript, "sh", keyReportsOff, off}, t.sttyArguments()...)
	shell := exec.Command("/bin/sh", arguments...)
	shell.Dir, shell.Env, shell.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	shell.Stdin, shell.Stdout, shell.ExtraFiles = t.in, t.out, []*os.File{theirs}
	if shell.Start() != nil {
		return func() {}
	}
	_ = debug.SetCrashOutput(ours, debug.CrashOptions{})
	return func() {
		_ = shell.Process.Kill() // first, or it would take the socket's end for a kill
		_ = shell.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}
}

func narrowSockets() (ours, theirs *os.File, err error) {
	// macOS has no SOCK_CLOEXEC.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	for _, fd := range pair {
		unix.CloseOnExec(fd)
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, 1)
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 1)
	}
	return os.NewFile(uintptr(pair[0]), "crash"), os.NewFile(uintptr(pair[1]), "crash"), nil
}

// sttyArguments names the original state of each mode that take or Lend changes.
func (t *tty) sttyArguments() (arguments []string) {
	local, input := t.original.Lflag, t.original.Iflag
	for name, on := range map[string]bool{
		"icanon": local&unix.ICANON != 0, "echo": local&unix.ECHO != 0,
		"isig": local&unix.ISIG != 0, "iexten": local&unix.IEXTEN != 0,
		"icrnl": input&unix.ICRNL != 0, "inlcr": input&unix.INLCR != 0, "igncr": input&unix.IGNCR != 0,
		"istrip": input&unix.ISTRIP != 0, "ixon": input&unix.IXON != 0, "inpck": input&unix.INPCK != 0,
		"opost": t.original.Oflag&unix.OPOST != 0,
	} {
		if !on {
			name = "-" + name
		}
		arguments = append(arguments, name)
	}
	return arguments
}
