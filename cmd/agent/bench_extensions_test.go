package main

import (
	"fmt"
	"strings"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/statefile"
	"agentrc/tools/tooltest"
)

func extensionWorkloads() []workload {
	start := feature{"start", viaAll, func(t *trial) { t.timeStart() }}
	return []workload{
		{"Rules", "in an rc of half as many lines", 100, makeRules, []feature{
			start,
			deniedCall("lastrule", "lastrule"),
			{"`grep` in 1,000 files", []via{viaPrint}, func(t *trial) { t.timeUse("grep", tooltest.Args{"pattern": "theVeryEnd"}, "f999.go") }},
			{"a command in the sandbox", []via{viaPrint}, func(t *trial) { t.timeUse("execute_command", tooltest.Args{"command": "echo $((6 * 7))"}, "42") }},
			{"`/reload`", viaPrompts, func(t *trial) { t.timeSend("/reload", "eloaded") }},
			{"`check`", []via{viaCommand}, func(t *trial) { t.timeExec("lastrule", "check") }},
			{"`explain`", []via{viaCommand}, func(t *trial) { t.timeExec("deny", "explain", "lastrule now") }},
			{"`test`, with 20 tests", []via{viaCommand}, func(t *trial) {
				t.write("a_test.lua", strings.Repeat(`test("the last rule", function()
					expect.denied "lastrule now"
					expect.equal(turn("go", { { call = "read_file", args = { path = "a" } }, { text = "Done." } }).answer, "Done.")
				end)
				`, 20))
				t.timeExec("20 passed", "test", "a_test.lua")
			}},
		}},
		{"Skills", "skills", 20, makeSkills, []feature{
			start,
			{"`/NAME`", viaPrompts, func(t *trial) {
				t.open()
				t.timed(func() { t.turn("/release-notes v2") })
				t.holds(taskOf(t.last()), "the commits since v2")
			}},
			{"Tab after `/`", []via{viaREPL}, func(t *trial) {
				t.open()
				t.timed(func() {
					t.screen.press("/release-n" + termtest.Tab)
					t.screen.await("/release-notes")
				})
			}},
			{"`list_skills`", viaAll, func(t *trial) { t.timeUse("list_skills", tooltest.Args{"query": "changelog"}, "release-notes") }},
		}},
		{"Prompt", "items in a completer", 1000, makePromptExtensions, []feature{
			{"start", []via{viaREPL}, func(t *trial) { t.timeStart() }},
			{"`complete`, to the menu", []via{viaREPL}, func(t *trial) { t.timeKeys("#needle", "the needle") }},
			{"`key`, to the draft", []via{viaREPL}, func(t *trial) { t.timeKeys(termtest.Ctrl('p'), "theVeryEnd") }},
			{"`agent.ui.status`, once for each", []via{viaREPL}, func(t *trial) { t.timeKeys(termtest.Ctrl('t'), "the needle") }},
		}},
		{"Memory", "entries", 1000, func(in *input) {
			var all strings.Builder
			for i := range in.n {
				fmt.Fprintf(&all, "## %s %d\n<!-- updated: 2026-03-01T09:30:00Z -->\n%s\n\n", in.fill("^ _ _"), i, in.prose(in.around(200)))
			}
			in.write("~/.config/agent/MEMORY.md", all.String()+"## Vault\n"+firstWords+"\n")
		}, []feature{
			start,
			{"`recall`", viaAll, func(t *trial) { t.timeUse("recall", tooltest.Args{"query": "vault combination"}, firstWords) }},
			{"`remember`", viaAll, func(t *trial) {
				title := fmt.Sprint("Fact number ", t.serial)
				t.timeUse("remember", tooltest.Args{"title": title, "body": "It is so."})
				t.holds(t.read("~/.config/agent/MEMORY.md"), title)
			}},
		}},
		{"MCP", "servers of 30 tools", 1, func(in *input) {
			in.write(ownServers, manyServers(in.n))
			in.write("~/.agentrc.lua", `approve_tools "mcp_*"`)
		}, []feature{
			{"to the prompt", []via{viaREPL, viaACP}, func(t *trial) { t.timed(func() { t.open() }) }},
			{"start, and a call", viaAll, func(t *trial) {
				t.timed(func() {
					t.open()
					t.holds(t.use(fmt.Sprintf("mcp_service-%d__search_records_25", t.n-1), tooltest.Args{"query": "a"}), "I am search_records_25")
				})
			}},
			{"`tool_search`", []via{viaREPL, viaACP}, func(t *trial) {
				t.open()
				t.turn("hi")
				t.timed(func() { t.holds(t.use("tool_search", tooltest.Args{"query": "search records"}), "What to look for.") })
			}},
		}},
		{"MCP result", "rows of structured content", 100_000, func(in *input) {
			in.write("server", bigResultServer)
			in.write("reply", fmt.Sprintf(`printf '{"jsonrpc":"2.0","id":%%s,"result":{"structuredContent":{"r":[' "$1"; `+
				`yes '{"a":1},' | head -n %d | tr -d '\n'; echo '"the end"]}}}'`, in.n))
			in.write("~/.agentrc.lua", `mcp_server "s" { command = "bash", args = { "server" } } approve_tools "mcp_*"`)
		}, []feature{
			{"a call", viaAll, func(t *trial) { t.timeUse("mcp_s__big", tooltest.Args{}, "the end") }},
		}},
		{"Script", "calls", 100, func(in *input) { in.write("a.go", in.code(4000)) }, []feature{
			{"`read_file` from `run_lua`", viaPrompts, func(t *trial) {
				code := fmt.Sprintf(`local n = 0 for _ = 1, %d do n = n + (tools.read_file { path = "a.go" }:find("func") and 1) end return n .. " read"`, t.n)
				t.timeUse("run_lua", tooltest.Args{"code": code}, fmt.Sprint(t.n, " read"))
			}},
			{"`agent.call`", []via{viaLua}, func(t *trial) { t.timeMap(`agent.call("read_file", { path = "a.go" })`) }},
			{"`agent.ask` of 100 ms, 100 at a time", []via{viaLua}, func(t *trial) { t.timeMap(`agent.ask(item)`) }},
			{"`agent.run`, the same", []via{viaLua}, func(t *trial) { t.timeMap(`agent.run(item).ok`) }},
			{"`run --continue`, with all done but the end", []via{viaLua}, func(t *trial) {
				t.write("~/flow.lua", mapping(t.n, `agent.run(item).ok`)+` assert(env.GO_ON)`)
				t.runTo(exitFailure, "run", t.path("~/flow.lua"))
				t.env = append(t.env, "GO_ON=1")
				t.timeExec(fmt.Sprint(t.n, " done"), "run", "--continue", t.path("~/flow.lua"))
				if asked := len(t.model.Requests()); asked != t.n {
					t.Fatalf("%d requests", asked)
				}
			}},
			{"`agent.store.set`", []via{viaLua}, func(t *trial) { t.timeMap(`agent.store.set(item, item) or agent.store.get(item) == item`) }},
		}},
	}
}

// makeRules writes rules of every kind, and a hook and a tool for each fifty.
func makeRules(in *input) {
	var rc strings.Builder
	for i := range in.n / 50 {
		rules := func(verb, forms string) { fmt.Fprintf(&rc, "%s { %s }\n", verb, in.fill(forms)) }
		for range 3 {
			rc.WriteString("-- " + in.sentence() + "\n")
			rules("allow_commands", `"_ _ *", "make _-_", "npm run _ *", "go test ./_/... *", "_ --_"`)
			rules("deny_commands", `"_ _ --_ *", "kubectl _ _ *", "git _ *"`)
			rules("ask_commands", `"docker _ _ *", "_ _ *"`)
			rules("protect", `"_/_/**", "**/*._.json", "_/_.yml"`)
		}
		rules("allow_hosts", `"_.example.com", "_._.example.org", "_.example.net", "_-_.example.com"`)
		rules("approve_tools", `"_-_*", "_-_-*"`)
		rules("deny_dir", `"~/_/_", "_/_-private"`)
		rules("redact", `"_-[0-9a-f]{16}", "_=\\w{20}", "^-\\d{9}"`)
		fmt.Fprintf(&rc, `on("before_tool_use", function(name, args)
			if name == "execute_command" and args.command:find("%s%%s+deploy") then return deny "through CI" end
		end)
		tool "%[1]s_%d" { description = %q, params = { id = "string: which" },
			run = function(args) return args.id end }
		`+"\n", in.word(), i, in.sentence())
	}
	in.write("~/.agentrc.lua", rc.String()+`deny_commands "lastrule *"`)
	for i := range 1000 {
		in.write(fmt.Sprintf("p%d/f%d.go", i/10, i), in.code(in.around(2000)))
	}
	in.write("p99/f999.go", "theVeryEnd\n")
}

// makeSkills writes one in ten in Lua.
func makeSkills(in *input) {
	for i := range in.n - 1 {
		if name := fmt.Sprint(in.fill("_-_-"), i); i%10 == 0 {
			in.write("~/.agents/skills/"+name+".lua", fmt.Sprintf("skill %q { description = %q, run = function(ctx) return prompt(%q .. ctx.args) end }", name, in.sentence(), in.prose(500)))
		} else {
			in.write("~/.agents/skills/"+name+"/SKILL.md", "---\ndescription: "+in.prose(150)+"\n---\n"+in.markdown(in.around(5000)))
			in.write("~/.agents/skills/"+name+"/scripts/run.py", in.source(".py", 2000))
		}
	}
	in.write("~/.agents/skills/release-notes/SKILL.md", "---\ndescription: Draft a changelog.\n---\nGroup the commits since $0.")
}

func makePromptExtensions(in *input) {
	in.write("~/.agentrc.lua", fmt.Sprintf(`
		local titles = {}
		for i = 1, %d do titles[i] = "an issue about part " .. i end
		titles[#titles] = "the needle"
		complete("#", function(typed)
			local offers = {}
			for i, title in ipairs(titles) do
				if title:find(typed, 1, true) then offers[#offers + 1] = { text = "#" .. i, description = title } end
			end
			return offers
		end)
		key("ctrl-p", function() agent.ui.draft "theVeryEnd" end)
		key("ctrl-t", function() for _, title in ipairs(titles) do agent.ui.status("issue", title) end end)`, in.n))
}

// timeKeys leaves an empty input behind, at which the program can be closed.
func (t *trial) timeKeys(keys, awaited string) {
	t.open()
	t.timed(func() {
		t.screen.press(keys)
		t.screen.await(awaited)
	})
	t.screen.press(termtest.Ctrl('u'))
}

// mapping is a workflow that counts the items for which expression is true.
func mapping(items int, expression string) string {
	return fmt.Sprintf(`
		local items, done = {}, 0
		for i = 1, %d do items[i] = "question " .. i end
		for _, ok in pairs(agent.map(items, function(item) return %s end, { limit = 100 })) do done = done + (ok and 1 or 0) end
		print(done .. " done")`, items, expression)
}

func (t *trial) timeMap(expression string) {
	t.serve(llmtest.StartFunc(func(*llmtest.Request) llmtest.Step { return llmtest.Step{Text: "ok", Stall: 0.1} }))
	t.timed(func() { t.holds(t.lua(mapping(t.n, expression)), fmt.Sprint(t.n, " done")) })
}

func (r *rig) history() statefile.File[[]string] {
	return statefile.File[[]string]{Path: r.path(r.state("history.json")), Version: 1}
}

// deniedCall times a line with a program that the last rule denies.
func deniedCall(program, reason string) feature {
	return feature{"a call that the last rule denies", viaAll, func(t *trial) {
		t.open()
		t.timed(func() { t.turn("go", shell("git status && "+program+" now")) })
		t.holds(t.last().ToolResults[0], reason)
	}}
}
