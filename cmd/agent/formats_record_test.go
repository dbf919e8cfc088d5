package main

import (
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/paths"
	"agentrc/tools/tooltest"
)

var released = flag.String("released", "", "the `path` of a released program, named agent, whose files TestRecordFormats adds to "+formatsDir)

const formatsDir = "testdata/formats"

// localNames pairs what stands in the samples with what it is in this rig, whose workflow has the session run.
func (r *rig) localNames(run string) map[string]string {
	worktree := sha256.Sum256([]byte(r.path(dataDir+"sessions/"+run) + "\x003"))
	return map[string]string{
		"/home/user": r.home, "workspaces/HASH": "workspaces/" + filepath.Base(r.state("")), "WORKTREE": hex.EncodeToString(worktree[:8]),
		"http://issuer.invalid": r.getenv("CODEX_ISSUER"),
	}
}

// runIn returns the id of the workflow's session in a home folder.
func runIn(t *testing.T, home string) string {
	found, _ := filepath.Glob(filepath.Join(home, ".local/share/agent/sessions/2*"))
	if len(found) != 1 {
		t.Fatalf("the workflow's sessions are %q", found)
	}
	return filepath.Base(found[0])
}

const sampleWorkflow = `print(agent.ask "the first question")
sh "echo once >>../ran"
local report = agent.run("work apart", { worktree = true })
assert(env.GO_ON, "stopped")
print(fs.read(report.dir .. "/apart.txt"))
`

// newSampleRig has its project within its home, in a repository whose commit is always the same.
func newSampleRig(t *testing.T) *rig {
	r := newRig(t)
	r.home = paths.Resolve(r.home)
	r.project = r.path("~/project")
	r.env = append(r.env, "HOME="+r.home, "TZ=UTC", "AGENT_PROVIDER=", "GIT_AUTHOR_DATE=@1700000000 +0000", "GIT_COMMITTER_DATE=@1700000000 +0000")
	tooltest.Must(t, os.Mkdir(r.project, 0o755))
	r.bash("git init -q -b main && git commit -q --allow-empty -m first")
	return r
}

// TestRecordFormats has a released program store one of everything.
func TestRecordFormats(t *testing.T) {
	if *released == "" {
		t.Skip("it runs once for each release, with -released")
	}
	t.Setenv("PATH", filepath.Dir(*released)+":"+os.Getenv("PATH"))
	issuer := authtest.Start()
	defer issuer.Close()
	r := newSampleRig(t)
	r.env = append(r.env, "OLLAMA_HOST=", "CUSTOM_BASE_URL=", "CODEX_ISSUER="+issuer.URL)
	r.write("notes.txt", "zero\n")
	tooltest.Must(t, os.Chmod(r.path("notes.txt"), 0o644)) // as openSample leaves it
	r.write("flow.lua", sampleWorkflow)
	r.write("~/.config/agent/settings.json", "{\n  // a comment\n  \"max_steps\": 77,\n}\n")
	r.write(".agentrc.lua", `skill "keep" { run = function(ctx) agent.store.set("kept", { word = ctx.args }); return "stored " .. ctx.args end }
skill "kept" { run = function() return agent.store.get("kept").word end }
`)

	waitForTask := llmtest.Step{Calls: []llmtest.Call{{Name: "get_task", Args: `{"id": "t2", "wait": 30}`}}}
	c := r.terminal("--session", "sample", "--mode", "edit")
	c.answer(".agentrc.lua", "y")
	c.pick("No provider is set up", "anthropic")
	c.awaits("API key")
	c.Type("sample-key" + termtest.Enter)
	c.pick("Choose a model", "fake")
	c.idle()
	r.model.Push(
		call("write_file", "path", "notes.txt", "content", "one\n"), shell("touch for-session"), shell("touch for-project"),
		call("remember", "title", "Tabs", "body", "The user indents with tabs."),
		call("spawn_background", "command", "touch later", "at", "2999-01-01T00:00:00Z"),
		call("spawn_background", "command", "touch by-task && echo $((6 * 7))"), waitForTask, says("first answer"),
	)
	c.Type("the first message" + termtest.Enter)
	for _, reply := range [][2]string{{"for-session", "a"}, {"for-project", "p"}, {"later", "y"}, {"by-task", "y"}} {
		c.answer(reply[0], reply[1])
	}
	c.WaitFor("first answer")
	c.idle()
	r.model.Push(says("A summary of the first turn."))
	c.say("/compact", "Compacted")
	r.model.Push(call("write_file", "path", "notes.txt", "content", "two\n"), says("second answer"))
	c.say("the second message", "second answer")
	c.Type("/undo" + termtest.Enter)
	c.answer("notes.txt", "y")
	c.WaitFor("Undo is done")
	c.idle()
	c.say("/keep this word", "stored this word")
	c.quit()

	r.model.Push(says("an answer from the journal"), call("write_file", "path", "apart.txt", "content", "made apart"), says("done"))
	_, stderr, _ := r.run("run", "--mode", "edit", "flow.lua")
	r.wantIn(stderr, "stopped")

	c = r.terminal("login")
	c.WaitFor("paste the address")
	callback, err := issuer.Approve(regexp.MustCompile(`http://[^\s\x1b]+`).FindString(c.Raw()))
	tooltest.Must(t, err)
	c.Type(callback + termtest.Enter)
	c.Wait()

	stdout, _, _ := r.run("--version")
	dir := filepath.Join(formatsDir, strings.Fields(stdout)[1])
	tooltest.Must(t, os.Mkdir(dir, 0o755))
	var pairs []string
	for standIn, local := range r.localNames(runIn(t, r.home)) {
		pairs = append(pairs, local, standIn)
	}
	neutral := strings.NewReplacer(pairs...)
	for name, content := range r.tree("~/") {
		if path := filepath.Join(dir, neutral.Replace(name)); !strings.HasPrefix(name, "project/.git/") {
			tooltest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			tooltest.Must(t, os.WriteFile(path, []byte(neutral.Replace(content)), 0o644))
		}
	}
}
