package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// killInMidPatch leaves some of a project's files in generation 0, and the others in generation 1.
func killInMidPatch(t *testing.T, before func(*rig)) *rig {
	from, to := generation(0), generation(1)
	// A write waits a while for its folder's lock, so these take a long time.
	for i := range 100 {
		from[fmt.Sprint("z/", i)], to[fmt.Sprint("z/", i)] = "0\n", "1\n"
	}
	r := newRig(t, call("apply_patch", "patch", patchBetween(from, to)))
	for name, content := range from {
		r.write(name, content)
	}
	r.write("z/.agent-NOTOURS", "")
	lock := flock.New(r.path("z"), flock.SetFlag(os.O_RDONLY))
	testkit.Must(t, lock.Lock())
	defer lock.Close()
	cmd := r.start(r.command("--session", "s", "--mode", "edit", "-p", "go"))
	testkit.Eventually(t, "the patch is under way", func() bool { return r.read("z/0") == "1\n" })
	before(r)
	testkit.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	if r.read("a/0") != to["a/0"] || r.read("z/99") != "0\n" {
		t.Fatalf("the patch is not half done: %q", r.tree("."))
	}
	return r
}

func TestAKilledPatchIsPutBackByTheNextRun(t *testing.T) {
	t.Parallel()
	r := killInMidPatch(t, func(r *rig) {
		_, stderr, _ := r.run("-p", "while it is still at work")
		r.wantNotIn(stderr, "killed")
	})
	_, stderr, _ := r.run("-p", "a new session")
	r.wantIn(stderr, "Put back as they were before it: a/0, a/1", "new/0/long, new/1/file, z/0")
	want := generation(0)
	for i := range 100 {
		want[fmt.Sprint("z/", i)] = "0\n"
	}
	if want["z/.agent-NOTOURS"] = ""; !maps.Equal(r.tree("."), want) || r.exists("new/1") {
		t.Errorf("the project holds %q", r.tree("."))
	}
	_, stderr, _ = r.run("--resume", "s", "-p", "/diff")
	r.wantNotIn(stderr, "killed")
}

func TestAKilledPatchStaysOnceTheUserHasWorkedOnIt(t *testing.T) {
	t.Parallel()
	r := killInMidPatch(t, func(*rig) {})
	r.write("z/99", "finished by hand\n")
	want := r.tree(".")
	maps.DeleteFunc(want, func(name, _ string) bool { return strings.Contains(name, ".agent-") && name != "z/.agent-NOTOURS" })
	_, stderr, _ := r.run("--continue", "-p", "again")
	r.wantIn(stderr, "It is not put back", "a/0")
	if got := r.tree("."); !maps.Equal(got, want) {
		t.Errorf("the project holds %q", got)
	}
}

func TestAClosedOutput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, redirect string
		status         int
	}{
		{"a pipe that nobody reads", ">&3", exitFailure},
		{"both streams in it", ">&3 2>&3", exitFailure},
		{"only stderr in it", "2>&3", 0},
		{"no descriptors", "<&- >&- 2>&-", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := busyRig(t)
			reader, writer, err := os.Pipe()
			testkit.Must(t, err)
			testkit.Must(t, reader.Close())
			defer writer.Close()
			var stderr bytes.Buffer
			cmd := exec.Command("sh", "-c", "exec agent --session s -p go "+c.redirect)
			cmd.Dir, cmd.Env, cmd.Stderr, cmd.ExtraFiles = r.project, r.env, &stderr, []*os.File{writer}
			r.start(cmd)
			children := r.awaitChildren()
			r.write("command.over", "")
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("%v: %s", cmd.ProcessState, &stderr)
			}
			if c.redirect == ">&3" {
				r.wantIn(stderr.String(), "broken pipe")
			}
			r.wantEnded(children)
			r.write("~/.agentrc.lua", "")
			// The answer is in the log, and nothing meant for a stream is.
			stdout, said, _ := r.run("sessions", "show", "s")
			r.wantIn(stdout, "done")
			r.wantNotIn(said, "damaged")
			r.wantResumes()
		})
	}
}

func TestAPanicInAToolIsAnErrorResult(t *testing.T) {
	t.Parallel()
	// A write draws a random name for its spare file.
	r := newRig(t, shell("touch crash"), call("write_file", "path", "a", "content", "x"), call("write_file", "path", "b", "content", "x"))
	r.write("~/.agentrc.lua", `set { mode = "edit" }; allow_commands "touch *"
		on("after_tool_use", function(name) if name == "write_file" then os.remove "crash" end end)`)
	cmd := exec.Command("faulty-agent", "-p", "go")
	cmd.Dir, cmd.Env = r.project, r.env
	if out, err := cmd.CombinedOutput(); err != nil || r.exists("a") || !r.exists("b") {
		t.Fatalf("%v: %s", err, out)
	}
	r.wantIn(r.last().ToolResults[1], "write_file crashed: on purpose")
}

// Each agent is asked to trust a file of its own, grants a command, remembers something, and edits a shared file.
func TestTwentyAgentsShareAWorkspace(t *testing.T) {
	t.Parallel()
	const agents = 20
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		var n int
		said := strings.Join(request.UserTexts, "\n")
		_, _ = fmt.Sscanf(said[strings.LastIndex(said, "I am "):], "I am %d.", &n)
		steps := []llmtest.Step{
			shell(fmt.Sprintf("touch ran%d", n)), call("remember", "title", fmt.Sprintf("memory %d.", n), "body", "x"),
			call("edit_file", "path", "../shared", "old_string", fmt.Sprintf("<%d>", n), "new_string", fmt.Sprintf("[%d]", n)),
		}
		return append(steps, says("all done"))[len(request.ToolResults)]
	}))
	r.bash("git init -q")
	r.write("~/.agentrc.lua", `set { mode = "edit" }`)
	var consoles []console
	for n := range agents {
		r.write("shared", r.read("shared")+fmt.Sprintf("<%d>\n", n))
		r.write(fmt.Sprintf("%d/.agentrc.lua", n), fmt.Sprintf(`on("turn_end", function() agent.store.set("key %d.", true) end)`, n))
		consoles = append(consoles, r.terminal("-C", fmt.Sprint(n)))
	}
	// All wait for each step, and then take it together.
	together := func(await func(c console), keys func(n int) string) {
		for _, c := range consoles {
			await(c)
		}
		for n, c := range consoles {
			c.Type(keys(n))
		}
	}
	asks := func(c console) {
		c.WaitUntil(func(screen string) bool { return openChoices.MatchString(screen) })
	}
	together(asks, func(int) string { return "y" + termtest.Enter })
	together(console.idle, func(n int) string { return fmt.Sprintf("I am %d.", n) + termtest.Enter })
	together(asks, func(int) string { return "p" + termtest.Enter })
	together(func(c console) { c.WaitFor("all done"); c.idle() }, func(int) string { return termtest.Ctrl('d') })
	for _, c := range consoles {
		if status := c.Wait(); status != 0 {
			t.Fatalf("status %d:\n%s", status, c.Text())
		}
	}

	sessions, _, _ := r.run("sessions")
	for n := range agents {
		r.wantIn(sessions, fmt.Sprintf("I am %d.", n))
		r.wantIn(r.read(r.state("history.json")), fmt.Sprintf("I am %d.", n))
		r.wantIn(r.read(r.state("trust.json")), fmt.Sprintf("/%d/.agentrc.lua", n))
		r.wantIn(r.read(r.state("grants.json")), fmt.Sprintf(`"touch ran%d"`, n))
		r.wantIn(r.read(r.state("store.json"))+r.read(r.state("store.jsonl")), fmt.Sprintf("key %d.", n))
		r.wantIn(r.read("~/.config/agent/MEMORY.md"), fmt.Sprintf("memory %d.", n))
		// An edit that another overtakes is refused, and never lost.
		if shown := consoles[n].Text(); strings.Contains(shown, "✓ edit ") {
			r.wantIn(r.read("shared"), fmt.Sprintf("[%d]", n))
		} else {
			r.wantIn(shown, "nothing was written")
			r.wantIn(r.read("shared"), fmt.Sprintf("<%d>", n))
		}
	}
	r.wantIn(r.read("shared"), "[")
}
