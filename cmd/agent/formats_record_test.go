package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/mark3labs/mcp-go/server"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
)

var (
	released  = flag.String("released", "", "the `path` of a released program, named agent, whose files TestRecordFormats adds to "+formatsDir)
	releaseAs = flag.String("release-name", "", "the `name` of the folder that TestRecordFormats adds, if not the program's version")
)

const (
	formatsDir = "testdata/formats"
	// sampleServerVar holds the address of a rig's MCP server.
	sampleServerVar = "SAMPLE_MCP_SERVER"
	// killedProject is the workspace in which a change to files was cut short.
	killedProject = "~/killed"
)

// localNames pairs what stands in the samples with what it is in this rig, whose workflow has the session run.
func (r *rig) localNames(run string) map[string]string {
	worktree := sha256.Sum256([]byte(r.path(dataDir+"sessions/"+run) + "\x003"))
	serverHash := sha256.Sum256([]byte(r.getenv(sampleServerVar) + "/mcp"))
	killed := paths.Dirs{Workspace: r.path(killedProject)}.StateDir()
	return map[string]string{
		"http://mcp.invalid": r.getenv(sampleServerVar), "mcp/SERVER": "mcp/" + hex.EncodeToString(serverHash[:16]), "workspaces/KILLED": killed,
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
func newSampleRig(t *testing.T) (*rig, *mcptest.Guarded) {
	r := newRig(t)
	guarded := mcptest.Guard(server.NewStreamableHTTPServer(mcptest.New()))
	web := httptest.NewServer(guarded)
	t.Cleanup(web.Close)
	r.env = append(r.env, sampleServerVar+"="+web.URL)
	r.home = paths.Resolve(r.home)
	r.project = r.path("~/project")
	r.env = append(r.env, "HOME="+r.home, "TZ=UTC", "AGENT_PROVIDER=", "GIT_AUTHOR_DATE=@1700000000 +0000", "GIT_COMMITTER_DATE=@1700000000 +0000")
	testkit.Must(t, os.Mkdir(r.project, 0o755))
	r.bash("git init -q -b main && git commit -q --allow-empty -m first")
	return r, guarded
}

// recordServerSignIn signs in to the MCP server, and leaves it disabled.
func (r *rig) recordServerSignIn() {
	r.runTo(0, "mcp", "add", "web", r.getenv(sampleServerVar)+"/mcp")
	const browser = "~/browser/open"
	r.write(browser, "#!/bin/sh\necho \"$1\" >\"$0.opening\" && mv \"$0.opening\" \"$0.opened\"\n")
	r.env = append(r.env, "BROWSER="+r.path(browser))
	c := r.terminal("mcp", "login", "web")
	testkit.Eventually(r, "the browser opens", func() bool { return r.exists(browser + ".opened") })
	page, err := http.Get(strings.TrimSpace(r.read(browser + ".opened")))
	testkit.Must(r, err)
	page.Body.Close()
	c.WaitFor("Signed in to web")
	c.Wait()
	testkit.Must(r, os.RemoveAll(r.path("~/browser")))
	r.runTo(0, "mcp", "disable", "web")
}

// killedFiles are those of killedProject, each with the same content.
func killedFiles(content string) map[string]string {
	files := map[string]string{}
	for i := range 6 {
		files[fmt.Sprint("z/", i)] = content
	}
	return files
}

// recordKilledWrite leaves the journal of a patch that is half done.
func (r *rig) recordKilledWrite() {
	for name, content := range killedFiles("old\n") {
		r.write(killedProject+"/"+name, content)
		testkit.Must(r, os.Chmod(r.path(killedProject+"/"+name), 0o644)) // as openSample leaves it
	}
	// Each write waits a while for its folder's lock, which leaves time for the kill.
	lock := flock.New(r.path(killedProject+"/z"), flock.SetFlag(os.O_RDONLY))
	testkit.Must(r, lock.Lock())
	defer lock.Close()
	r.model.Push(call("apply_patch", "patch", patchBetween(killedFiles("old\n"), killedFiles("new\n"))))
	cmd := r.start(r.command("-C", r.path(killedProject), "--session", "killed", "--mode", "edit", "-p", "go"))
	testkit.Eventually(r, "the patch is under way", func() bool { return r.read(killedProject+"/z/0") == "new\n" })
	testkit.Must(r, cmd.Process.Kill())
	_ = cmd.Wait()
	if r.read(killedProject+"/z/5") != "old\n" {
		r.Fatalf("the patch is not half done: %q", r.tree(killedProject))
	}
}

// TestRecordFormats has a released program store one of everything.
func TestRecordFormats(t *testing.T) {
	if *released == "" {
		t.Skip("it runs once for each release, with -released")
	}
	t.Setenv("PATH", filepath.Dir(*released)+":"+os.Getenv("PATH"))
	issuer := authtest.Start()
	defer issuer.Close()
	r, _ := newSampleRig(t)
	r.env = append(r.env, "OLLAMA_HOST=", "CUSTOM_BASE_URL=", "CODEX_ISSUER="+issuer.URL)
	r.write("notes.txt", "zero\n")
	testkit.Must(t, os.Chmod(r.path("notes.txt"), 0o644)) // as openSample leaves it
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
	testkit.Must(t, err)
	c.Type(callback + termtest.Enter)
	c.Wait()

	r.recordServerSignIn()
	r.recordKilledWrite()

	stdout, _, _ := r.run("--version")
	dir := filepath.Join(formatsDir, cmp.Or(*releaseAs, strings.Fields(stdout)[1]))
	testkit.Must(t, os.Mkdir(dir, 0o755))
	var pairs []string
	for placeholder, local := range r.localNames(runIn(t, r.home)) {
		pairs = append(pairs, local, placeholder)
	}
	neutral := strings.NewReplacer(pairs...)
	for name, content := range r.tree("~/") {
		if path := filepath.Join(dir, neutral.Replace(name)); !strings.HasPrefix(name, "project/.git/") {
			testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			testkit.Must(t, os.WriteFile(path, []byte(neutral.Replace(content)), 0o644))
		}
	}
}
