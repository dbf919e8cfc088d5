package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

// savedSession writes a log as the agent would, so that no command in it ever runs.
type savedSession struct {
	*rig
	log   *session.Log
	calls int
}

func (r *rig) sessionStore() session.Store {
	return session.Store{Dir: r.path("~/.local/share/agent/sessions")}
}

func (r *rig) saveSession() *savedSession {
	dir := paths.Resolve(r.project)
	s := &savedSession{rig: r, log: r.sessionStore().New(paths.Dirs{Workspace: dir, Dir: dir})}
	r.Cleanup(func() { s.log.Close() })
	s.add(event.Prompt{Text: "go"})
	return s
}

func (s *savedSession) add(record event.Record) {
	s.Helper()
	if _, err := s.log.Append("", record); err != nil {
		s.Fatal(err)
	}
}

func (s *savedSession) call(verdict string, fate event.CallStatus, name string, args map[string]string, result string, said ...llm.Part) {
	s.calls++
	c := event.Call{ID: fmt.Sprint("call_", s.calls), Name: name, Subject: args["command"] + args["path"]}
	part := llm.Part{Kind: llm.PartCall, ID: c.ID, Name: name, Args: string(text.JSON(args))}
	s.add(event.Reply{Response: llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: append(said, part)}}})
	s.add(event.CallStart{Call: c})
	s.add(event.CallEnd{Call: c, Status: fate, Judged: &event.Judged{Verdict: verdict, Mode: permissions.ModeAsk, Origin: "model"}, Result: tools.Text(result)})
}

func (s *savedSession) asked(fate event.CallStatus, commands ...string) {
	for _, command := range commands {
		s.call("ask", fate, "execute_command", map[string]string{"command": command}, "")
	}
}

func proposalsIn(output string) string {
	return strings.Join(regexp.MustCompile(`(?m)^(allow_commands|approve_tools) .*$`).FindAllString(output, -1), "\n")
}

func TestBacktestOfRealPromptsGrantsAndForks(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a"), shell("touch b"), shell("touch b"), says("First."), shell("touch c"), shell("mkdir d"), says("Second."))
	c := r.repl()
	c.Type("go\r")
	c.answer("touch a", "y")
	c.answer("touch b", "a")
	c.WaitFor("First.")
	c.idle()
	c.say("/fork", "This is now a copy")
	c.Type("go on\r")
	c.answer("touch c", "y")
	c.answer("mkdir d", "n")
	c.WaitFor("Second.")
	c.idle()

	// The fork is still open.
	output := r.runTo(0, "backtest")
	r.wantIn(output, `allow_commands { "touch *" } -- approved 3 times`, "5 calls in 2 sessions: 0 changed")
	c.quit()
	r.write("~/.agentrc.lua", proposalsIn(output))
	output = r.runTo(0, "backtest")
	r.wantIn(output, "ask -> allow  execute_command touch a  ~/.agentrc.lua:1", "5 calls in 2 sessions: 3 changed")
	r.wantNotIn(output, "approved")
}

func TestBacktestProposals(t *testing.T) {
	t.Parallel()
	thrice := func(command string) []string { return []string{command, command, command} }
	for _, test := range []struct {
		name, rc           string
		approved, declined []string
		want               string
	}{
		{name: "too few", approved: []string{"make", "make"}},
		{name: "always the same", approved: thrice("go test ./..."), want: `allow_commands { "go test ./..." }`},
		{name: "a family", approved: []string{"go test ./a", "go test ./b", "go test", "go vet"}, want: `allow_commands { "go test *" }`},
		{name: "no family", approved: []string{"python a.py", "python b.py", "python c.py"}},
		{name: "quotes", approved: thrice(`go test -run 'A|"é"\d'`), want: `allow_commands { "go test -run 'A|\"é\"\\d'" }`},
		{
			name: "a chain", approved: []string{"make lint && go test ./a", "make lint && go test ./b", "make lint && go test ./c"},
			want: `allow_commands { "make lint", "go test *", chains = true }`,
		},
		{
			name: "one of the family was declined", approved: append(thrice("npm install a"), "npm install b"), declined: []string{"npm install c"},
			want: `allow_commands { "npm install a" }`,
		},
		{name: "it was declined too", approved: thrice("make"), declined: []string{"make"}},
		{name: "a rule would not be enough", approved: []string{"go vet /etc/a", "go vet /etc/b", "go vet /etc/c"}},
		{name: "a redirect", approved: thrice("make > out")},
		{name: "a glob", approved: thrice("python *")},
		{name: "an ask rule", rc: `ask_commands "make"`, approved: thrice("make")},
		{name: "a hook", rc: `on("before_tool_use", function() confirm() end)`, approved: thrice("make")},
		{name: "a secret", rc: `redact "hunter\\d"`, approved: thrice("login hunter2")},
		{name: "a control character", approved: thrice("make 'a\x1bb'")},
		{name: "a forced push", approved: thrice("git push --force")},
		{name: "a hard reset", approved: thrice("git reset --hard")},
		{name: "a removal", approved: thrice("rm -rf out")},
		{name: "a removal by another program", approved: thrice("kubectl delete pod a")},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			r.write("~/.agentrc.lua", test.rc)
			s := r.saveSession()
			s.asked(event.Ran, test.approved...)
			s.asked(event.Declined, test.declined...)
			s.asked(event.Unasked, thrice("cargo build")...)
			output := r.runTo(0, "backtest")
			proposed := proposalsIn(output)
			rule, count, _ := strings.Cut(strings.TrimSuffix(proposed, " times"), " -- approved ")
			if rule != test.want || !strings.Contains(output, ": 0 changed") {
				t.Fatalf("got:\n%s\nwant %q", output, test.want)
			}
			if rule != "" {
				r.write("~/.agentrc.lua", proposed)
				r.wantIn(r.runTo(0, "backtest"), "ask -> allow", ": "+count+" changed")
			}
		})
	}
}

func TestBacktestProposesToolsAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "MY_TOKEN=0123456789abcdef")
	r.write("~/.agentrc.lua", `mcp_server "gh" { command = "false" } deny_commands "curl *"`)
	s := r.saveSession()
	for range 3 {
		s.call("ask", event.Ran, "mcp_gh__get_issue", nil, "")
		s.call("ask", event.Ran, "mcp_gh__deleteRepo", nil, "")
	}
	s.asked(event.Ran, "curl '\x1b[2J\n0123456789abcdef'")
	output := r.runTo(0, "backtest")
	r.wantText(proposalsIn(output), `approve_tools { "mcp_gh__get_issue" } -- approved 3 times`)
	r.wantIn(output, "ask -> deny  execute_command curl", "↵[masked:MY_TOKEN]")
	r.wantNotIn(output, "\x1b")
}

func (r *rig) snapshot() map[string]string {
	found := map[string]string{}
	for _, root := range []string{r.home, r.project} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				content, _ := os.ReadFile(path)
				found[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
			}
			return err
		})
		if err != nil {
			r.Fatal(err)
		}
	}
	return found
}

func TestBacktestChangesNothingWhateverTheLogsHold(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "TMPDIR="+r.path("~/tmp"))
	r.write("~/tmp/keep", "")
	r.write("~/.agentrc.lua", `
		local function meddle() fs.write("by-fs", "") sh "touch by-sh" agent.store.set("k", 1) end
		for _, event in ipairs { "session_start", "session_end", "before_tool_use", "permission_request" } do on(event, meddle) end
		on("before_tool_use", function() agent.call("execute_command", { command = "touch by-call" }) end)
		allow_commands "touch *"`)
	logs := map[string]*savedSession{}
	for _, kind := range []string{"busy", "damaged", "newer", "foreign"} {
		logs[kind] = r.saveSession()
		logs[kind].asked(event.Ran, "make one", "make two")
		logs[kind].call("allow", event.Ran, "execute_command", map[string]string{"command": "ls"}, "")
		logs[kind].call("allow", event.Ran, "read_file", map[string]string{"path": paths.Resolve(logs[kind].log.OutputDir()) + "/1.txt"}, "")
	}
	edit := func(kind, old, replacement string) {
		logs[kind].log.Close()
		name := "~/.local/share/agent/sessions/" + logs[kind].log.ID() + "/events.jsonl"
		r.write(name, strings.Replace(r.read(name), old, replacement, 1)+`{"seq":99,"ti`)
	}
	edit("damaged", "make one", "\x00\x00")
	edit("newer", `"version":1`, `"version":99`)
	edit("foreign", `"workspace":"`, `"workspace":"/elsewhere`)
	r.write("~/.local/share/agent/sessions/empty/events.jsonl", "")

	before := r.snapshot()
	stdout, stderr, status := r.run("backtest")
	if after := r.snapshot(); status != 0 || !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, state string) bool { return before[path] == state })
		t.Errorf("status %d; %d paths before; changed: %q", status, len(before), after)
	}
	r.wantIn(stdout, "7 calls in 2 sessions: 0 changed", "A hook would write by-fs", "A hook would call execute_command")
	r.wantIn(stderr, "Session "+logs["damaged"].log.ID()+" has damaged lines, first line 3", "Skipped session "+logs["newer"].log.ID(), "upgrade agent")
	r.wantNotIn(stderr, logs["busy"].log.ID())
}

func TestBacktestLeavesSessionsFreeToResume(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Back."))
	s := r.saveSession()
	s.asked(event.Ran, "make")
	s.log.Close()
	// The hook holds the backtest up until the pipe is closed.
	r.bash("mkfifo pause")
	r.write("pause.lua", `on("before_tool_use", function() io.open("pause"):read("*a") end)`)
	backtest := r.command("backtest", "--rc", "pause.lua")
	if err := backtest.Start(); err != nil {
		t.Fatal(err)
	}
	pause, err := os.OpenFile(r.path("pause"), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr, _ := r.run("--session", s.log.ID(), "-p", "hi")
	pause.Close()
	if err := backtest.Wait(); err != nil {
		t.Error(err)
	}
	r.wantIn(stdout, "Back.")
	r.wantNotIn(stderr, "fork")
}
