package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// newRepository is a project with one commit, whose commands run confined.
func newRepository(t *testing.T, setup string) *rig {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	r.bash("git init -qb main; echo 1 >a; echo 1 >b; git add .; git commit -qm first; " + setup)
	return r
}

var inAuto = []string{"--mode", "auto", "--session", "s", "-p"}

// turn runs some lines as one turn's commands.
func (r *rig) turn(lines ...string) {
	r.Helper()
	for _, line := range lines {
		r.model.Push(shell(line))
	}
	r.model.Push(says("Done."))
	r.tell(0, "go")
}

func (r *rig) tell(status int, message string) string {
	r.Helper()
	return r.lastError(status, append(inAuto, message)...)
}

// turnWhile runs a command, and a line of the user's after that has done its work but before it has ended.
func (r *rig) turnWhile(command, user string) {
	r.Helper()
	r.model.Push(shell(command+"; : >/tmp/started; until [ -e /tmp/saved ]; do sleep 0.01; done"), says("Done."))
	agent := r.start(r.command(append(inAuto, "go")...))
	testkit.Eventually(r, "the agent has noted how the command left each file", func() bool {
		journal := r.bash("cd ~/.local/share/agent/sessions/s && cat tmp/*/started touched-* || true")
		return strings.Count(journal, `"change"`) == 2*strings.Count(journal, `"left"`) && !strings.Contains(journal, "No such")
	})
	r.bash(user + "; cd ~/.local/share/agent/sessions/s/tmp/*; touch saved")
	testkit.Must(r, agent.Wait())
}

func TestUndoLeavesASaveToAFileThatTheCommandHadWritten(t *testing.T) {
	for name, save := range map[string]string{"in place": "echo mine >a", "by a rename": "echo mine >c; mv c a"} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "true")
			r.turnWhile("echo 2 | tee a >b", save)
			r.wantIn(r.tell(0, "/undo"), "someone else changed it: a", "partly done")
			r.wantText(r.bash("cat a b"), "mine\n1\n")
		})
	}
}

func TestUndoBringsBackTheUsersSaveThatALaterCommandDeleted(t *testing.T) {
	r := newRepository(t, "true")
	r.turn("echo draft >new")
	r.bash("echo mine >>new")
	r.turn("rm new")
	r.tell(0, "/undo 2")
	r.wantText(r.read("new"), "draft\nmine\n")
}

func TestTheUsersNewConfigurationStaysAndABackgroundProcessesDoesNot(t *testing.T) {
	r := newRepository(t, `echo 'protect "**/*.lock"' >~/.agentrc.lua`)
	r.turnWhile("sh -c 'touch theirs.$0' lock", "echo {} >.mcp.json; touch mine.lock")
	r.wantText(r.bash("ls -A"), ".git\n.mcp.json\na\nb\nmine.lock\n")
	r.bash("rm .mcp.json")
	r.write("plant", "until [ -e /tmp/go ]; do sleep 0.01; done; touch late.lock /tmp/done")
	r.turn("sh plant >/dev/null 2>&1 &", "touch /tmp/go; until [ -e /tmp/done ]; do sleep 0.01; done")
	r.wantNotIn(r.bash("ls"), "late.lock")
}

func TestALargeFileIsKeptWithoutACopyAndComesBackAsItself(t *testing.T) {
	r := newRepository(t, "mkdir data; truncate -s 5G data/huge; ln data/huge ~/witness; rm ~/witness")
	inode := r.bash("stat -c '%i %h' data/huge")
	r.turn("mv data moved", "rm -r moved")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantText(r.bash("stat -c '%i %h' data/huge"), inode)
	r.wantIn(r.tell(0, "/redo"), "Redo is done")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantText(r.bash("stat -c '%i %h' data/huge"), inode)
}

func TestWhatCannotBeKeptIsAskedAboutAtThatMoment(t *testing.T) {
	r := newRepository(t, "truncate -s 5G huge; cp huge other")
	r.turn("echo 2 >a; echo short >huge; echo more >>other")
	r.wantIn(r.last().ToolResults[0], "huge cannot be kept for undo", "nobody can be asked")
	r.wantText(r.bash("cat a; stat -c %s huge"), fmt.Sprintf("2\n%d\n", 5<<30))
	r.wantIn(r.tell(0, "/undo"), "what was added to very large files (other)", "partly done")

	e := r.ide("--mode", "auto")
	e.willAnswer("n", "y")
	r.model.Push(shell("echo 1 >huge"), shell("echo 2 >huge; echo 2 >other"), says("Done."))
	e.open().say("go")
	r.wantIn(r.last().ToolResults[0], "the user declined")
	r.wantIn(asJSON(e.questions()[1]), "huge cannot be kept for undo")
	r.wantText(fmt.Sprint(len(e.questions()), r.bash("cat huge other")), "22\n2\n")
}

func TestASmallDiskIsNotFilledAndNothingIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("rm -r data"), shell("echo 1 >>db; for f in keep/*; do echo >$f; done"), says("Done."))
	r.needSandbox()
	m := r.mount("--size", fmt.Sprint(80<<20), "--tmpfs", r.home)
	m.want(0, `mkdir -p ~/p/{data,keep}; cd ~/p; head -c 15M /dev/urandom >db
		for i in {1..60}; do head -c 500K /dev/urandom >data/$i; done
		for i in {1..30}; do head -c 500K /dev/urandom >keep/$i; done; sha1sum db */* >~/sums`)
	m.want(0, "agent --mode auto -p go")
	r.wantIn(r.last().ToolResults[1], "cannot be kept for undo", "too little of the disk")
	m.want(0, "test ! -e data && test $(df -k --output=avail . | tail -1) -gt 7000")
	m.want(0, "agent -c -p /undo", "Undo is done")
	m.want(0, "sha1sum --quiet -c ~/sums")
}

func TestGeneratedFoldersAreNotKeptAndUndoSaysSo(t *testing.T) {
	r := newRepository(t, `mkdir -p node_modules/x dist build src/target; echo 1 | tee node_modules/x/a dist/a build/a src/target/a
		printf 'dist\nbuild\n' >.gitignore; git add -f build`)
	r.turn("rm -r node_modules dist build src; mv a dist")
	r.wantIn(r.tell(0, "/undo"), "generated folders (dist, node_modules)", "partly done")
	r.wantText(r.bash("cat a build/a src/target/a; ls"), "1\n1\n1\na\nb\nbuild\nsrc\n")
}

func TestWhatIsMovedIntoAGeneratedFolderIsKept(t *testing.T) {
	r := newRepository(t, "mkdir data node_modules; echo data >.gitignore; echo precious >data/a")
	r.turn("mv data node_modules; rm -r node_modules")
	r.tell(0, "/undo")
	r.wantText(r.read("data/a"), "precious\n")
}

func TestUndoOfACommit(t *testing.T) {
	const commit = "echo 2 >a; git commit -qam second"
	for name, c := range map[string]struct{ user, said, log, a string }{
		"after an editor's git status": {"touch b; git status", "Undo is done", "first\n", "1\n"},
		"that was pushed":              {"git update-ref refs/remotes/origin/main HEAD", "has been pushed", "first\n", "1\n"},
		"with the user's on top":       {"echo 2 >b; git commit -qam third", "changed it: .git", "third\nsecond\nfirst\n", "1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "true")
			r.turn(commit)
			r.wantText(r.runTo(0, append(inAuto, "/diff")...), r.bash("git diff HEAD~ | grep -v ^index"))
			r.bash(c.user)
			r.wantIn(r.tell(0, "/undo"), c.said)
			r.wantText(r.bash("git fsck --no-dangling; git log --format=%s; cat a"), c.log+c.a)
			if c.log == "first\n" {
				r.wantText(r.bash("git status -s"), "")
			}
		})
	}
}

func TestUndoDoesNotMixTwoBranches(t *testing.T) {
	for name, c := range map[string]struct{ agent, user string }{
		"the user has switched":             {"rm b", "git commit -qam gone; git switch -q old"},
		"the user has committed on the new": {"git switch -q old", "echo 3 >c; git add c; git commit -qm mine"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "git switch -qc old; git rm -q b; git commit -qm old; git switch -q main")
			r.turn(c.agent)
			r.bash(c.user)
			r.wantIn(r.tell(exitFailure, "/undo"), "nothing was changed", "branch old")
			r.wantText(r.bash("git status -sb"), "## old\n")
			r.tell(0, "/undo all")
			r.wantText(r.read("b"), "1\n")
		})
	}
}

func TestARevertDoesNotMixTwoBranches(t *testing.T) {
	r := newRepository(t, "git switch -qc old; git rm -q b; git commit -qm old; git switch -q main")
	r.write("~/.agentrc.lua", `verify { "test -e b", attempts = 0, revert = true }
		on("after_tool_use", function() sh "git commit -qam gone; git switch -q old" end)`)
	r.model.Push(shell("rm b"), says("Done."))
	r.tell(3, "go")
	r.wantText(r.bash("git status -sb"), "## old\n")
}

func TestAFileThatWasOpenBeforeTheTurnGoesBackToTheTurnsStart(t *testing.T) {
	r := newRepository(t, "true")
	r.write("serve", "exec 3>>log; for n in 1 2; do until [ -e /tmp/$n ]; do sleep 0.01; done; echo $n >&3; touch /tmp/did$n; done")
	step := func(n string) llmtest.Step {
		return shell("touch /tmp/" + n + "; until [ -e /tmp/did" + n + " ]; do sleep 0.01; done")
	}
	r.model.Push(shell("sh serve >/dev/null 2>&1 &"), step("1"), says("One."), step("2"), says("Two."))
	session := r.ide("--mode", "auto").open()
	session.say("first")
	session.say("second")
	r.wantText(r.read("log"), "1\n2\n")
	testkit.Must(t, os.Rename(r.path("serve"), r.path("served")))
	r.wantIn(r.lastError(0, "-c", "-p", "/undo"), "restore log")
	r.wantText(r.read("log"), "1\n")
}

func TestTheMirrorIsMadeOnlyWhenNeededAndSaysWhatItLacks(t *testing.T) {
	r := newRepository(t, `mkdir data patients; echo 1 >data/a; echo dummy-patient >patients/a; echo dummy-venv >.env.big
		echo data >.gitignore; mkdir -p ~/.config/git; echo .env.big >~/.config/git/ignore
		echo 'allow_commands "rm *"; deny_dir "patients"' >~/.agentrc.lua`)
	r.model.Push(call("read_file", "path", "a"), says("Read."), shell("rm -r data b"), says("Done."))
	r.runTo(0, "--mode", "edit", "-p", "read")
	r.wantText(r.bash("find ~/.local -name 'copies-*'"), "")
	said := r.lastError(0, "--mode", "edit", "-p", "go")
	before, _, _ := strings.Cut(said, "execute_command")
	r.wantIn(before, "undo will not cover what this command does to data ")
	r.wantText(r.bash("grep -rl dummy- ~/.local || true"), "")
}

func TestManyFilesAreMovedAndMadeAndShownAndTakenBack(t *testing.T) {
	r := newRepository(t, "mkdir old; seq 400 | split -l 1 - old/")
	before := r.picture()
	r.turn("mv old new; seq 1001 1400 | split -l 1 - made-")
	diff := r.runTo(0, append(inAuto, "/diff")...)
	r.wantText(fmt.Sprint(strings.Count(diff, "\nnew file"), strings.Count(diff, "\ndeleted file")), "800 400")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantPicture("after the undo", before, notUsers)
}

func TestUndoTakesBackAnEditThatAConfinedCommandChangedMeanwhile(t *testing.T) {
	r := newRepository(t, "true")
	r.write("~/.agentrc.lua", `on("after_tool_use", function(name)
		if name == "edit_file" then agent.call("execute_command", { command = "echo formatted >>a" }) end
	end)`)
	r.model.Push(call("edit_file", "path", "a", "old_string", "1", "new_string", "2"), says("Done."))
	r.tell(0, "go")
	r.wantText(r.read("a"), "2\nformatted\n")
	r.wantIn(r.tell(0, "/undo"), "Undo is done")
	r.wantText(r.read("a"), "1\n")
}
