package main

import (
	"strings"
	"testing"
)

// repositoryRig has a repository in the folder "shop", so that its worktrees lie in the test's own folder too.
func repositoryRig(t *testing.T) *rig {
	r := newRig(t)
	r.write("shop/src/a.txt", "committed\n")
	r.project = r.path("shop")
	r.bash("git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first")
	return r
}

func TestAWorktreeKeepsTheWorkApart(t *testing.T) {
	t.Parallel()
	r := repositoryRig(t)
	const tree = "../shop.worktrees/cents/"
	r.write("src/a.txt", "not committed\n")
	r.write(".git/hooks/post-checkout", "#!/bin/sh\ntouch ~/hooked\n")
	r.model.Push(writes("new.txt", "x"), says("Made."), writes("later.txt", "x"), says("Again."), says("Last."))
	c := r.terminal("-C", "src", "--mode", "edit", "--session", "s", "--worktree", "cents", "make it")
	c.WaitFor("Made.")
	c.idle()
	c.quit()
	c.awaitWords("on the branch cents")
	c.awaitWords("agent --worktree cents --continue")
	r.wantText(r.read(tree+"src/a.txt")+r.read(tree+"src/new.txt"), "committed\nx")
	r.wantText(r.bash("git -C "+tree+" branch --show-current; git status --short"), "cents\n M src/a.txt\n")

	// The main checkout has the same names, but is no copy of the worktree.
	r.runTo(0, "--resume", "s", "--mode", "edit", "-p", "more")
	if !r.exists(tree+"src/later.txt") || r.exists("~/hooked") {
		t.Errorf("the resumed session wrote there: %v, the hook ran: %v", r.exists(tree+"src/later.txt"), r.exists("~/hooked"))
	}
	r.runTo(0, "-w", "cents", "-c", "-p", "last")
	r.wantIn(r.told(), "make it", "more")
}

func TestAWorktreeNeedsNoName(t *testing.T) {
	t.Parallel()
	r := repositoryRig(t)
	r.model.Push(says("ok"))
	r.runTo(0, "--worktree", "fix the tests")
	r.runTo(0, "-w", "-p", "/cwd")
	r.wantIn(r.told(), "fix the tests")
	if listed := r.bash("git worktree list"); strings.Count(listed, "[agent-") != 2 {
		t.Errorf("the worktrees are:\n%s", listed)
	}
}

func TestAWorktreeThatCannotBeMadeSaysWhy(t *testing.T) {
	t.Parallel()
	r := repositoryRig(t)
	refusal := func(name string) string { return r.lastError(exitUsage, "--worktree="+name, "-p", "/cwd") }
	r.write("../shop.worktrees/taken/mine", "x")
	r.wantIn(refusal("../out"), "cannot name a branch")
	r.wantIn(refusal("--force"), "cannot name a branch")
	r.wantIn(refusal("taken"), "is no worktree of this repository")
	r.wantIn(refusal(strings.TrimSpace(r.bash("git branch --show-current"))), "already")
	r.wantIn(r.lastError(exitUsage, "--worktree=x", "check"), "does not go with")

	r.bash(`git config filter.own.smudge "touch ~/filtered"; echo '* filter=own' >.git/info/attributes`)
	r.wantIn(refusal("x"), "filter.own.smudge")
	if r.exists("~/filtered") {
		t.Error("the repository's filter ran")
	}
	r.project = t.TempDir()
	r.wantIn(refusal("x"), "not a git repository")
}
