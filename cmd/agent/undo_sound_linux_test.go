package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

func init() { systemPrograms["link-unnamed"] = linkUnnamed }

// linkUnnamed makes a file that gets its name only when it is whole.
func linkUnnamed() {
	fd, err := unix.Open(".", unix.O_TMPFILE|unix.O_WRONLY, 0o644)
	if err == nil {
		err = unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", fd), unix.AT_FDCWD, os.Args[1], unix.AT_SYMLINK_FOLLOW)
	}
	if err != nil {
		panic(err)
	}
}

func TestUndoKeepsWhatWasMovedAsideIfItsNameIsTaken(t *testing.T) {
	r := newRepository(t, "echo 'log*' >.gitignore; echo newer >log; echo older >log.1")
	r.turn("mv log.1 log.2; mv log log.1")
	r.bash("echo fresh >log")
	r.wantIn(r.tell(0, "/undo"), "cannot go back to its old name: log.2", "partly done")
	r.wantText(r.bash("cat log log.1 log.2"), "fresh\nnewer\nolder\n")
	r.tell(0, "/redo")
	r.tell(0, "/undo all")
	r.wantText(r.bash("cat log*"), "newer\nolder\n")
}

func TestUndoTakesBackADatabaseWholeOrNotAtAll(t *testing.T) {
	for name, c := range map[string]struct {
		agent, user string
		open        bool
		said, left  string
	}{
		"left alone":         {"echo 2 | tee db >db-wal", "true", false, "Undo is done", "1\n"},
		"with a new log":     {"echo 2 >db", "echo 3 >db-wal", false, "changed that database: db", "2\n3\n"},
		"with a changed log": {"echo 2 | tee db >db-wal", "echo 3 >db-wal", false, "changed that database: db", "2\n3\n"},
		"changed itself":     {"echo 2 | tee db >db-wal", "echo 3 >db", false, "that database: db-wal", "3\n2\n"},
		"open in a server":   {"echo 2 >db-wal", ": >db-shm", true, "has that database open: db-wal", "1\n2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "echo 1 >db")
			r.turn(c.agent)
			r.bash(c.user)
			if c.open {
				db, err := os.Open(r.path("db"))
				testkit.Must(t, err)
				defer db.Close()
				testkit.Must(t, unix.FcntlFlock(db.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}))
			}
			r.wantIn(r.tell(0, "/undo"), c.said)
			r.wantText(r.bash("cat db db-*al 2>/dev/null || true"), c.left)
		})
	}
}

func TestUndoDeletesNoObjectOfAGitFolderThatHasAnotherName(t *testing.T) {
	const bare = "git clone -q --bare . ~/r.git; git -C ~/r.git worktree add -q "
	for name, c := range map[string]struct{ setup, workspace string }{
		"beside a bare repository": {bare + "~/w", "~/w"},
		"within a bare repository": {bare + "~/r.git/w", "~/r.git/w"},
		"in a submodule":           {"git clone -q . ~/lib; " + gitWithFiles + "submodule add -q ~/lib lib", "lib"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, c.setup)
			r.project = r.path(c.workspace)
			r.turn("echo 2 >a; git commit -qam second")
			r.wantText(r.runTo(0, append(inAuto, "/diff")...), r.bash("git diff HEAD~ | grep -v ^index"))
			r.bash("git branch mine")
			r.wantIn(r.tell(0, "/undo"), "Undo is done")
			r.wantText(r.bash("git fsck --no-dangling; git status -s; git log --format=%s; git show mine:a"), "first\n2\n")
		})
	}
}

const gitWithFiles = "git -c protocol.file.allow=always "

func TestUndoLeavesNoHalfOfARepository(t *testing.T) {
	const update = gitWithFiles + "submodule -q update --init"
	const submodule = "git clone -q . up; " + gitWithFiles + `submodule add -q "$PWD/up" lib; rm -rf .git/modules lib`
	for name, c := range map[string]struct{ setup, agent, user, check, want string }{
		"a submodule that the turn fetched": {submodule, update, "true", update + "; cat lib/a", "1\n"},
		"a new one in which the user staged": {
			"mkdir p; cp a p", "cd p; git init -q; git add .; git commit -qm one", "cd p; echo mine >b; git add b",
			"git --git-dir=p/.git show :b", "mine\n",
		},
		"a branch that another worktree is on": {
			"true", "git branch new", "git worktree add -q ~/w new", "git -C ~/w status -sb", "## new\n",
		},
		"a branch called logs": {
			"git switch -qc logs", "echo 2 >a; git commit -qam second", "git commit -q --allow-empty -m third",
			"git diff --cached --stat", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, c.setup)
			r.turn(c.agent)
			r.bash(c.user)
			r.tell(0, "/undo")
			r.wantText(r.bash(c.check), c.want)
		})
	}
}

func TestUndoKnowsOfNewTimesAndOfFilesThatHadNoName(t *testing.T) {
	r := newRepository(t, "truncate -s 2M big; echo 'big*' >.gitignore")
	before := r.picture()
	r.turn("echo 2 >a; mv big big.2; link-unnamed new; link-unnamed spare; mv spare b; sleep 0.1; touch -cd 2001-01-01 a", "touch -c big.2")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantPicture("after the undo", before, notUsers)
}

func TestASaveAfterTheAgentHasEndedIsNotTheCommands(t *testing.T) {
	r := newRepository(t, "true")
	r.turn("exec 3>>a; echo 2 >&3; sleep 100 >/dev/null 2>&1 &")
	r.bash("touch -d '1 hour ago' ~/.local/share/agent/sessions/s/touched-*; echo mine >>a")
	r.wantIn(r.tell(0, "/undo"), "someone else changed it: a")
	r.wantText(r.read("a"), "1\n2\nmine\n")
}

func TestWhatUndoReplacesInAnIgnoredFileCanBeRead(t *testing.T) {
	r := newRepository(t, "echo local >.gitignore; echo 1 >local")
	r.turn("echo 2 >local")
	r.bash("echo mine >local")
	r.tell(0, "/undo all")
	patches, _ := filepath.Glob(r.path("~/.local/share/agent/sessions/s/replaced-*.patch"))
	r.wantText(fmt.Sprint(len(patches)), "1")
	r.wantText(r.bash("cat local; git apply "+patches[0]+"; cat local"), "1\nmine\n")
}

func TestAnUndoDoesNotFillASmallDiskWithItsPatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("rm -r data"), says("Done."))
	r.needSandbox()
	m := r.mount("--size", fmt.Sprint(50<<20), "--tmpfs", r.home)
	m.want(0, "mkdir -p ~/p/data; cd ~/p; for i in {1..15}; do seq $i 300000 >data/$i; done; sha1sum data/* >~/sums")
	m.want(0, "agent --mode auto -p go")
	m.want(0, "agent -c -p /undo", "Undo is done")
	m.want(0, "sha1sum --quiet -c ~/sums && test $(df -k --output=avail . | tail -1) -gt 15000")
}

func TestUndoBringsBackNoRefToACommitThatIsGone(t *testing.T) {
	r := newRepository(t, "echo 2 >a; git stash -q")
	r.turn("git stash drop")
	r.bash("git gc -q --prune=now")
	r.wantIn(r.tell(0, "/undo"), "git has discarded a commit", "partly done")
	r.bash("git fsck")
}

func TestUndoNamesWhatItLeavesOfGitsFiles(t *testing.T) {
	r := newRepository(t, "true")
	r.turn(`echo 2 >a; git commit -qam second; : >$'c\ndelete d'`)
	r.bash("echo 2 >b; git add b")
	said := r.tell(0, "/undo")
	r.wantIn(said, "It left .git/index.")
	r.wantNotIn(said, "\ndelete d")
}

func TestUndoBringsBackALargeLogThatGrewAfterItWasMoved(t *testing.T) {
	r := newRepository(t, "truncate -s 17M log")
	r.turn("exec 3>>log; mv log log.1; echo more >&3")
	r.tell(0, "/undo")
	r.wantText(r.bash("stat -c '%n %s' log*"), fmt.Sprintln("log", 17<<20))
}

func TestUndoKeepsANewPackageCalledVenv(t *testing.T) {
	r := newRepository(t, "mkdir -p venv src/venv; : >venv/pyvenv.cfg; echo source >src/venv/a.py")
	r.turn("rm -r src/venv/a.py venv/pyvenv.cfg")
	r.wantIn(r.tell(0, "/undo"), "generated folders (venv)")
	r.wantText(r.read("src/venv/a.py"), "source\n")
}

func TestUndoOfTheRemovalOfAnUnreadableFile(t *testing.T) {
	r := newRepository(t, "chmod 0 a")
	r.turn("rm -f a")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantText(r.bash("stat -c %a a; chmod 600 a; cat a"), "0\n1\n")
}

func TestACommandDoesNotTimeOutWhileItWaitsForASuspendedAgent(t *testing.T) {
	r := newRepository(t, "true")
	const line = "touch started; until [ -e go ]; do sleep 0.01; done; sleep 0.5; echo finished | tee a"
	limited := llmtest.Call{Name: "execute_command", Args: map[string]any{"command": line, "timeout": 6}}
	r.model.Push(llmtest.Step{Calls: []llmtest.Call{limited}}, says("Done."))
	agent := r.start(r.command(append(inAuto, "go")...))
	testkit.Eventually(t, "the command starts", func() bool { return r.bash("find . -name started") != "" })
	testkit.Must(t, agent.Process.Signal(unix.SIGSTOP))
	r.bash("sleep 6; touch go")
	testkit.Must(t, agent.Process.Signal(unix.SIGCONT))
	testkit.Must(t, agent.Wait())
	r.wantIn(r.last().ToolResults[0], "finished")
}
