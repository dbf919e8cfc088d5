package checkpoint

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"

	"golang.org/x/sys/unix"
)

func TestWhatIsNotCoveredIsNamed(t *testing.T) {
	t.Parallel()
	const repository = "git init -q; echo 1 >a; git add .; git commit -qm a; "
	for _, c := range []struct{ name, setup, script, changed, uncovered string }{
		{"ignored", "mkdir out; echo 1 >.env; printf '.env\\nout' >.gitignore", "echo 2 >.env; rmdir out", "", "git ignores (.env, out)"},
		{"many", "echo '*.o' >.gitignore", "touch {1..7}.o", "", "(1.o, 2.o, 3.o, 4.o, 5.o and 2 more)"},
		{"large", "seq 1000 >big", "echo >>big; echo 1 >a", "a", "very large files (big)"},
		{"grown large", "echo 1 >a", "seq 1000 >a", "a", ""},
		{"grown too large", "echo 1 >a", "seq 9000 >a", "", "very large, unreadable"},
		{"a write under way", "touch .agent-" + strings.Repeat("A", 26) + " .agent-mine", "rm .agent-*", ".agent-mine", ""},
		{"a pipe", "", "mkfifo p", "", "no ordinary file (p)"},
		{"a commit", repository, "git commit -qm b --allow-empty", "", "git's HEAD"},
		{"a branch", repository, "git switch -qc other", "", "git's HEAD"},
		{"packing refs", repository, "git pack-refs --all", "", ""},
		{"a submodule", "git init -q --separate-git-dir ../modules sub; cd sub; " + repository, "cd sub; echo 2 >a; git commit -qam b", "sub/a", "git's HEAD (sub)"},
		{"a linked worktree", repository + "git worktree add -q tree", "git -C tree commit -qm b --allow-empty", "", "git's HEAD (tree)"},
		{"a new repository", "", "git init -q", "", "git's own folder (.git)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			bothWays(t, func(_ *testing.T, r *rig) {
				r.limits.file, r.limits.target = 1000, 10_000
				r.sh(c.setup)
				record := r.call(c.script)
				r.want("changed", r.names(record.Changes), c.changed)
				if c.uncovered == "" {
					r.wantUncovered(record)
				} else {
					r.wantUncovered(record, c.uncovered)
				}
			})
		})
	}
}

// Only its birth time tells a file that was moved into view from a new one, and not every file system keeps that.
func TestFilesMovedIntoViewAreNotDeleted(t *testing.T) {
	const (
		setup = "mkdir data; echo 1 | tee .env data/a ../download a b; printf '/.env\\n/data' >.gitignore"
		moves = "mv .env env.bak; mv data old; mv ../download .; mv a renamed; echo 2 >>renamed; " +
			"mv b b.bak; cp b.bak b; cp -p b copy"
	)
	wantKept := func(r *rig) {
		record := r.call(moves)
		r.wantUncovered(record, "not covered (download, env.bak, old/a)")
		r.undo(record.Changes)
		r.want("left", r.sh("echo * old/*"), "a b download env.bak old old/a\n")
	}
	wantRecoverable := func(r *rig) {
		record := r.call(moves)
		moved := r.picture()
		undone := r.undo(record.Changes)
		r.want("left", r.sh("echo *"), "a b\n")
		r.undo(undone)
		r.wantPicture("after redo", moved)
	}

	t.Run("on this file system", func(t *testing.T) {
		r := newRig(t)
		r.sh(setup)
		time.Sleep(2 * maxClockLag)
		// It is stat that is asked, so that a fault in bornBefore cannot choose the weaker check.
		birth, _ := strconv.Atoi(strings.TrimSpace(r.sh("stat -c %W a 2>/dev/null || stat -f %B a")))
		// On macOS a file that was written within the tick of its birth looks backdated.
		if birth > 0 && (runtime.GOOS != "darwin" || bornBefore(r.path("a"), time.Now())) {
			wantKept(r)
		} else {
			wantRecoverable(r)
		}
	})
	t.Run("with birth times", func(t *testing.T) {
		r := newRig(t)
		r.sh(setup)
		var old []os.FileInfo
		for _, name := range []string{".env", "data/a", "../download", "a", "b"} {
			info, err := os.Lstat(r.path(name))
			r.must(err)
			old = append(old, info)
		}
		r.bornBefore = func(path string, _ time.Time) bool {
			info, err := os.Lstat(path)
			return err == nil && slices.ContainsFunc(old, func(known os.FileInfo) bool { return os.SameFile(known, info) })
		}
		wantKept(r)
	})
	t.Run("without birth times", func(t *testing.T) {
		r := newRig(t)
		r.sh(setup)
		r.bornBefore = func(string, time.Time) bool { return false }
		wantRecoverable(r)
	})
}

func TestRulesAndTheIndexAreFollowedBetweenCommands(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.limits.tick = 0 // so that what was seen is trusted
		r.sh("git init -q; mkdir -p d/e; echo 0 >d/e/a.log")
		for i, step := range []struct{ user, covered string }{
			{"", "d/e/a.log"},
			{"echo '*.log' >.git/info/exclude", ""},
			{"git add -f d", "d/e/a.log"},
			{"git rm -qrf --cached d", ""},
			{"echo '!a.log' >.gitignore", "d/e/a.log"},
			{"echo e/ >d/.gitignore", ""},
			{"rm d/.gitignore", "d/e/a.log"},
		} {
			r.call("true")
			r.sh(step.user)
			r.want("after "+step.user, r.names(r.call("echo "+strconv.Itoa(i)+" >>d/e/a.log").Changes), step.covered)
		}
	})
}

// A second write to a mapped page leaves the file's times alone, just as one in the same tick does.
func TestARewriteThatKeepsSizeAndTimesIsNoticed(t *testing.T) {
	r := newRig(t)
	r.limits.tick = time.Minute
	r.sh("echo 1 >a")
	opened, err := os.OpenFile(r.path("a"), os.O_RDWR, 0)
	r.must(err)
	defer opened.Close()
	page, err := unix.Mmap(int(opened.Fd()), 0, 2, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	r.must(err)
	page[0] = '2'
	watch := r.begin()
	page[0] = '3'
	record := r.end(watch)
	r.must(unix.Munmap(page))
	r.undo(record.Changes)
	r.want("after undo", r.sh("cat a"), "2\n")
}

func TestMoreEventsThanTheKernelQueues(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.sh("mkdir busy quiet; touch busy/a busy/b quiet/c")
		watch := r.begin()
		for i := range 20_000 {
			r.must(os.Chmod(r.path("busy/"+"ab"[i%2:][:1]), 0o644))
		}
		r.sh("echo 1 >quiet/c")
		r.want("changed", r.names(r.end(watch).Changes), "quiet/c")
	})
}

func TestTheRepositoryIsNeitherTouchedNorObeyed(t *testing.T) {
	r := newRig(t)
	r.sh(`git init -q; echo 1 >a.log; git add .; git commit -qm a; echo '*.log' >.gitignore; echo '* filter=x' >.gitattributes
		printf '#!/bin/sh\ntouch %q/../ran' "$PWD" >../spy; chmod +x ../spy; cp ../spy .git/hooks/post-index-change
		for key in core.fsmonitor filter.x.clean filter.x.smudge; do git config $key "$PWD/../spy"; done`)
	const state = "find .git -type f -exec cksum {} + | sort; ls -i .git/index; test ! -e ../ran"
	before := r.sh(state)
	record := r.call("echo 2 >a.log")
	r.want("changed", r.names(record.Changes), "a.log")
	_, err := r.Diff(t.Context(), record.Changes)
	r.must(err)
	r.undo(record.Changes)
	r.want("the repository", r.sh(state), before)
	r.sh("git ls-files; test -e ../ran") // the spy does work
}

func TestAWorkspaceThatCannotBeCopiedStillCoversTargets(t *testing.T) {
	for reason, arrange := range map[string]func(*rig){
		"holds the home folder":       func(r *rig) { r.mirror.dirs.Home = r.path("me") },
		"the agent's own data folder": func(r *rig) { r.mirror.dirs.DataDir = r.dir; r.mirror.dir = r.path("store") },
		"over 3 files":                func(r *rig) { r.limits.entries = 3 },
		"MiB of files":                func(r *rig) { r.limits.total = 7 },
	} {
		r := newRig(t)
		arrange(r)
		r.sh("echo 1 | tee a b c d")
		record := r.call("echo 2 >a")
		r.wantUncovered(record, reason)
		r.want("changed", r.names(record.Changes), "")
		r.want("copied", r.sh("find .. -name 'copies-*'"), "")
		r.undo(r.call("echo 2 >b", "b").Changes)
		r.want("the target", r.sh("cat b"), "1\n")
	}
}

func TestWarmLooksAgainAtAWorkspaceThatWasTooLarge(t *testing.T) {
	r := newRig(t)
	r.limits.entries = 3
	r.wantUncovered(r.call("touch a b c d"), "over 3 files")
	r.sh("rm c d")
	r.Warm()
	r.working.Wait()
	r.want("changed", r.names(r.call("rm a").Changes), "a")
}

func TestLargerFilesGiveWayInACrowdedWorkspace(t *testing.T) {
	r := newRig(t)
	r.limits.total, r.limits.fileIfFull = 1000, 100
	r.sh("seq 200 | tee big bigger; echo 1 >small")
	record := r.call("rm *")
	r.want("changed", r.names(record.Changes), "small")
	r.wantUncovered(record, "very large files (big, bigger)")
}

func TestACommandDoesNotWaitForEver(t *testing.T) {
	r := newRig(t)
	r.limits.copyTimeout = time.Millisecond
	r.mirror.mu.Lock()
	first, second := r.call("echo 1 >a"), r.call("echo 2 >a")
	r.mirror.mu.Unlock()
	r.wantUncovered(first, "to copy")
	r.wantUncovered(second, "to copy")
	r.working.Wait()
	r.limits.copyTimeout = time.Minute
	r.want("once copied", r.names(r.call("echo 3 >a").Changes), "a")
}

func TestTheAgentsDataIsNeverSaved(t *testing.T) {
	dirs := newRig(t).dirs
	dirs.DataDir = dirs.Workspace + "/data"
	r := rigAt(t, dirs)
	r.sh("mkdir data; echo secret >data/key")
	r.want("changed", r.names(r.call("echo secret2 >data/key; echo 1 >a").Changes), "a")
	r.wantUncovered(r.call("echo secret3 >data/key", "data/key"), "private to the agent", "data/key")
	r.want("holding the secret", strings.TrimSpace(r.sh("grep -rl secret data")), "data/key")
}

// Root can read everything, so it would not meet these.
func TestUnreadableThings(t *testing.T) { testkit.AsOrdinaryUser(t, testUnreadableThings) }

func testUnreadableThings(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.sh("mkdir d shut; echo 1 | tee a d/b shut/c locked; chmod 0 shut locked")
		record := r.call("chmod 0 a d; chmod 700 shut")
		r.wantUncovered(record, "(a, d, shut)")
		r.undo(record.Changes)
		r.want("after undo", r.sh("cat d/b; chmod 700 shut; cat shut/c"), "1\n1\n")
	})
}

func TestLargeFilesThatAreCopiedAlreadyGiveWay(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.limits.fileIfFull, r.limits.total = 100, 1000
		r.sh("head -c 900 /dev/zero >big; echo 1 >a")
		r.call("true")
		r.sh("mkdir more; for n in 1 2 3 4 5; do head -c 90 /dev/zero >more/$n; done")
		r.undo(r.call("rm a").Changes)
		r.want("restored", r.sh("cat a"), "1\n")
	})
}

func TestAGrowingLogIsCopiedOnlyAFewTimes(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.sh("head -c 1000000 /dev/urandom >log")
		var record Record
		for range 12 {
			record = r.call("echo more >>log")
		}
		r.wantUncovered(record, "files that keep growing (log)")
		r.want("megabytes kept", r.sh("test $(du -sm ../data | cut -f1) -le 9 && echo few"), "few\n")
	})
}

func TestTheMirrorLeavesTheDiskAReserve(t *testing.T) {
	r := newRig(t)
	r.freeSpace = func(string) int64 { return 20 << 20 }
	r.sh("for n in {1..11}; do dd if=/dev/null of=$n bs=1024 seek=1024 2>/dev/null; done")
	watch := r.begin()
	r.want("refusal", watch.Refusal(), "a copy of the workspace would leave too little of the disk free")
	r.wantUncovered(r.end(watch), "too little of the disk")
}

func TestTheMirrorTakesOnlyDeletionsAndNamedPathsForTheCalls(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 | tee gone named other")
	watch := r.begin()
	watch.Names = func(path string) bool { return path == r.path("named") }
	r.sh("rm gone; echo 2 | tee named new other")
	plan := r.plan(r.end(watch).Changes)
	r.want("restored, and left", r.names(plan.Restore)+"; "+r.names(plan.Unsure), "gone named; new other")
}
