package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

const (
	ownPins = "~/.config/agent/plugins.json"
	copies  = "~/.config/agent/plugins/"
)

// publish commits files, as names and contents, to a repository in the rig's home, and returns its path.
func (r *rig) publish(name string, files ...string) string {
	r.Helper()
	for i := 0; i < len(files); i += 2 {
		r.write("~/src/"+name+"/"+files[i], files[i+1])
	}
	r.bash("cd ~/src/" + name + "; git init -q; git add --all; git commit -qm change")
	return r.path("~/src/" + name)
}

func greeting(words string) string {
	return `skill "hi" { run = function() return "` + words + `" end }`
}

func (r *rig) onlyCopy() string {
	r.Helper()
	found, _ := filepath.Glob(r.path(copies) + "/[a-z]*/*")
	if len(found) != 1 {
		r.Fatalf("the copies are %q", found)
	}
	return found[0]
}

func TestEveryPartOfAPluginLoads(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("done"), call("task", "agent", "kit:scout", "prompt", "look"), says("seen"), says("done"))
	source := r.publish("all",
		"sub/.claude-plugin/plugin.json", `{"name": "kit", "outputStyles": "./styles"}`,
		"sub/init.lua", `local options, root = ...
			set { max_steps = 3, max_cost = 0 }
			skill "mine" { run = function() return "the plugin's" end }
			skill "hi" { run = function() return require "kit.words" .. options.whom .. " from " .. root end }`,
		"sub/lua/kit/words.lua", `return "hello "`,
		"sub/skills/tidy/SKILL.md", "Tidy up.",
		"sub/commands/ship.md", "Ship $ARGUMENTS by ${CLAUDE_PLUGIN_ROOT}/ship.sh",
		"sub/agents/scout.md", "---\nname: scout\ntools: Read, Grep\n---\nYou scout.",
		"sub/hooks/hooks.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "$CLAUDE_PLUGIN_ROOT/hook.sh"}]}]}}`,
		"sub/hook.sh", "#!/bin/sh\necho FROM-THE-HOOK",
		"sub/.mcp.json", `{"served": {"command": "${CLAUDE_PLUGIN_ROOT}/server", "disabled": true}}`,
	)
	r.write("~/.agentrc.lua", `set { max_steps = 77 }
		skill "mine" { run = function() return "my own" end }
		plugin "kit" { whom = "you" }`)
	r.wantIn(r.lastError(exitUsage, "check"), `unknown plugin "kit"`, "agent plugin add")
	r.wantIn(r.runTo(0, "plugin", "add", source+"/sub", "--trust"), "+Tidy up.", "Installed kit")
	testkit.Must(t, os.RemoveAll(source))

	root := r.onlyCopy()
	r.wantIn(r.runTo(0, "check"), "Plugins\n", "/kit:tidy", "/kit:ship", "kit:scout", "/kit/server", " 77 ")
	r.wantIn(r.runTo(0, "-p", "/hi"), "hello you from ", "/kit\n")
	r.wantIn(r.runTo(0, "-p", "/mine"), "my own")
	r.wantIn(r.lastError(0, "-p", "/ship v2"), "outputStyles")
	r.wantIn(string(r.last().Body), "Ship v2 by ", "/kit/ship.sh", "FROM-THE-HOOK")
	r.runTo(0, "-p", "go")
	ofScout := string(r.model.Requests()[2].Body)
	r.wantIn(ofScout, "You scout.", `"name":"grep"`)
	r.wantNotIn(ofScout, `"name":"write_file"`)

	r.runTo(0, "plugin", "remove", "kit")
	if _, err := os.Stat(root); err == nil || strings.Contains(r.read(ownPins), "kit") {
		t.Error("the plugin is still there")
	}
}

func TestAPluginChangesOnlyWithAYes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := r.publish("greet", "init.lua", greeting("one"))
	r.bash("cd " + source + "; git tag v1")
	r.wantIn(r.lastError(exitUsage, "plugin", "add", source+"@v1"), "--trust")
	r.wantText(r.read(ownPins), "")
	r.runTo(0, "plugin", "add", "file://"+source+"@v1", "--trust")
	pins := r.read(ownPins)

	r.publish("greet", "init.lua", greeting("two"))
	r.wantIn(r.runTo(0, "plugin", "update"), "up to date")
	r.bash("cd " + source + "; git tag -f v1")
	r.wantIn(r.runTo(exitUsage, "plugin", "update"), "-"+greeting("one"), "+"+greeting("two"))

	// The same size and the same time do not hide a change.
	r.bash("cd " + r.onlyCopy() + "; sed s/one/bad/ init.lua >~/new; touch -r init.lua ~/new; cp -p ~/new init.lua")
	r.wantIn(r.lastError(exitUsage, "-p", "/hi", "--trust"), "has been changed", "agent plugin install")
	r.wantIn(r.lastError(0, "check", "--safe-mode"), "Skipped")
	r.wantIn(r.runTo(0, "plugin", "list"), "has been changed")
	r.runTo(0, "plugin", "install", "--trust")
	r.wantText(r.runTo(0, "-p", "/hi"), "one\n")
	r.wantText(r.read(ownPins), pins)

	declined := r.terminal("plugin", "update")
	declined.answer("Update the plugin greet", "n")
	declined.Wait()
	r.wantText(r.read(ownPins), pins)
	agreed := r.terminal("plugin", "update", "greet")
	agreed.answer("Update the plugin greet", "y")
	agreed.Wait()
	r.wantText(r.runTo(0, "-p", "/hi"), "two\n")
}

func TestAFailedInstallLeavesTheOldState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := r.publish("greet", "init.lua", greeting("one"))
	r.runTo(0, "plugin", "add", source, "--trust")
	pins := r.read(ownPins)
	r.write("~/src/linked/lua/a.lua", "")
	r.bash("ln -s ~/.agentrc.lua ~/src/linked/init.lua")
	for _, c := range [][2]string{
		{"file://" + source + "-gone", "cannot fetch"},
		{source + "-gone", "neither a git URL"},
		{source + "@nope", "nope"},
		{source + "@abcdef1", "no commit abcdef1"},
		{"ext::true", "not allowed"},
		{r.publish("empty", "README", ""), "not a plugin"},
		{r.publish("linked"), "leads out"},
		{r.publish("syntax", "init.lua", "x ="), "init.lua:1"},
		{r.publish("hooks", "hooks.json", "{"), "hooks.json"},
		{r.publish("twin", "init.lua", greeting("twin")), "both define it"},
		{r.publish("other/greet", "init.lua", ""), "already a plugin named greet"},
	} {
		_, stderr, status := r.run("plugin", "add", c[0], "--trust")
		if r.wantIn(stderr, c[1]); status == 0 {
			t.Errorf("%s was installed", c[0])
		}
	}
	r.onlyCopy()

	r.publish("greet", "init.lua", `error "broken"`)
	r.wantIn(r.lastError(exitFailure, "plugin", "update", "--trust"), "broken", "nothing has changed")
	r.publish("greet", "init.lua", `sh "kill -9 $PPID"`)
	r.runTo(-1, "plugin", "update", "--trust")
	r.wantText(r.read(ownPins), pins)
	r.wantText(r.runTo(0, "-p", "/hi"), "one\n")
}

func TestSafeModeDropsOnlyTheBrokenPlugin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.runTo(0, "plugin", "add", r.publish("guard", "init.lua", `deny_commands "touch *"`), "--trust")
	r.runTo(0, "plugin", "add", r.publish("frail", "init.lua", `assert(not os.getenv "BREAK")`), "--trust")
	r.env = append(r.env, "BREAK=1")
	r.wantIn(r.lastError(exitUsage, "check"), "plugin frail", "--safe-mode")
	r.wantIn(r.runTo(0, "check", "--safe-mode"), "touch *")

	r.write(ownPins, `{"version": 2, "plugins": []}`)
	r.wantIn(r.lastError(exitUsage, "plugin", "remove", "frail"), "plugins.json", "upgrade")
	r.runTo(0, "check", "--safe-mode")
}

func TestATeammateAnswersOneQuestion(t *testing.T) {
	t.Parallel()
	author, teammate := newRig(t), newRig(t)
	source := author.publish("greet", "init.lua", `local o = ... skill "hi" { run = function() return "HI-" .. o.to end }`)
	author.runTo(0, "plugin", "add", source, "--project", "--trust")
	author.wantIn(author.runTo(0, "check"), "/hi")
	author.publish("greet", "init.lua", greeting("newer"))
	teammate.write(".agents/plugins.json", author.read(".agents/plugins.json"))
	teammate.wantIn(teammate.lastError(exitUsage, "-p", "/hi"), "plugins.json is not trusted")
	teammate.wantIn(teammate.lastError(exitUsage, "plugin", "update"), "not trusted")
	teammate.write(".agentrc.lua", `plugin "greet" { to = "TEAM" }`)
	teammate.runTo(0, "check", "--safe-mode")
	if teammate.exists(copies) {
		t.Fatal("something was fetched unasked")
	}
	console := teammate.terminal()
	console.answer("Trust this project", "y")
	console.idle()
	console.say("/hi", "HI-TEAM")
	console.quit()
	testkit.Must(t, os.RemoveAll(source))
	teammate.wantText(teammate.runTo(0, "-p", "/hi"), "HI-TEAM\n")
}

func TestAPluginByPathNeedsTrustInAProject(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".agentrc.lua", `plugin "dev" { path = "dev" }`)
	r.write("dev/init.lua", greeting("one"))
	r.wantIn(r.runTo(0, "trust"), "Trusted .agentrc.lua", "Trusted dev")
	r.wantText(r.runTo(0, "-p", "/hi"), "one\n")
	r.wantIn(r.runTo(0, "explain", "--mode", "edit", "--tool", "write_file", `{"path": "dev/x.lua", "content": ""}`), "deny")
	r.write("dev/init.lua", greeting("two"))
	r.wantIn(r.lastError(exitUsage, "-p", "/hi"), "dev is not trusted")
	r.wantText(r.runTo(0, "-p", "/hi", "--trust"), "two\n")
}

func TestTheModelCannotChangeAPlugin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	source := r.publish("kit", "init.lua", greeting("one"), "tool.sh", "#!/bin/sh\necho TOOL-RAN")
	r.runTo(0, "plugin", "add", source, "--trust")
	r.runTo(0, "plugin", "add", source, "--trust", "--project")
	root := r.onlyCopy()
	r.model.Push(shell(root + "/tool.sh"))
	for _, path := range []string{root + "/init.lua", r.path(ownPins), r.path(".agents/plugins.json")} {
		r.write("change.sh", r.read("change.sh")+"echo x >>"+path+"\n")
		verdict := r.runTo(0, "explain", "--mode", "auto", "--tool", "write_file", `{"path": "`+path+`", "content": ""}`)
		if strings.HasPrefix(verdict, "allow") {
			t.Errorf("%s may be written", path)
		}
	}
	r.model.Push(shell("sh change.sh"), says("done"))
	before := r.read(ownPins) + r.read(".agents/plugins.json")
	r.run("-p", "go", "--mode", "auto")
	r.wantIn(strings.Join(r.last().ToolResults, "\n"), "TOOL-RAN", "plugins.json")
	r.wantText(r.read(ownPins)+r.read(".agents/plugins.json"), before)
	r.wantText(r.runTo(0, "-p", "/hi"), "one\n")
}
