package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentrc/internal/intercept"
	"agentrc/internal/testkit"
)

var undoSeeds = flag.Uint64("undo-seeds", 8, "how many random programs each test of undo tries")

func init() {
	systemPrograms["map-write"] = mapWrite
	systemPrograms["without-listener"] = withoutListener
}

// mapWrite changes a file's first byte through memory, after its descriptor is closed.
func mapWrite() {
	file, err := os.OpenFile(os.Args[1], os.O_RDWR, 0)
	if err != nil {
		os.Exit(1)
	}
	info, _ := file.Stat()
	memory, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil || file.Close() != nil {
		os.Exit(1)
	}
	time.Sleep(30 * time.Millisecond)
	memory[0]++
}

// withoutListener runs a program as some containers do: under a filter that has a listener already.
func withoutListener() {
	runtime.LockOSThread()
	allow := intercept.Return(unix.SECCOMP_RET_ALLOW)
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	program := unix.SockFprog{Len: 1, Filter: &allow}
	listener, _, _ := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	_, _ = unix.FcntlInt(listener, unix.F_SETFD, 0)
	path, _ := exec.LookPath(os.Args[1])
	panic(unix.Exec(path, os.Args[1:], os.Environ()))
}

// picture describes every path of the project, without the code under test.
type picture map[string]string

func (r *rig) picture() picture {
	r.Helper()
	p := picture{}
	testkit.Must(r, filepath.WalkDir(r.project, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == r.project {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path)
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		p[path[len(r.project)+1:]] = fmt.Sprintf("%v %s %d %.20q %.4x", info.Mode(), target, len(content), content, sha256.Sum256(content))
		return err
	}))
	return p
}

func isGitObject(name string) bool { return strings.Contains(name, ".git/objects") }

func isUsers(name string) bool { return strings.HasPrefix(filepath.Base(name), "users-") }

// wantPicture compares the paths that count. Objects may only have been added.
func (r *rig) wantPicture(when string, want picture, counts func(name string) bool) {
	r.Helper()
	got := r.picture()
	all := maps.Clone(got)
	maps.Copy(all, want)
	added := map[string]bool{} // those objects, and the folders that hold them
	for name := range got {
		for dir := name; isGitObject(name) && dir != "." && want[dir] == ""; dir = filepath.Dir(dir) {
			added[dir] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if counts(name) && got[name] != want[name] && !added[name] {
			r.Errorf("%s, %s is %q, want %q", when, name, got[name], want[name])
		}
	}
	if r.Failed() {
		r.FailNow()
	}
}

// programmer writes random programs on few names, so that they collide. Many lines fail, which is no matter.
type programmer struct {
	*rand.Rand
	// mirrored leaves out what the mirror does not cover.
	mirrored bool
}

func (p programmer) pick(words ...string) string { return words[p.IntN(len(words))] }

func (p programmer) anyPath() string {
	path := p.pick("a", "b", "'a b'", "src", "src", "data", "lib")
	if p.mirrored {
		path = p.pick("a", "b", "'a b'", "src", "src")
	}
	for range p.IntN(3) {
		path += "/" + p.pick("a", "b", "big")
	}
	return path
}

func (p programmer) line() string {
	a, b, n := p.anyPath(), p.anyPath(), p.IntN(100)
	lines := []string{
		fmt.Sprintf("echo %d > %s", n, a), fmt.Sprintf("echo %d >> %s", n, a), fmt.Sprintf("mkdir -p %s; echo %d > %[1]s/a", a, n),
		"rm -rf " + a, "rm " + a, "mv -f " + a + " " + b, "mv -fT " + a + " " + b, "cp -a " + a + " " + b,
		fmt.Sprintf("truncate -s %d %s", n, a), "map-write " + a, "sed -i s/1/2/ " + a, "ln -sfT " + p.pick("a", "b") + " " + a,
		fmt.Sprintf("test -f %s && chmod %s %[1]s", a, p.pick("600", "755", "444")), fmt.Sprintf("test -d %s && chmod 750 %[1]s", a),
		fmt.Sprintf("yes %d | head -c 1100000 > %s", n, a), "printf x | dd conv=notrunc of=" + a,
	}
	if p.mirrored {
		return p.pick(lines...)
	}
	return p.pick(append(lines,
		"ln -f "+a+" "+b, "git add -A", "git commit -qam more", "git stash -q", "git stash drop", "git reset -q --hard",
		"git switch -qc "+p.pick("x", "y"), "git switch -q main", "git gc -q --prune=now", "git clean -qfd", "git init -q "+a,
		"git -C lib commit -qam more", "rm -rf lib/.git", "rm -rf .git/refs .git/objects",
		fmt.Sprintf("while sleep 0.01; do echo %d; done >> %s &", n, a), fmt.Sprintf("(sleep 0.0%d; rm -rf %s) &", n, a),
	)...)
}

// undoRig is a project in which random programs run while the user saves other files.
type undoRig struct {
	*rig
	programmer
	programs int
}

func newUndoRig(t *testing.T, seed uint64, mirrored bool) *undoRig {
	t.Parallel()
	r := &undoRig{rig: newRig(t), programmer: programmer{rand.New(rand.NewPCG(seed, 0)), mirrored}}
	r.needSandbox()
	r.write("~/programs/lock", "")
	r.write("~/.agentrc.lua", `sandbox { read = { "~/programs" } }`)
	r.bash(`git init -qb main; git config gc.auto 0; git config maintenance.auto false
		mkdir -p src/a data/a lib users-folder; echo 1 | tee a src/b src/a/a data/b data/a/a lib/a >/dev/null
		yes | head -c 1200000 | tee src/big >data/big; echo data/ >.git/info/exclude
		git -C lib init -q; git -C lib add .; git -C lib commit -qm first
		git add a src; git commit -qm first; echo stashed >a; git stash -q; echo 11 >b`)
	if !mirrored {
		r.bash(`ln src/b data/a/b; echo 'users-*' >>.git/info/exclude`)
	}
	return r
}

func (r *undoRig) agent(args ...string) *exec.Cmd {
	cmd := r.command(append([]string{"--mode", "auto", "--session", "s", "-p"}, args...)...)
	if r.mirrored {
		cmd.Path, _ = exec.LookPath("without-listener")
		cmd.Args = append([]string{"without-listener"}, cmd.Args...)
	}
	return cmd
}

func (r *undoRig) say(message string) string {
	r.Helper()
	output, err := r.agent(message).CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", message, err, output)
	}
	r.Logf("%s\n%s", message, output)
	return string(output)
}

// plan gives the model a turn of some programs.
func (r *undoRig) plan() {
	for range 3 {
		r.programs++
		name, text := fmt.Sprint("~/programs/", r.programs), "exec 9<~/programs/lock 2>/dev/null; flock -s 9\n"
		for range 8 {
			text += r.line() + "\n"
		}
		r.Logf("%s:\n%s", name, text)
		r.write(name, text)
		r.model.Push(shell("bash " + name))
	}
	r.model.Push(says("Done."))
}

// meanwhile saves the user's files over and over while work runs, and returns when no program is left running.
func (r *undoRig) meanwhile(work func()) {
	stop := make(chan struct{})
	var saving sync.WaitGroup
	saving.Go(func() {
		for i := 0; ; i++ {
			name := fmt.Sprint([]string{"users-", "users-folder/users-"}[i%2], i%5)
			_ = os.WriteFile(r.path(name), fmt.Append(nil, time.Now().UnixNano()), 0o644)
			select {
			case <-stop:
				return
			case <-time.After(3 * time.Millisecond):
			}
		}
	})
	work()
	close(stop)
	saving.Wait()
	r.bash("flock ~/programs/lock true")
}

func notUsers(name string) bool { return !isUsers(name) }

func notObjects(name string) bool { return !isGitObject(name) }

func forUndoSeeds(t *testing.T, mirrored bool, property func(r *undoRig)) {
	t.Parallel()
	for seed := range *undoSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { property(newUndoRig(t, seed, mirrored)) })
	}
}

func TestUndoTakesBackAllThatConfinedProgramsDidAndNothingElse(t *testing.T) {
	forUndoSeeds(t, false, func(r *undoRig) {
		pictures := []picture{r.picture()}
		for range 2 {
			r.plan()
			r.meanwhile(func() { r.say("go") })
			pictures = append(pictures, r.picture())
		}
		for _, want := range slices.Backward(pictures[:2]) {
			r.wantIn(r.say("/undo"), "Undo is done")
			r.wantPicture("after an undo", want, notUsers)
			r.wantPicture("after an undo", pictures[2], isUsers)
		}
		r.bash("git fsck --no-dangling; git -C lib fsck --no-dangling")
		r.say("/redo")
		r.say("/redo")
		r.wantPicture("after the redos", pictures[2], notObjects)
		r.wantIn(r.say("/undo 2"), "Undo is done")
		r.wantPicture("after one undo of both turns", pictures[0], notUsers)
		r.wantText(r.bash("find ~/.local -name 'copies-*'"), "")
	})
}

func TestAKillAmongConfinedProgramsLosesNothing(t *testing.T) {
	forUndoSeeds(t, false, func(r *undoRig) {
		before := r.picture()
		r.plan()
		r.meanwhile(func() {
			cmd := r.start(r.agent("go"))
			step := 1 + r.IntN(3)
			testkit.Eventually(r, "a program starts", func() bool { return strings.Count(r.read(sessionLog), `"call_start"`) >= step })
			time.Sleep(time.Duration(r.IntN(60)) * time.Millisecond)
			_, _ = cmd.Process.Kill(), cmd.Wait()
		})
		killed := r.picture()
		r.say("/undo")
		r.wantPicture("after the undo", before, notUsers)
		r.wantPicture("after the undo", killed, isUsers)
		r.say("/redo")
		r.wantPicture("after the redo", killed, notObjects)
	})
}

// The mirror cannot tell who wrote. It brings back what was deleted, and the rest once the user says so.
func TestWithNoListenerUndoLeavesWhatMayBeTheUsers(t *testing.T) {
	forUndoSeeds(t, true, func(r *undoRig) {
		before := r.picture()
		r.plan()
		r.meanwhile(func() { r.say("go") })
		after := r.picture()
		r.say("/undo")
		r.wantPicture("after the undo", after, isUsers)
		r.wantPicture("after the undo", before, func(name string) bool {
			return before[name] != "" && after[name] == "" && filepath.Dir(name) == "."
		})
		r.say("/redo")
		r.wantPicture("after the redo", after, notObjects)
		r.say("/undo all")
		r.wantPicture("after the undo of all", before, notUsers)
	})
}
