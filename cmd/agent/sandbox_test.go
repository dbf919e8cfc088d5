package main

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// unattended has the model take some steps in a mode, with nobody to ask, and returns their results.
func (r *rig) unattended(mode string, steps ...llmtest.Step) []string {
	r.Helper()
	r.model.Push(append(steps, says("done"))...)
	if stdout, stderr, _ := r.run("--mode", mode, "-p", "go"); stdout != "done\n" {
		r.Fatalf("%q, %s", stdout, stderr)
	}
	return r.last().ToolResults
}

func unsandboxed(command string) llmtest.Step {
	return llmtest.Step{Calls: []llmtest.Call{{Name: "execute_command", Args: map[string]any{"command": command, "unsandboxed": true}}}}
}

func TestAutoRunsCommandsInTheSandbox(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	r.write(".env", "TOKEN=hunter2\n")
	r.write("~/.agentrc.lua", `allow_commands { "./exempt", sandbox = false }`)
	r.write("exempt", "#!/bin/sh\ntouch ~/exempt\n")
	results := r.unattended("auto",
		shell("echo a > a && cat a"), shell("touch ~/outside"), shell(`f=.env; cat "$f"`), shell(`f=.agentrc.lua; echo > "$f"`),
		unsandboxed("touch ~/outside"), shell("./exempt"))
	r.wantIn(results[0], "a\n")
	r.wantIn(results[1], "only the workspace", "unsandboxed = true")
	r.wantIn(results[2], "hidden")
	r.wantIn(results[3], map[string]string{"linux": "took back .agentrc.lua", "darwin": "not permitted"}[runtime.GOOS])
	r.wantIn(results[4], "outside the sandbox", "sandbox = false")
	r.wantNotIn(strings.Join(results, ""), "hunter2")
	if r.exists("~/outside") || r.exists(".agentrc.lua") || !r.exists("a") || !r.exists("~/exempt") {
		t.Errorf("the files are wrong after %q", results)
	}
}

func TestCommandsAndFileToolsShareTheSessionsTemp(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can put another folder at /tmp")
	}
	r := newRig(t)
	r.needSandbox()
	r.write("~/notes", "the user's notes")
	users, err := os.CreateTemp("/tmp", "users-")
	testkit.Must(t, err)
	testkit.Must(t, users.Close())
	defer os.Remove(users.Name())
	dir := users.Name() + "-own"
	call := func(tool string, args map[string]any) llmtest.Step {
		return llmtest.Step{Calls: []llmtest.Call{{Name: tool, Args: args}}}
	}
	write := func(path string) llmtest.Step {
		return call("write_file", map[string]any{"path": path, "content": "echo ran"})
	}
	read := func(path string) llmtest.Step { return call("read_file", map[string]any{"path": path}) }
	results := r.unattended("auto",
		write(dir+"/a.sh"), shell("cd "+dir+" && sh a.sh > out && ln -s ~/notes file && ln -s ~ home && ln -s ../../.. up"),
		read(dir+"/out"), call("grep", map[string]any{"pattern": "^ran", "path": dir}), shell("cat "+users.Name()),
		read(users.Name()), read(dir+"/file"), write(dir+"/home/made"), read(dir+"/up/events.jsonl"), write(dir+"/up/made"))
	r.wantIn(results[2], "ran")
	r.wantIn(results[3], dir+"/out:1:ran")
	r.wantIn(results[4], "does not show "+users.Name())
	r.wantIn(results[5], "outside the workspace")
	for _, result := range results[6:] {
		r.wantIn(result, "really")
	}
	r.wantNotIn(strings.Join(results, ""), "the user's notes")
	if _, err := os.Lstat(dir); err == nil || r.exists("~/made") {
		t.Error("something was written outside the session's folder")
	}

	r.model.Push(shell("sh "+dir+"/a.sh | tr a u"), says("done"))
	r.run("--mode", "auto", "--continue", "-p", "go")
	r.wantIn(r.last().ToolResults[len(results)], "run\n")
	r.wantIn(r.unattended("auto", shell("cat "+dir+"/out"))[0], "No such file")
}

func TestACommandMayStartInTheSessionsTemp(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can put another folder at /tmp")
	}
	r := newRig(t)
	r.needSandbox()
	users, err := os.MkdirTemp("/tmp", "users-")
	testkit.Must(t, err)
	defer os.Remove(users)
	own := users + "-own"
	in := func(dir string, unsandboxed bool) llmtest.Step {
		args := map[string]any{"command": "pwd | tr / +", "cwd": dir, "unsandboxed": unsandboxed}
		return llmtest.Step{Calls: []llmtest.Call{{Name: "execute_command", Args: args}}}
	}
	results := r.unattended("auto", shell("mkdir "+own+" && ln -s /usr "+own+"/link"),
		in("/tmp", false), in(own, false), in(own, true), in(own+"/link", false), in(users, false))
	r.wantIn(results[1], "+tmp\n")
	r.wantIn(results[2], strings.ReplaceAll(own, "/", "+"))
	for _, result := range results[3:] {
		r.wantIn(result, "outside the workspace")
	}
}

func TestFileToolsReadWhatCommandsDownloaded(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lays a folder over a cache")
	}
	r := newRig(t)
	r.needSandbox()
	r.write("~/notes", "the user's notes")
	const lib = "~/.m2/repository/lib"
	call := func(tool string, args map[string]any) llmtest.Step {
		return llmtest.Step{Calls: []llmtest.Call{{Name: tool, Args: args}}}
	}
	read := func(path string) llmtest.Step { return call("read_file", map[string]any{"path": path}) }
	results := r.unattended("auto",
		shell("mkdir -p "+lib+" && cd "+lib+" && echo class Lib > a.java && ln -s ~/notes link"),
		read(lib+"/a.java"), call("grep", map[string]any{"pattern": "class", "path": lib}), shell("cat "+lib+"/a.java"),
		read(lib+"/link"), call("edit_file", map[string]any{"path": lib + "/a.java", "old_string": "Lib", "new_string": "x"}))
	r.wantIn(results[1], "class Lib")
	r.wantIn(results[2], lib+"/a.java:1:class Lib")
	r.wantIn(results[3], "class Lib")
	r.wantIn(results[4], "outside the workspace")
	r.wantIn(results[5], "outside the workspace")
}

func TestTheModelIsToldOfTheSandboxBeforeItsFirstCall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	r.unattended("auto")
	r.wantIn(string(r.last().Body), "run in a sandbox", "no network")
	r.unattended("edit")
	r.wantNotIn(string(r.last().Body), "run in a sandbox")
	r.write("~/.agentrc.lua", `sandbox { network = true }`)
	r.unattended("auto")
	r.wantIn(string(r.last().Body), "It has the network")
}

func TestAnApprovedCommandLeavesTheSandboxOnlyIfItAskedTo(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch ~/first"), unsandboxed("touch ~/second"), says("all done"))
	r.needSandbox()
	r.write("~/.agentrc.lua", `ask_commands "touch ~/first"`)
	c := r.repl("--mode", "auto")
	c.Type("go\r")
	c.answer("first", "y")
	c.answer("outside the sandbox", "y")
	c.WaitFor("all done")
	c.idle()
	c.quit()
	if r.exists("~/first") || !r.exists("~/second") {
		t.Errorf("the files are wrong after %q", r.last().ToolResults)
	}
}

func TestThePromptSwitchesToAutoAndConfinesThatCommandToo(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch first ~/outside"), shell("touch second"), says("all done"))
	r.needSandbox()
	c := r.repl()
	c.Type("go\r")
	c.answer("switch to auto mode", "s")
	c.WaitFor("all done")
	c.idle()
	c.quit()
	if !r.exists("first") || !r.exists("second") || r.exists("~/outside") {
		t.Errorf("the files are wrong after %q", r.last().ToolResults)
	}
}

func TestCommandsMayChangeInstructionsAndTheUserIsTold(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("git switch -q other"), shell("git mv template starter"), shell("echo more >> CLAUDE.md"), says("done"))
	r.needSandbox()
	r.write("AGENTS.md", "one")
	r.write("template/AGENTS.md", "two")
	r.write(".gitignore", "CLAUDE.md")
	r.bash("git init -q; git add .; git commit -qm a; git branch other; echo three > AGENTS.md; git commit -qam b")
	_, stderr, _ := r.run("--mode", "auto", "-p", "go")
	r.wantIn(stderr, "ran: AGENTS.md", "ran: starter/AGENTS.md", "ran: CLAUDE.md")
	r.wantText(r.bash("cat AGENTS.md starter/AGENTS.md CLAUDE.md"), "onetwomore\n")
}

func TestReadOnlyCommandsRunUnaskedInEveryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"ask", "edit", "auto", "read"} {
		r := newRig(t)
		r.needSandbox()
		r.write(".env", "TOKEN=hunter2\n")
		r.write("a", "TOKEN is read here\n")
		r.bash("git init -q; git add .; git commit -qm first")
		results := r.unattended(mode, shell("grep -r TOKEN . | sort"), shell("git status"), shell("git show HEAD:.env"))
		r.wantIn(results[0], "TOKEN is read here")
		r.wantIn(results[1], "working tree clean")
		r.wantNotIn(strings.Join(results, ""), "hunter2")
	}
}

func TestAutoRefusesToStartWithoutASandbox(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a"), says("done"))
	r.needSandbox()
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap can be made to fail")
	}
	r.write("~/bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1\n")
	r.env = append(r.env, "PATH="+r.path("~/bin")+":"+strings.TrimSpace(r.bash("echo $PATH")))
	_, stderr, status := r.run("--mode", "auto", "-p", "go")
	r.wantIn(stderr, "No permissions", "user namespaces", "--no-sandbox")
	if status != exitUsage || r.exists("a") {
		t.Errorf("status %d", status)
	}
	if _, stderr, status = r.run("--mode", "auto", "--no-sandbox", "-p", "go"); status != 0 || !r.exists("a") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestASubagentInANarrowerModeStaysInTheSandbox(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("./build"), says("done"))
	r.needSandbox()
	r.write("build", "#!/bin/sh\ntouch inside ~/outside\n")
	r.write("~/.agentrc.lua", `allow_commands "./build"
		skill "narrow" { run = function() agent.run("go", { mode = "edit" }) end }`)
	r.run("--mode", "auto", "-p", "/narrow")
	if !r.exists("inside") || r.exists("~/outside") {
		t.Errorf("the files are wrong after %q", r.last().ToolResults)
	}
}

func TestASandboxThatBreaksLaterLetsNoCommandOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap can be made to fail")
	}
	bwrap, err := exec.LookPath("bwrap")
	testkit.Must(t, err)
	r.write("~/bin/bwrap", "#!/bin/sh\nexec "+bwrap+` "$@"`)
	r.env = append(r.env, "PATH="+r.path("~/bin")+":"+strings.TrimSpace(r.bash("echo $PATH")))
	r.wantIn(r.unattended("auto", shell("echo works"))[0], "works")
	// This one passes the check at start-up, and fails from then on.
	used := r.path("~/used")
	r.write("~/bin/bwrap", "#!/bin/sh\ntest -e "+used+" && exit 1\n: >"+used+"\nexec "+bwrap+` "$@"`)
	r.wantIn(r.unattended("auto", shell("touch a"))[0], "the sandbox could not be set up")
	_, stderr, status := r.run("--mode", "auto", "-p", "go")
	r.wantIn(stderr, "bubblewrap does not work here")
	if status != exitUsage || r.exists("a") {
		t.Errorf("status %d", status)
	}
}

func TestTheModelsCommitIsNotTheUsersInALaterSandbox(t *testing.T) {
	t.Parallel()
	const commit = `git update-index --add --cacheinfo "100644,$(echo planted | git hash-object -w --stdin),locked" &&
		git branch side "$(git commit-tree -m side "$(git write-tree)")" && git read-tree HEAD`
	for _, next := range []string{"/reload", "/apart"} {
		r := newRig(t, shell(commit), says("committed"), shell(`f=locked; git show "side:$f" > "$f"`), says("copied"))
		r.needSandbox()
		r.write("a", "")
		r.bash("git init -q; git add .; git commit -qm first")
		r.write(".agentrc.lua", `protect "locked"
			skill "apart" { run = function() return agent.run("go", { worktree = true }).text end }`)
		c := r.repl("--mode", "auto", "--trust")
		c.say("first", "committed")
		if next == "/reload" {
			c.say(next, "Reloaded")
			next = "second"
		}
		c.say(next, "copied")
		c.quit()
		r.wantText(r.bash("git show side:locked"), "planted\n")
		r.wantIn(strings.Join(r.last().ToolResults, ""), "took back locked")
	}
}
