package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func sessionWorkloads() []workload {
	return []workload{
		{"Session", "MB", 10, makeLongSession, []feature{
			{"resume, to the first answer", viaPrompts, func(t *trial) {
				t.restore()
				t.timeStart()
				t.holds(string(t.last().Body), lastWords)
				if t.editor != nil {
					t.holds(t.editor.loaded, firstWords, lastWords)
				}
			}},
			{"the next turn", []via{viaREPL, viaACP}, func(t *trial) {
				t.restore()
				t.open()
				t.turn("hi")
				t.timed(func() { t.turn("again", call("list_files")) })
			}},
			{"`/fork`", []via{viaREPL, viaPrint}, func(t *trial) {
				t.restore()
				t.timeSend("/fork", "a copy")
			}},
			{"`/compact`", viaPrompts, func(t *trial) {
				t.restore()
				t.timeSend("/compact", "Compacted")
			}},
			{"`query_history`", viaPrompts, func(t *trial) {
				t.restore()
				t.timeUse("query_history", tooltest.Args{"query": "vault combination"}, "4-8-15")
			}},
			{"`search_sessions`", viaAll, func(t *trial) {
				t.timeUse("search_sessions", tooltest.Args{"query": "vault combination"}, "4-8-15")
			}},
			{"`--trajectory-out`", []via{viaPrint}, func(t *trial) {
				t.restore()
				t.timeStart("--trajectory-out", t.path("~/trajectory.json"))
				t.holds(t.read("~/trajectory.json"), firstWords, lastWords)
			}},
			{"`sessions show`", []via{viaCommand}, func(t *trial) { t.timeExec(lastWords, "sessions", "show", "long") }},
			{"`backtest`", []via{viaCommand}, func(t *trial) {
				t.restore()
				t.timeExec("ask -> deny", "backtest")
			}},
		}},
		{"Sessions", "of 30 kB", 500, makeManySessions, []feature{
			{"`--continue`", []via{viaPrint}, func(t *trial) { t.timeExec(t.project, "--continue", "-p", "/cwd") }},
			{"the same in a workspace that has none", []via{viaPrint}, func(t *trial) {
				t.timeExec("", "-C", t.TempDir(), "--continue", "-p", "/cwd")
			}},
			{"`--resume` with the start of an id", []via{viaPrint}, func(t *trial) { t.timeExec(t.project, "--resume", "want", "-p", "/cwd") }},
			{"the picker", []via{viaREPL}, func(t *trial) {
				t.timed(func() {
					t.screen = t.openScreen("--resume")
					t.screen.await("Resume a session")
					t.screen.press(termtest.Enter)
					t.screen.await("(Shift-Tab)")
				})
			}},
			{"`session/list`", []via{viaACP}, func(t *trial) {
				t.open()
				t.timed(func() { t.holds(t.editor.request("session/list", fmt.Sprintf(`{"cwd":%q}`, t.project)), "updatedAt") })
			}},
			{"`sessions`", []via{viaCommand}, func(t *trial) { t.timeExec("wanted-one", "sessions") }},
			{"`search_sessions`", []via{viaPrint}, func(t *trial) {
				t.timeUse("search_sessions", tooltest.Args{"query": "vault combination"}, "4-8-15")
			}},
			{"`backtest`", []via{viaCommand}, func(t *trial) { t.timeExec("ask -> deny", "backtest") }},
		}},
	}
}

const (
	// usualWindow is in bytes of the log.
	usualWindow = 300_000
	firstWords  = "The vault combination is 4-8-15."
	lastWords   = "That was the last of it."
	strictRC    = `
		allow_commands { "go build *", "git add *" }
		deny_commands { "git push *" }
		protect { "migrations/**" }
		on("before_tool_use", function(name, args)
		  if name == "execute_command" and args.command:find("deploy") then return deny "through CI" end
		end)`
)

func makeLongSession(in *input) {
	in.write("~/.agentrc.lua", strictRC)
	in.saveLongSession(in.n*1e6, usualWindow)
}

func (in *input) saveLongSession(size, window int) {
	in.saveWork("long", firstWords, size, window)
	testkit.Must(in, os.CopyFS(in.path("~/saved"), os.DirFS(in.path(sessionsDir))))
}

// restore puts the long session back as it was made, and goes on with it.
func (t *trial) restore() {
	testkit.Must(t, os.RemoveAll(t.path(sessionsDir)))
	testkit.Must(t, os.CopyFS(t.path(sessionsDir), os.DirFS(t.path("~/saved"))))
	t.session = "long"
}

func makeManySessions(in *input) {
	in.write("~/.agentrc.lua", strictRC)
	in.saveWork("wanted-one", firstWords, 30_000, usualWindow)
	for i := range in.n - 1 {
		in.saveWork(fmt.Sprint("s", i), in.sentence(), in.around(25_000), usualWindow)
	}
}

// saveWork writes a session of about size bytes: turns of a few calls, whose
// results average 5 kB, and a compaction whenever a window is full.
func (in *input) saveWork(id, opening string, size, window int) {
	project := paths.Resolve(in.project)
	log, _, err := in.sessionStore().Open(id, paths.Dirs{Workspace: project, Dir: project})
	testkit.Must(in, err)
	defer log.Close()
	s, windowsLeft := &savedSession{rig: in.rig, log: log}, size/window
	say := func(text string) {
		s.add(event.Reply{Response: llm.Response{Message: llm.Message{Role: llm.Assistant, Author: "custom/" + llmtest.ModelID, Parts: []llm.Part{llm.TextPart(text)}}}})
	}
	written := func() int { return int(log.Receipt().Offset) }
	for prompt := opening; written() < size; prompt = in.prose(in.around(150)) {
		if left := (size - written()) / window; left < windowsLeft {
			s.add(event.Compacted{Summary: in.prose(4000)})
			windowsLeft = left
		}
		s.add(event.Prompt{Text: prompt})
		for calls := in.around(6); calls > 0 && written() < size; calls-- {
			in.saveCall(s)
		}
		say(in.markdown(in.around(600)))
	}
	s.add(event.Prompt{Text: "Is there more?"})
	say(lastWords)
}

func (in *input) saveCall(s *savedSession) {
	path := in.fill("internal/_/_.go")
	name, verdict, args, result := "execute_command", "ask", map[string]string{}, in.log(in.around(2000))
	switch kind := in.random.IntN(100); {
	case kind < 35:
		name, verdict, args["path"], result = "read_file", "allow", path, in.code(min(30_000, in.around(12_000)))
	case kind < 45:
		name, verdict, args["pattern"] = "grep", "allow", in.word()
	case kind < 62:
		name, args["path"], args["old_string"], args["new_string"], result = "edit_file", path, in.code(100), in.code(300), "Edited "+path
	case kind < 65:
		name, args["path"], args["content"], result = "write_file", path, in.code(4000), "Wrote "+path
	case kind < 80:
		args["command"] = in.fill("go test -run Test^ ./") + filepath.Dir(path)
	case kind < 98:
		verdict, args["command"] = "allow", "git diff "+path+" | head -50"
	default:
		args["command"] = in.fill("git push origin fix-_")
	}
	s.call(verdict, event.Ran, name, args, strings.ReplaceAll(result, "\x1b", ""), llm.Part{Kind: llm.PartReasoning, Text: in.prose(in.around(300))})
}
