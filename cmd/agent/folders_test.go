package main

import (
	"runtime"
	"testing"
)

func TestAProjectBelowADotfilesRepositoryIsItsOwnWorkspace(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("grep", "pattern", "one"), call("write_file", "path", "b", "content", "two"), says("done"))
	r.write("~/.gitignore", "*\n")
	r.write("~/site/a", "one\n")
	r.bash("git init -q ~")
	_, stderr, status := r.run("-C", r.path("~/site"), "--mode", "edit", "-p", "go")
	r.wantIn(r.last().ToolResults[0], "a:1:one")
	if status != 0 || !r.exists("~/site/b") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestWorkFollowsARenamedLaunchFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells where a folder went")
	}
	r := newRig(t, shell("mkdir ../lib && git mv ../sub ../lib/pkg"), shell("touch a"),
		call("write_file", "path", "b", "content", "x"), shell("cat ../private/c"), says("done"))
	r.needSandbox()
	r.write("~/.agentrc.lua", `deny_dir "`+r.path("lib/private")+`"
		on("turn_end", function() sh "touch hooked" end)`)
	r.bash("git init -q; mkdir sub; touch sub/.keep; git add sub")
	r.run("-C", r.path("sub"), "--mode", "auto", "-p", "go")
	r.wantText(r.bash("ls . lib/pkg"), ".:\nlib\n\nlib/pkg:\na\nb\nhooked\n")
	r.wantIn(r.last().ToolResults[3], "deny_dir")
}

func TestCommandsCanLeaveADeletedLaunchFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("rmdir ../sub"), shell("touch a"),
		call("execute_command", "command", "touch b", "cwd", ".."), says("done"))
	r.needSandbox()
	r.bash("git init -q; mkdir sub")
	r.run("-C", r.path("sub"), "--mode", "auto", "-p", "go")
	r.wantIn(r.last().ToolResults[1], "no longer exists; pass cwd")
	r.wantText(r.bash("ls"), "b\n")
}
