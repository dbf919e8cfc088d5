package intercept

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

// recorder notes each call, and refuses those on a path that ends in "refused".
type recorder struct {
	mu    sync.Mutex
	heard []string
	last  Call
}

func (r *recorder) Ignores(op Op) bool { return strings.HasSuffix(op.Path, "ignored") }

func (r *recorder) Keep(op Op) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	kind := [...]string{"create", "mkdir", "append", "write", "chmod", "remove", "rename", "exchange", "link"}[op.Kind]
	line := strings.ReplaceAll(kind+" "+op.Path+" "+op.To, op.Root+"/", "")
	r.heard, r.last = append(r.heard, strings.TrimSpace(line)), op.Call
	if strings.HasSuffix(op.Path, "refused") {
		return errors.New("no")
	}
	return nil
}

// held runs work on a thread whose calls are held, in a folder with the file d/a and the links l to d and la to d/a.
func held(t *testing.T, work func(root string, dir int)) *recorder {
	testkit.NeedSandbox(t, Check())
	root := paths.Resolve(t.TempDir())
	testkit.Must(t, errors.Join(os.Mkdir(root+"/d", 0o700), os.WriteFile(root+"/d/a", []byte("a"), 0o600),
		os.Symlink("d", root+"/l"), os.Symlink(root+"/d/a", root+"/la")))
	dir, err := os.Open(root)
	testkit.Must(t, err)
	defer dir.Close()
	r, installed := &recorder{}, make(chan error)
	go func() {
		runtime.LockOSThread()
		err := Install(Sandbox{Init: os.Getpid(), Roots: []string{root}}, r)
		if err == nil {
			work(root, int(dir.Fd()))
		}
		installed <- err
	}()
	testkit.Must(t, <-installed)
	r.mu.Lock() // the race detector cannot see that the kernel has ordered this
	defer r.mu.Unlock()
	return r
}

func TestEachCallIsHeardOfByThePathThatItChanges(t *testing.T) {
	open := func(dir int, name string, flags int) int {
		fd, _ := unix.Openat(dir, name, flags|unix.O_CLOEXEC, 0o600)
		t.Cleanup(func() { _ = unix.Close(fd) })
		return fd
	}
	for want, work := range map[string]func(root string, dir int){
		"":                     func(_ string, dir int) { open(dir, "la", unix.O_RDONLY); open(dir, "ignored", unix.O_CREAT) },
		"write d/a":            func(_ string, dir int) { open(dir, "la", unix.O_WRONLY) },
		"write la":             func(_ string, dir int) { open(dir, "la", unix.O_RDWR|unix.O_NOFOLLOW) },
		"append d/a":           func(root string, _ int) { open(unix.AT_FDCWD, root+"/l/../l//a", unix.O_WRONLY|unix.O_APPEND) },
		"create la":            func(_ string, dir int) { open(dir, "la", unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL) },
		"write d/b":            func(_ string, dir int) { _, _ = unix.Openat2(dir, "l/b", &unix.OpenHow{Flags: unix.O_TRUNC}) },
		"write d":              func(_ string, dir int) { _ = unix.UtimesNanoAt(dir, "l", nil, 0) },
		"chmod l":              func(root string, _ int) { _ = unix.Lsetxattr(root+"/l", "user.a", nil, 0) },
		"remove la":            func(root string, _ int) { _ = unix.Unlink(root + "/la") },
		"mkdir d/new":          func(_ string, dir int) { _ = unix.Mkdirat(dir, "l/new/", 0o700) },
		"create d/s":           func(_ string, dir int) { _ = unix.Symlinkat("/", dir, "l/s") },
		"rename d/a b":         func(_ string, dir int) { _ = unix.Renameat(dir, "l/a", dir, "b") },
		"exchange d l":         func(_ string, dir int) { _ = unix.Renameat2(dir, "d", dir, "l", unix.RENAME_EXCHANGE) },
		"link d/a b":           func(_ string, dir int) { _ = unix.Linkat(dir, "la", dir, "b", unix.AT_SYMLINK_FOLLOW) },
		"chmod d":              func(_ string, dir int) { _ = unix.Fchmod(open(dir, "l", unix.O_RDONLY), 0o700) },
		"chmod d/a":            func(_ string, dir int) { _ = unix.Chmod(fmt.Sprint("/dev/fd/", open(dir, "la", unix.O_PATH)), 0o600) },
		"append d/a,write d/a": func(_ string, dir int) { _ = unix.Ftruncate(open(dir, "la", unix.O_WRONLY|unix.O_APPEND), 0) },
	} {
		if got := strings.Join(held(t, work).heard, ","); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARefusedCallFailsAndOthersGoOn(t *testing.T) {
	held(t, func(root string, _ int) {
		if err := os.Mkdir(root+"/refused", 0o700); !errors.Is(err, unix.EPERM) {
			t.Errorf("the refused call gave %v", err)
		}
		if err := errors.Join(os.WriteFile(os.DevNull, nil, 0), os.Mkdir(root+"/made", 0o700), os.Remove(root+"/made")); err != nil {
			t.Error(err)
		}
	})
}

func TestAFileIsBeingWrittenUntilItIsClosedAndUnmapped(t *testing.T) {
	var file *os.File
	var info unix.Stat_t
	r := held(t, func(root string, _ int) { file, _ = os.OpenFile(root+"/d/a", os.O_RDWR, 0) })
	testkit.Must(t, unix.Fstat(int(file.Fd()), &info))
	testkit.Eventually(t, "the call has returned", r.last.Returned)
	process := procPath(os.Getpid(), ".")
	writing := func() bool {
		found := map[uint64]Kind{}
		addDescriptors(found, process)
		addMappings(found, process)
		return found[info.Ino] == Write
	}
	open := writing()
	memory, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED)
	testkit.Must(t, errors.Join(err, file.Close()))
	mapped := writing()
	testkit.Must(t, unix.Munmap(memory))
	if !open || !mapped || writing() {
		t.Errorf("open: %v, mapped: %v, after both: %v", open, mapped, writing())
	}
}

func TestACallHasReturnedOnceItsThreadIsGone(t *testing.T) {
	const noThread = 1 << 30
	if waiting, gone := (&call{thread: os.Getpid()}), (&call{thread: noThread}); waiting.Returned() || !gone.Returned() {
		t.Errorf("waiting: %v, gone: %v", waiting.Returned(), gone.Returned())
	}
}
