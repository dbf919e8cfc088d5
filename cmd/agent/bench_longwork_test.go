package main

import (
	"fmt"
	"os"
	"strings"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func longWorkWorkloads() []workload {
	return []workload{
		{"Clearing", "steps that read 8 kB", 60, func(in *input) { in.write("a.go", in.code(8000)) }, []feature{
			{"the turn", viaAll, func(t *trial) {
				t.open()
				t.timed(t.readOften)
			}},
			{"a cleared result, back", viaPrompts, func(t *trial) {
				t.open()
				t.readOften()
				t.timed(func() { t.holds(t.use("query_history", tooltest.Args{"call": 2}), "func ") })
			}},
			{"`/usage`", viaPrompts, func(t *trial) {
				t.open()
				t.readOften()
				t.timed(func() { t.send("/usage", "learing") })
			}},
			{"`/export`", []via{viaREPL}, func(t *trial) {
				t.open()
				t.readOften()
				name := fmt.Sprintf("export%d.md", t.serial)
				t.timed(func() { t.send("/export "+name, "conversation is in") })
				t.holds(t.read(name), "a.go")
			}},
			{"Ctrl-O", []via{viaREPL}, func(t *trial) {
				t.open()
				t.readOften()
				t.timeMenu(termtest.Ctrl('o'), "Open:")
			}},
			{"`/rewind`", []via{viaREPL}, func(t *trial) {
				t.open()
				t.readOften()
				t.timeMenu("/rewind"+termtest.Enter, "Go back to before")
			}},
		}},
		{"Plugins", "of ten files", 3, installPlugins, []feature{
			{"start", viaAll, func(t *trial) { t.timeStart() }},
			{"a call through a wrapper of each", viaAll, func(t *trial) {
				t.timeUse("read_file", tooltest.Args{"path": "a.txt"}, "(seen by p0)")
			}},
			{"`plugin list`", []via{viaCommand}, func(t *trial) { t.timeExec("p0", "plugin", "list") }},
			{"`plugin install`", []via{viaCommand}, func(t *trial) {
				testkit.Must(t, os.RemoveAll(t.path(copies)))
				t.timeExec("p0", "plugin", "install", "--trust")
			}},
		}},
		{"Imports", "rules each of Claude Code, Codex and opencode", 50, writeImports, []feature{
			{"start", viaAll, func(t *trial) { t.timeStart() }},
			deniedCall("opencode0", "opencode.json"),
			{"`check`", []via{viaCommand}, func(t *trial) { t.timeExec("deny rules", "check") }},
		}},
		{"Driving", "uses in one skill", 100, nil, []feature{
			{"`agent.session.set`", viaPrompts, func(t *trial) { t.timeSkill(`agent.session.set("k" .. i, i)`) }},
			{"`agent.note`", viaPrompts, func(t *trial) { t.timeSkill(`agent.note("note " .. i)`) }},
			{"`agent.command`", viaPrompts, func(t *trial) { t.timeSkill(`assert(agent.command "/usage")`) }},
			{"`agent.spawn`, canceled", viaPrompts, func(t *trial) {
				t.timeSkill(`agent.spawn(print, { after = 60 }):cancel()`)
			}},
		}},
	}
}

// readOften takes a turn that is long enough to be cleared.
func (t *trial) readOften() {
	var steps []llmtest.Step
	for i := range t.n {
		steps = append(steps, call("read_file", "path", "a.go", "limit", fmt.Sprint(1000+i)))
	}
	t.turn("go", steps...)
	t.holds(string(t.last().Body), "Your calls, cleared")
}

func (t *trial) timeMenu(keys, title string) {
	t.timed(func() {
		t.screen.press(keys)
		t.screen.await(title)
	})
	t.screen.press(termtest.Ctrl('c'))
	t.screen.await("(Shift-Tab)")
}

func installPlugins(in *input) {
	in.write("a.txt", "text\n")
	for n := range in.n {
		files := []string{"lua/words.lua", "return {}", "init.lua", fmt.Sprintf(
			`wrap_tool("read_file", function(args, _, next) return next(args) .. "(seen by p%d)" end)`, n)}
		for skill := range 8 {
			files = append(files, fmt.Sprintf("skills/s%d/SKILL.md", skill), in.markdown(2000))
		}
		in.runTo(0, "plugin", "add", "--trust", in.publish(fmt.Sprint("p", n), files...))
	}
}

func writeImports(in *input) {
	var claude, codex, opencode []string
	for n := in.n - 1; n >= 0; n-- {
		claude = append(claude, fmt.Sprintf([]string{`"Bash(claude%d:*)"`, `"Read(./private%d/**)"`}[n%2], n))
		codex = append(codex, fmt.Sprintf(`prefix_rule(pattern = ["codex%d", ["a", "b"]], decision = "forbidden")`, n))
		opencode = append(opencode, fmt.Sprintf(`"opencode%d *": "%s"`, n, []string{"deny", "ask"}[n%2]))
	}
	in.write(".claude/settings.json", `{"permissions": {"deny": [`+strings.Join(claude, ",\n")+"]}}")
	in.write(".codex/rules/default.rules", strings.Join(codex, "\n"))
	in.write("opencode.json", `{"permission": {"bash": {`+strings.Join(opencode, ",\n")+"}}}")
}

func (t *trial) timeSkill(statement string) {
	const skill = `skill "drive" { run = function() for i = 1, COUNT do STATEMENT end return "Driven" end }`
	t.write("~/.agentrc.lua", strings.NewReplacer("COUNT", fmt.Sprint(t.n), "STATEMENT", statement).Replace(skill))
	t.timeSend("/drive", "Driven")
}
