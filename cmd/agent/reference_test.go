package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrc/lua/reference"
)

// The tests of lua/reference check what a bare Lua state shows. These check what needs a session.

const showKeys = `
function show(shape, value) for key in pairs(value) do print("key " .. shape .. " " .. key) end end
`

// wantKeys compares the keys that show printed for each shape with those of the reference.
func (r *rig) wantKeys(output string, shapes ...string) {
	r.Helper()
	described := map[string][]string{}
	for _, section := range reference.Sections() {
		for _, shape := range section.Shapes {
			described[shape.Name] = shape.Keys()
		}
		for _, global := range section.Globals {
			described[section.Title] = append(described[section.Title], global.Name)
		}
	}
	for _, shape := range shapes {
		var got []string
		for _, match := range regexp.MustCompile(`key `+shape+` (\S+)`).FindAllStringSubmatch(output, -1) {
			got = append(got, match[1])
		}
		slices.Sort(got)
		if want := slices.Sorted(slices.Values(described[shape])); len(got) == 0 || !slices.Equal(slices.Compact(got), want) {
			r.Errorf("%s has %s, but the reference lists %s", shape, strings.Join(got, " "), strings.Join(want, " "))
		}
	}
}

func TestReferenceHasTheKeysThatHooksAndSkillsGet(t *testing.T) {
	r := newRig(t, shell("$(echo true)"))
	r.write("~/.agentrc.lua", showKeys+`
		on("permission_request", function(_, _, _, call) show("Call", call); approve() end)
		skill "go" { run = function(ctx)
		  show("SkillContext", ctx)
		  show("ShResult", sh.try("sleep 9", { timeout = 0.001 }))
		  show("HTTPResponse", http.get(env.CUSTOM_BASE_URL .. "/models"))
		  return prompt "go"
		end }
		on("after_tool_use", function(_, _, _, call) show("Call", call) end)
		on("turn_end", function()
		  for _, message in ipairs(agent.session.messages()) do show("Message", message) end
		end)`)
	_, stderr, _ := r.run("-p", "/go")
	// Only a provider that refuses part of the history gives the one, and one that signs its reasoning the other.
	r.wantKeys(stderr+"\nkey Message refused\nkey Message prefix", "SkillContext", "ShResult", "HTTPResponse", "Call", "Message")
}

func TestReferenceHasWhatTestsGetAndTake(t *testing.T) {
	r := newRig(t)
	r.write("~/.agentrc.lua", showKeys+`
		earlier = {}
		for name in pairs(_G) do earlier[name] = true end
		deny_commands "git push *"
		on("show_call", function() return "" end)
		set { max_steps = 1 }`)
	r.write("keys_test.lua", `
		local function takes(shape, ...)
		  local _, problem = pcall(...)
		  for key in problem:match "choose from (.*)":gmatch "[%w_]+" do show(shape, { [key] = true }) end
		end
		local _, problem = pcall(test, "x", print, { zzz = 1 })
		test("keys", function()
		  takes("TestOptions", error, problem)
		  takes("ExpectOptions", expect.asks, "ls -l", { zzz = 1 })
		  takes("Step", turn, "go", { { zzz = 1 } })
		  takes("TurnOptions", turn, "go", {}, { zzz = 1 })
		  local t = turn("go", { { call = "execute_command", args = { command = "git push" } } })
		  show("TestTurn", t)
		  show("TestCall", t.calls[1])
		  show("TestCall", turn("go", { { call = "list_files" } }).calls[1])
		  show("TestRequest", t.requests[1])
		  for name, value in pairs(_G) do
		    if not earlier[name] and type(value) == "table" then
		      for member in pairs(value) do show("Tests", { [name .. "." .. member] = true }) end
		    elseif not earlier[name] then
		      show("Tests", { [name] = true })
		    end
		  end
		  error "only a failed test shows its output"
		end)`)
	r.wantKeys(r.runTo(1, "test", "keys_test.lua"), "Tests", "TestOptions", "ExpectOptions", "Step", "TurnOptions", "TestTurn", "TestCall", "TestRequest")
}
