package main

import (
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/hook"
	"agentrc/lua/reference"
)

const luaSkill = "tools/skills/bundled/agent-lua.md"

// luaSkillRig has the skill's snippets as its rc, and those that are tests as its test file.
func luaSkillRig(t *testing.T) *rig {
	var rc, tests string
	for _, block := range regexp.MustCompile("(?s)```lua\n(.*?)```").FindAllStringSubmatch(readDoc(t, luaSkill), -1) {
		if strings.HasPrefix(block[1], "test(") {
			tests += block[1]
		} else {
			rc += block[1]
		}
	}
	r := newRig(t)
	r.write("~/.agentrc.lua", rc)
	r.write(".agents/rules_test.lua", tests)
	return r
}

func TestBundledLuaLoadsAndDoesWhatItSays(t *testing.T) {
	r := luaSkillRig(t)
	r.write(".agentrc.lua", `deny_commands { "make deploy" }`)
	for want, args := range map[string][]string{
		"2 passed":        {"test", "--safe-mode", ".agents/rules_test.lua"},
		"ticket":          {"check", "--safe-mode"},
		"finish the work": {"explain", "--safe-mode", "--tool", "write_file", `{"path": "a.go", "content": "TODO"}`},
		"allow ":          {"explain", "--safe-mode", "cd sub && go build ./..."},
		"deny ":           {"explain", "--safe-mode", "--rc", ".agentrc.lua", "make deploy"},
	} {
		stdout, stderr, status := r.run(args...)
		if status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("agent %q gave status %d and no %q:\n%s%s", args, status, want, stdout, stderr)
		}
	}
}

func TestBundledLuaNamesEveryEvent(t *testing.T) {
	r := newRig(t)
	for _, event := range hook.Events() {
		r.wantIn(readDoc(t, luaSkill), "`"+string(event)+"`")
	}
}

func TestBundledLuaNamesEveryVerb(t *testing.T) {
	skill := readDoc(t, luaSkill)
	for _, verb := range reference.Sections()[0].Globals {
		if !regexp.MustCompile("(?m)(^|`)" + verb.Name + `\b`).MatchString(skill) {
			t.Errorf("%s does not show %s", luaSkill, verb.Name)
		}
	}
}
