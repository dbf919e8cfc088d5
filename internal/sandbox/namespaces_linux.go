package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/proc"
)

const (
	setUpTimeout = 30 * time.Second
	endTimeout   = 2 * time.Second
)

// namespaces are the Linux namespaces that bubblewrap has made. Their init process (pid 1) does
// nothing but wait for the end of its input, which comes when the agent ends,
// however it does. The kernel then kills every process in them.
type namespaces struct {
	mountPlan
	// lifeline is our end of the socket that is that input.
	lifeline *os.File
	// initProcess is a pidfd for the init process, and initDir its folder in /proc.
	initProcess, initDir *os.File
	initID               int
	// owner is the user namespace whose root may change the mounts.
	owner      *os.File
	root       *os.File
	network    network
	authorship *authorship
	addedMounts
}

func (s *Sandbox) openNamespaces(plan mountPlan) (_ *namespaces, err error) {
	ns := &namespaces{mountPlan: plan, authorship: newAuthorship()}
	defer func() {
		if err != nil {
			ns.close()
		}
	}()
	// Unlike a pipe, a socket cannot be opened again through /proc, and so kept open.
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(pair[0], true) // for the deadline
	ns.lifeline = os.NewFile(uintptr(pair[0]), "lifeline")
	theirs := os.NewFile(uintptr(pair[1]), "lifeline")

	// The init process keeps one harmless capability, so that commands, which have none, cannot trace it.
	// With SIGCHLD ignored, it leaves no zombies.
	argv := slices.Concat([]string{s.programs.bwrap}, plan.arguments(), []string{
		"--as-pid-1", "--cap-drop", "ALL", "--cap-add", "CAP_WAKE_ALARM", "--info-fd", "3", "--",
		s.programs.bash, "--norc", "-c", `trap '' CHLD; exec "$0"`, s.programs.cat,
	})
	cmd := s.launcher.Command(context.Background(), proc.Job{Dir: "/", Argv: argv})
	cmd.Env = []string{}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	cmd.ExtraFiles = []*os.File{theirs}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		return nil, err
	}
	// Once it has set up, bubblewrap itself would only wait, and take memory.
	defer func() {
		_ = cmd.Process.Kill()
		go func() { _ = cmd.Wait() }()
	}()
	pid, err := ns.awaitInit()
	if err != nil {
		return nil, err
	}
	return ns, ns.attach(pid)
}

// awaitInit returns once the init process has echoed a byte.
func (ns *namespaces) awaitInit() (pid int, err error) {
	_ = ns.lifeline.SetDeadline(time.Now().Add(setUpTimeout))
	_, _ = ns.lifeline.Write([]byte{0}) // if it has failed already, it has said why
	var said []byte
	for buffer := make([]byte, 1024); err == nil && !slices.Contains(said, 0); {
		var n int
		n, err = ns.lifeline.Read(buffer)
		said = append(said, buffer[:n]...)
	}
	before, rest, _ := strings.Cut(string(said), "{")
	report, after, _ := strings.Cut(rest, "}")
	var info struct {
		PID int `json:"child-pid"`
	}
	if err == nil {
		err = json.Unmarshal([]byte("{"+report+"}"), &info)
	}
	if complaint := strings.TrimSpace(before + after); err != nil && complaint != "" {
		err = errors.New(complaint)
	}
	return info.PID, err
}

func (ns *namespaces) attach(pid int) (err error) {
	ns.initID = pid
	ns.initProcess, err = file(unix.PidfdOpen(pid, 0))
	if err != nil {
		return fmt.Errorf("pidfd_open: %w", err)
	}
	ns.initDir, err = os.Open("/proc/" + strconv.Itoa(pid))
	if err != nil {
		return err
	}
	ns.root, err = os.OpenFile(fdPath(ns.initDir)+"/root", unix.O_PATH, 0)
	if err != nil {
		return err
	}
	mounts, err := os.Open(fdPath(ns.initDir) + "/ns/mnt")
	if err != nil {
		return err
	}
	defer mounts.Close()
	ns.owner, err = file(unix.IoctlRetInt(int(mounts.Fd()), unix.NS_GET_USERNS))
	if err != nil {
		return err
	}
	// With no attributes to set, this only tells whether the kernel has the call.
	if err := unix.MountSetattr(-1, "", 0, &unix.MountAttr{}); errors.Is(err, unix.ENOSYS) {
		return errors.New("it needs Linux 5.12 or later")
	}
	ns.stage, err = ns.open(stageDir, unix.O_PATH)
	if err != nil {
		return err
	}
	return ns.prepareStage()
}

// open opens a path as a command would find it.
func (ns *namespaces) open(path string, flags uint64) (*os.File, error) {
	how := &unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
	for {
		// The kernel gives up on a path with .. in it if anything is renamed meanwhile.
		if opened, err := file(unix.Openat2(int(ns.root.Fd()), path, how)); !errors.Is(err, unix.EAGAIN) {
			return opened, err
		}
	}
}

// stale reports whether the namespaces have ended, or no longer show the folders that they were made for.
func (ns *namespaces) stale() bool {
	return ns.ended() || slices.ContainsFunc(ns.missing, isFolder) || slices.ContainsFunc(ns.layers, func(l layer) bool {
		if l.kind < bindReadOnly {
			return false
		}
		outside, err := os.Stat(l.path)
		if err != nil {
			return false
		}
		inside, err := os.Stat(fdPath(ns.root) + l.path)
		if err != nil {
			return !errors.Is(err, os.ErrPermission)
		}
		// A folder that is hidden differs too, but then lies in the stage.
		return !os.SameFile(outside, inside) && !ns.staged(inside) || ns.lostMount(l.path)
	})
}

// lostMount reports whether nothing is mounted at path any more. The kernel drops the mount
// of a folder that is removed from outside, and a new one of that name then shows through.
func (ns *namespaces) lostMount(path string) bool {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, fdPath(ns.root)+path, 0, 0, &info)
	return err == nil && info.Attributes_mask&^info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

func (ns *namespaces) ended() bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(ns.initProcess.Fd()), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// processes lists the folders in /proc of all processes in the namespaces, but for init.
func (ns *namespaces) processes() []string {
	dir := fdPath(ns.root) + "/proc/"
	entries, _ := os.ReadDir(dir) // none are left if it is gone
	var found []string
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid <= 1 {
			continue
		}
		// The system's init may be slow to reap a job that was ended.
		stat, err := os.ReadFile(dir + entry.Name() + "/stat")
		zombie := bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
		if err == nil && !zombie {
			found = append(found, dir+entry.Name())
		}
	}
	return found
}

// kill ends the processes that have a variable, which finds those that have left their job's session.
func (ns *namespaces) kill(variable string) {
	for again, passes := true, 0; again && passes < 8; passes++ {
		again = false
		for _, path := range ns.processes() {
			process, err := os.Open(path)
			if err != nil {
				continue
			}
			environ, _ := os.ReadFile(fdPath(process) + "/environ")
			if strings.Contains(string(environ), variable+"\x00") {
				err := unix.PidfdSendSignal(int(process.Fd()), unix.SIGKILL, nil, 0)
				again = again || err == nil
			}
			_ = process.Close()
		}
	}
}

// close returns when all that ran in the namespaces has ended.
func (ns *namespaces) close() {
	ns.network.close()
	if ns.root != nil && len(ns.processes()) > 0 {
		_ = unix.PidfdSendSignal(int(ns.initProcess.Fd()), unix.SIGKILL, nil, 0)
		for deadline := time.Now().Add(endTimeout); len(ns.processes()) > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
	}
	ns.release()
	ns.marked.close()
	// The lifeline is last, so that the init process, not this one, waits for the kernel to undo the mounts.
	closeAll(ns.stage, ns.root, ns.owner, ns.initDir, ns.initProcess, ns.lifeline)
}

func closeAll[T io.Closer](files ...T) {
	for _, f := range files {
		_ = f.Close()
	}
}

func file(fd int, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), ""), nil
}

// fdPath names an open file, for this process and its children.
func fdPath(f *os.File) string {
	return "/proc/" + strconv.Itoa(os.Getpid()) + "/fd/" + strconv.Itoa(int(f.Fd()))
}
