package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

func (r *rig) example(name string) string {
	path, err := filepath.Abs(filepath.Join("../../examples", name))
	if err != nil {
		r.Fatal(err)
	}
	return path
}

const commitAll = "git init -q; git add --all; git commit -qm first"

func TestEachExampleIsRunAndListed(t *testing.T) {
	tests, err := filepath.Glob("*_test.go")
	if err != nil {
		t.Fatal(err)
	}
	sources := readDoc(t, "cmd/agent/testdata/script/examples.txtar")
	for _, name := range tests {
		sources += readDoc(t, "cmd/agent/"+name)
	}
	err = fs.WalkDir(os.DirFS("../../examples"), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "plugins" {
			return fs.SkipDir // TestExamplePluginsPassTheirTests has those
		}
		if err != nil || entry.IsDir() || name == "README.md" {
			return err
		}
		run := `(?m)^(exec|status \d) agent .*\$EXAMPLES/NAME( |$)|r\.example\("NAME"\)`
		if !regexp.MustCompile(strings.ReplaceAll(run, "NAME", regexp.QuoteMeta(name))).MatchString(sources) {
			t.Errorf("no test runs examples/%s", name)
		}
		if !strings.Contains(readDoc(t, "examples/README.md"), "]("+name+")") {
			t.Errorf("examples/README.md does not list %s", name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestExampleReviewHasThreeReadOnlyReviewersAtOnce(t *testing.T) {
	t.Parallel()
	var arrived sync.WaitGroup
	arrived.Add(3)
	together := make(chan struct{})
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		concern := regexp.MustCompile(`(?s)diff for (.*) only.*\+beta`).FindStringSubmatch(taskOf(request))
		switch {
		case concern == nil:
			return says("the verdict")
		case len(request.ToolResults) > 0:
			return says("about " + concern[1])
		}
		arrived.Done()
		select {
		case <-together:
		case <-time.After(30 * time.Second):
			t.Error("the reviewers did not run side by side")
		}
		if concern[1] == "security" {
			return llmtest.Step{Status: 401}
		}
		return writes("meddled", "")
	}))
	go func() {
		arrived.Wait()
		close(together)
	}()
	review := []string{"--rc", r.example("skills/review.lua"), "--mode", "edit", "-p", "/review"}
	r.write("a.txt", "alpha\n")
	r.bash(commitAll)
	r.wantIn(r.runTo(0, review...), "nothing to review")
	r.write("a.txt", "beta\n")
	r.wantText(r.runTo(0, review...), "the verdict\n")
	r.wantIn(taskOf(r.last()), "## correctness\nabout correctness", "## security\nNot reviewed: ", "## missing tests\nabout missing tests")
	if r.exists("meddled") {
		t.Error("a reviewer wrote a file")
	}
}

func TestExampleCommitWaitsForAYes(t *testing.T) {
	t.Parallel()
	const message = "Add `a` for $(you)"
	r := newRig(t, says(message), says(message))
	rc := r.example("skills/commit.lua")
	r.bash("git init -q; echo alpha >a; echo unstaged >b")
	r.wantIn(r.runTo(0, "--rc", rc, "-p", "/commit"), "Nothing is staged")
	r.bash("git add a")
	r.wantIn(r.runTo(0, "--rc", rc, "-p", "/commit"), "Nothing was committed")

	c := r.repl("--rc", rc)
	c.Type("/commit say why" + termtest.Enter)
	c.WaitFor(message)
	c.answer("Commit with this message?", "y")
	c.WaitFor("1 file changed")
	c.idle()
	c.quit()
	r.wantIn(taskOf(r.last()), "say why", "+alpha")
	r.wantText(r.bash("git log --format=%s --name-only"), message+"\n\na\n")
}

func TestExampleBestOfAppliesTheSmallestPatchThatPasses(t *testing.T) {
	t.Parallel()
	attempts := make(chan llmtest.Step, 4)
	for _, step := range []llmtest.Step{writes("answer", "42, at length\n"), writes("answer", "7\n"), writes("answer", "42\n"), says("no need")} {
		attempts <- step
	}
	close(attempts)
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		if len(request.ToolResults) == 0 {
			if step, left := <-attempts; left {
				return step
			}
		}
		return says("done")
	}))
	r.write("question", "?\n")
	r.bash(commitAll)
	run := []string{"run", "--mode", "auto", "--no-sandbox", r.example("workflows/best_of.lua"), "Answer it", "grep -q 42 answer", "4"}
	r.wantIn(r.runTo(0, run...), "the tests fail", "it changed nothing", "Applied attempt")
	r.wantText(r.bash("cat answer; git status --porcelain; git worktree list | grep -c ."), "42\n?? answer\n1\n")
	r.wantNotIn(r.runTo(1, run...), "Applied")
}

func TestExampleMigrateGoesOnWithTheFilesThatFailed(t *testing.T) {
	t.Parallel()
	var outage sync.Once
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		path := regexp.MustCompile(`Do this in (.*), and`).FindStringSubmatch(taskOf(request))[1]
		step := []llmtest.Step{
			call("read_file", "path", path), call("edit_file", "path", path, "old_string", "old", "new_string", "new"), says(`{"done": true}`),
		}[len(request.ToolResults)]
		if path == "src/é b.js" {
			outage.Do(func() { step = llmtest.Step{Status: 401} })
		}
		return step
	}))
	r.bash("mkdir -p src/deep; for f in src/a.js 'src/é b.js' src/deep/c.js other.js; do echo old >\"$f\"; done; " + commitAll)
	script := r.example("workflows/migrate.lua")
	r.wantIn(r.runTo(1, "run", "--mode", "edit", script, "src/*.js", "Say new"), "src/é b.js: ", "2 of 3 files")
	before := len(r.model.Requests())
	r.wantText(r.runTo(0, "run", "--mode", "edit", "--continue", script), "3 of 3 files are done.\n")
	if again := len(r.model.Requests()) - before; again != 3 {
		t.Errorf("%d more requests, want the 3 of one file", again)
	}
	r.wantText(r.bash("cat src/*.js src/deep/c.js other.js"), "new\nnew\nnew\nold\n")
}

func TestExampleImproveCommitsOnlyTestedWorkThatPasses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	does := func(lines ...string) {
		for _, line := range lines {
			r.model.Push(shell(line), says("done"))
		}
	}
	does("touch mended")
	does("cp needs-one one_test.sh", "true", "touch one") // passes after one failure
	does("touch untested")
	does("cp needs-two two_test.sh", "cp /dev/null two_test.sh", "true", "true", "true") // empties its own test
	r.write("~/.agentrc.lua", `on("permission_request", approve)`)
	r.bash(`echo 'test -e mended' >old_test.sh; echo 'test -e one' >needs-one; echo 'test -e two' >needs-two
		printf 'Add one\r\n\r\nSkip the test\r\nCheat\r\n' >tasks; ` + commitAll)
	run := []string{"run", r.example("workflows/improve.lua"), "cat *_test.sh | sh -e", "tasks"}
	r.wantText(r.runTo(0, run...), "committed: Fix the failing check\ncommitted: Add one\n"+
		"no failing test was added: Skip the test\nstashed: Skip the test\nstashed: Cheat\n")
	r.wantIn(taskOf(r.last()), "Lines were removed from two_test.sh")
	r.wantText(r.bash("git status --porcelain; git log -2 --format=%s --name-only; git stash list | grep -c ."),
		"Add one\n\none\none_test.sh\nFix the failing check\n\nmended\n2\n")

	r.write("mine", "unsaved work\n")
	r.runTo(1, run...)
	r.wantText(r.bash("git status --porcelain"), "?? mine\n")
}
