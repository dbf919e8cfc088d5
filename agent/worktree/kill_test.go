package worktree_test

import (
	"bufio"
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/agent/worktree"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/safewrite"
)

const agentVariable = "WORKTREE_TEST_AGENT"

// TestMain doubles as an agent that opens, changes and closes a worktree until it is killed.
func TestMain(m *testing.M) {
	workspace := os.Getenv(agentVariable)
	if workspace == "" {
		m.Run()
		return
	}
	spec := worktree.Spec{
		Dirs:     paths.Dirs{Workspace: workspace, Dir: workspace},
		Launcher: proc.NewLauncher(workspace, os.Environ()), Dir: os.Args[1], State: os.Args[2],
	}
	fmt.Println("started")
	for {
		tree, err := worktree.Open(context.Background(), spec)
		if err == nil {
			err = os.WriteFile(filepath.Join(spec.Dir, os.Args[3]), nil, 0o644)
			fmt.Println("written")
		}
		if os.Args[3] == "idle" {
			time.Sleep(time.Minute)
		}
		if err != nil || tree.Close() != nil {
			fmt.Println("failed", err)
			return
		}
	}
}

// kill runs that agent until some time after it says a word, and reports whether it wrote its file.
func (r *rig) kill(name, file, word string, delay time.Duration) bool {
	spec := r.spec(name)
	cmd := exec.Command(os.Args[0], spec.Dir, spec.State, file)
	cmd.Env = append(r.Launcher.Environ(), agentVariable+"="+r.Workspace)
	out, err := cmd.StdoutPipe()
	must(r.t, err)
	must(r.t, cmd.Start())
	said := ""
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if said += lines.Text() + "\n"; lines.Text() == word {
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}
	}
	if cmd.Wait() == nil {
		r.t.Fatalf("the agent ended by itself: %s", said)
	}
	return strings.Contains(said, "written")
}

func TestAKillAtAnyMomentLosesNothing(t *testing.T) {
	t.Parallel()
	r, random := newRig(t), rand.New(rand.NewPCG(1, 4))
	r.Put("main.go", "uncommitted\n")
	for round := range 6 {
		name := fmt.Sprint("w", round)
		var written []string
		for i := range 4 {
			file, word := fmt.Sprint("file", i), []string{"started", "written"}[i%2]
			if r.kill(name, file, word, time.Duration(random.IntN(30_000))*time.Microsecond) {
				written = append(written, file)
			}
		}
		tree, dir := r.open(name)
		text := r.patch(tree)
		for _, file := range written {
			if !strings.Contains(text, file) {
				t.Errorf("round %d lost %s:\n%s", round, file, text)
			}
		}
		if status := r.git(dir, "status", "--porcelain", "-uno"); status != " M main.go\n" || strings.Contains(text, "main.go") {
			t.Errorf("round %d: got the status %q and\n%s", round, status, text)
		}
		must(t, tree.Close())
	}
	r.wantNoWorktrees()
}

func TestALeftWorktreeIsMended(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, lost := range []string{"trees/w/.git", "work/.git/worktrees", "trees/w.worktree"} {
		r.kill("w", "idle", "written", 0)
		kept := r.Put(r.spec("w").Dir+"/ignored.log", "")
		must(t, os.RemoveAll(filepath.Join(r.root, lost)))
		tree, dir := r.open("w")
		r.wantChanged(r.patch(tree), "idle")
		if status := r.git(dir, "status", "--porcelain"); status != "?? idle\n" || !exists(kept) {
			t.Errorf("without %s: got %q", lost, status)
		}
		must(t, tree.Close())
		r.wantNoWorktrees()
	}
}

func TestNoSpareFileReachesThePatch(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	tree, dir := r.open("w")
	spare := func() string { return safewrite.SparePrefix + cryptorand.Text() }
	for _, name := range []string{spare(), "sub/" + spare(), spare() + "/inner", ".agent-config", "sub/real"} {
		r.Put(dir+"/"+name, "x")
	}
	r.git(dir, "add", "sub")
	r.wantChanged(r.patch(tree), ".agent-config sub/real")
}

func TestSweep(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	trees := filepath.Join(r.root, "trees")
	for _, name := range []string{"deep/old", "recent", "touched"} {
		r.kill(name, "idle", "written", 0)
	}
	r.open("open")
	r.Put(trees+"/foreign/file", "")
	r.Put(trees+"/foreign.worktree", `{"record": "/"}`)
	old := unix.NsecToTimeval(time.Now().Add(-8 * 24 * time.Hour).UnixNano())
	must(t, filepath.WalkDir(trees, func(path string, _ fs.DirEntry, _ error) error {
		if path == trees+"/recent.worktree" || path == trees+"/touched/main.go" {
			return nil
		}
		return unix.Lutimes(path, []unix.Timeval{old, old})
	}))

	worktree.Sweep(trees)
	listed := r.git(r.Workspace, "worktree", "list")
	for name, stays := range map[string]bool{"deep/old": false, "recent": true, "touched": true, "open": true} {
		if dir := r.spec(name).Dir; exists(dir) != stays || exists(dir+".worktree") != stays || strings.Contains(listed, dir) != stays {
			t.Errorf("%s should stay: %v; git lists\n%s", name, stays, listed)
		}
	}
	if !exists(trees+"/foreign/file") || !exists(trees+"/foreign.worktree") {
		t.Error("what is not ours was removed")
	}
	_, err := worktree.Open(t.Context(), r.spec("deep/old"))
	wantError(t, err, "removed before its changes were saved")
}
