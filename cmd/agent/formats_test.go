package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
)

// sample is a rig that holds what a release has stored. The files in
// testdata/formats stand for those of its users, so they are never changed.
type sample struct {
	*rig
	server *mcptest.Guarded
}

func openSample(t *testing.T, release string) sample {
	r, server := newSampleRig(t)
	from := &rig{TB: t, project: filepath.Join(formatsDir, release)}
	run := runIn(t, from.project)
	var pairs []string
	for placeholder, local := range r.localNames(run) {
		pairs = append(pairs, placeholder, local)
	}
	local := strings.NewReplacer(pairs...)
	expiry := regexp.MustCompile(`"expiry": "\d{4}`)
	for name, content := range from.tree(".") {
		name = "~/" + local.Replace(name)
		r.write(name, expiry.ReplaceAllString(local.Replace(content), `"expiry": "2999`))
		// Git keeps neither modes nor empty folders.
		testkit.Must(t, os.Chmod(r.path(name), 0o644))
		if repository, found := strings.CutSuffix(name, ".git/HEAD"); found {
			testkit.Must(t, os.Mkdir(r.path(repository+".git/refs"), 0o700))
		}
	}
	return sample{r, server}
}

// ok runs the program, which must succeed and find nothing amiss, and returns all that it said.
func (s sample) ok(args ...string) string {
	s.Helper()
	stdout, stderr, status := s.run(args...)
	if status != 0 {
		s.Fatalf("agent %q: status %d: %s", args, status, stderr)
	}
	s.wantNotIn(stderr, "damaged", "cannot", "someone else")
	return stdout + stderr
}

func TestWhatEachReleaseStoredOpens(t *testing.T) {
	t.Parallel()
	uses := map[string]func(s sample){
		"settings and trust": func(s sample) {
			s.wantIn(regexp.MustCompile(` +`).ReplaceAllString(s.ok("check"), " "), "max_steps 77", "anthropic/fake", ".agentrc.lua")
			s.write(".agentrc.lua", s.read(".agentrc.lua")+"-- changed\n")
			if _, stderr, status := s.run("-p", "hi"); status != exitUsage {
				s.Errorf("a changed file is trusted: status %d: %s", status, stderr)
			}
		},
		"credentials": func(s sample) {
			s.ok("-p", "hi")
			s.wantIn(s.last().Header.Get("X-Api-Key"), "sample-key")
			s.ok("--provider", "codex", "-m", "fake", "-p", "hi")
			s.wantIn(s.last().Header.Get("Authorization"), "Bearer access_")
		},
		"store": func(s sample) { s.wantIn(s.ok("-p", "/kept"), "this word") },
		"memory": func(s sample) {
			s.model.Push(call("remember", "title", "New", "body", "A new one."), call("recall", "query", "indents"))
			s.ok("-p", "hi")
			s.wantIn(s.last().System, "Tabs")
			s.wantIn(s.last().ToolResults[1], "The user indents with tabs.")
		},
		"log": func(s sample) {
			s.wantIn(s.ok("sessions"), "sample", "the first message", "[workflow]")
			s.wantIn(s.ok("sessions", "show", "sample"), "first answer", "(undone)")
			before := s.read(dataDir + "sessions/sample/events.jsonl")
			s.wantIn(s.ok("backtest"), "9 calls in 2 sessions")
			s.ok("--continue", "-p", "hi")
			s.wantIn(string(s.last().Body), "A summary of the first turn.", "the first message")
			s.wantNotIn(string(s.last().Body), "the second message")
			if after := s.read(dataDir + "sessions/sample/events.jsonl"); !strings.HasPrefix(after, before) || after == before {
				s.Error("the log was not added to")
			}
		},
		"grants": func(s sample) {
			for _, c := range [][2]string{{"sample", "[no output]"}, {"other", "nobody can be asked"}} {
				s.model.Push(shell("touch for-project"), shell("touch for-session"))
				s.ok("--session", c[0], "-p", "hi")
				results := s.last().ToolResults
				s.wantIn(results[len(results)-2], "[no output]")
				s.wantIn(results[len(results)-1], c[1])
			}
		},
		"checkpoints": func(s sample) {
			for _, c := range [][2]string{{"/diff", "one\n"}, {"/redo", "two\n"}, {"/undo 2", "zero\n"}} {
				s.wantIn(s.ok("--resume", "sample", "-p", c[0]), "notes.txt")
				if got := s.read("notes.txt"); got != c[1] {
					s.Errorf("after %s the file holds %q", c[0], got)
				}
			}
			if s.exists("for-session") {
				s.Error("what a command made is not undone")
			}
		},
		"tasks": func(s sample) {
			s.model.Push(call("list_tasks"), call("get_task", "id", "t2"))
			s.ok("--resume", "sample", "-p", "hi")
			results := s.last().ToolResults
			s.wantIn(results[len(results)-2], "t1 scheduled", "2999-01-01", "t2 succeeded")
			s.wantIn(results[len(results)-1], "| 42")
		},
		"history": func(s sample) {
			c := s.repl()
			c.Type(termtest.Ctrl('r') + "first" + termtest.Right)
			c.awaits("you> the first message")
		},
		"journal and worktree": func(s sample) {
			s.env = append(s.env, "GO_ON=1")
			s.wantIn(s.ok("run", "--continue", "--mode", "edit", "flow.lua"), "an answer from the journal\nmade apart\n")
			if requests := len(s.model.Requests()); requests > 0 || s.read("~/ran") != "once\n" {
				s.Errorf("%d requests; the command ran %q", requests, s.read("~/ran"))
			}
		},
	}
	// The first sample has none of these.
	laterUses := map[string]func(s sample){
		"MCP sign-in": func(s sample) {
			var stored struct {
				Data struct {
					Tokens struct{ Access, Refresh string }
				}
			}
			for _, content := range s.tree(dataDir + "mcp") {
				testkit.Must(s, json.Unmarshal([]byte(content), &stored))
			}
			s.server.Accept(stored.Data.Tokens.Access, stored.Data.Tokens.Refresh)
			s.write("~/.agentrc.lua", `approve_tools "mcp_*"`)
			s.ok("mcp", "enable", "web")
			for renewals := range 2 {
				s.model.Push(call("mcp_web__echo", "text", "signed in"), says("done"))
				s.ok("-p", "hi")
				if s.wantIn(s.last().ToolResults[0], "signed in"); s.server.Renewals() != renewals {
					s.Errorf("%d renewals, want %d", s.server.Renewals(), renewals)
				}
				s.server.Expire(false)
			}
		},
		"write journal": func(s sample) {
			s.wantIn(s.ok("-C", s.path(killedProject), "-p", "hi"), "Put back as they were before it: z/0")
			if got := s.tree(killedProject); !maps.Equal(got, killedFiles("old\n")) {
				s.Errorf("the project holds %q", got)
			}
		},
	}
	releases, err := os.ReadDir(formatsDir)
	testkit.Must(t, err)
	for _, release := range releases {
		all := maps.Clone(uses)
		if release.Name() != "0.1.0" {
			maps.Copy(all, laterUses)
		}
		for name, use := range all {
			t.Run(release.Name()+"/"+name, func(t *testing.T) {
				t.Parallel()
				use(openSample(t, release.Name()))
			})
		}
	}
}

func TestWhatANewerVersionStoredIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	resume := []string{"--resume", "sample", "-p", "hi"}
	for _, c := range []struct {
		file string
		// runs are refused, unless they are typed at the prompt or made by the model, which goes on.
		runs   [][]string
		typed  string
		called []string
	}{
		{file: "settings.json", runs: [][]string{resume, {"check"}}},
		{file: "credentials.json", runs: [][]string{resume, {"logout"}, {"logout", "anthropic"}}},
		{file: "trust.json", runs: [][]string{resume, {"trust"}}},
		{file: "grants.json", runs: [][]string{resume}},
		{file: "store.json", runs: [][]string{{"-p", "/kept"}, {"-p", "/keep another"}}},
		{file: "sample/events.jsonl", runs: [][]string{resume, {"--continue", "-p", "hi"}, {"--session", "sample", "-p", "hi"}, {"sessions", "show", "sample"}, {"sessions", "rm", "sample"}}},
		{file: "/2.*/events.jsonl", runs: [][]string{{"run", "--continue", "flow.lua"}}},
		{file: "worktree-.*json", runs: [][]string{{"run", "--continue", "--mode", "edit", "flow.lua"}}},
		{file: "t1.json", runs: [][]string{resume}},
		{file: "MEMORY.md", called: []string{"remember", "title", "New", "body", "A new one."}},
		{file: "history.json", typed: "hi"},
		{file: "writing/NEW", typed: "hi"},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			s := openSample(t, "0.1.0")
			s.env = append(s.env, "GO_ON=1")
			if c.file == "writing/NEW" {
				s.write(s.state(c.file), `{"version":1,"changes":[]}`)
			}
			name, newer := s.makeNewer(c.file)
			for _, args := range c.runs {
				_, stderr, status := s.run(args...)
				if s.wantIn(stderr, filepath.Base(name), "upgrade"); status == 0 {
					t.Errorf("agent %q succeeds", args)
				}
			}
			if c.called != nil {
				s.model.Push(call(c.called[0], c.called[1:]...))
				s.run("-p", "hi")
				s.wantIn(s.last().ToolResults[0], filepath.Base(name), "upgrade")
			}
			if c.typed != "" {
				console := s.repl()
				console.say(c.typed, "done")
				console.quit()
				s.wantIn(console.Text(), "upgrade")
			}
			if got := s.read(name); got != newer {
				t.Errorf("%s now holds %q", name, got)
			}
		})
	}
}

// makeNewer raises the version of the one file whose name ends in pattern, and gives it a shape that this version does not know.
func (s sample) makeNewer(pattern string) (name, content string) {
	reshape := strings.NewReplacer(
		`"version": 1,`, `"version": 9, "later": [1],`, `"version":   1`, `"version": 2, "later": [1]`, `"version":1,`, `"version":2,"later":[1],`, "version 1.", "version 2.",
		`"data": `, `"data": 7, "was": `, `"dir":"`, `"fork_of":7,"dir":"`, `"changes":[]`, `"changes":7`, `"base":`, `"base":7,"was":`,
	)
	for name, content := range s.tree("~/") {
		if regexp.MustCompile(pattern + "$").MatchString(name) {
			s.write("~/"+name, reshape.Replace(content))
			return "~/" + name, reshape.Replace(content)
		}
	}
	s.Fatalf("no sample matches %s", pattern)
	return "", ""
}

// Where the version is in the name, or the file is only a cache, the work goes on beside it.
func TestWhatANewerVersionKeepsForItselfIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := openSample(t, "0.1.0")
	const newer = `{"version": 2, "data": 7}`
	names := []string{s.state("checkpoints/v2/index"), s.state("checkpoints/v2/objects/a"), dataDir + "sessions/.agent-index-v2"}
	for _, name := range names {
		s.write(name, newer)
		testkit.Must(t, os.Chtimes(s.path(name), time.Time{}, time.Unix(0, 0)))
	}
	testkit.Must(t, os.Remove(s.path(dataDir+"checkpoints-pruned")))
	s.model.Push(shell("ls"), shell("touch for-project"))
	s.ok("--continue", "-p", "hi")
	for _, name := range names {
		if got := s.read(name); got != newer {
			t.Errorf("%s now holds %q", name, got)
		}
	}
}
