package vm_test

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

const smallLimit = 16 << 20

// limited returns a state with a small limit, in which pause() lets a few memory checks come due.
func limited(t *testing.T) state {
	t.Helper()
	s := newState(t, vm.Options{})
	s.SetMaxGrowth(smallLimit)
	s.expect(t, `function pause() for _ = 1, 3 do os.execute "sleep 0.06"; local _ = ("x"):rep(2^21) end end`, "")
	return s
}

func TestOneStatesDataDoesNotFailAnothersHook(t *testing.T) {
	hooked, other := limited(t), newState(t, vm.Options{})
	hooked.define(t, "wait_for_other", func(*lua.LState) int {
		hooked.Unlocked(func() { other.expect(t, `kept = {} for i = 1, 100 do kept[i] = ("x"):rep(2^20) end`, "") })
		return 0
	})
	hooked.expect(t, `pause() wait_for_other() pause() print "allowed"`, "allowed")
}

func TestOnlyWhatARunAddsAndKeepsCounts(t *testing.T) {
	s := limited(t)
	s.SetMaxGrowth(1 << 30)
	s.expect(t, `kept = ("x"):rep(2^26)`, "")
	s.SetMaxGrowth(smallLimit)
	s.expect(t, `
		pause()
		local text, list = ("x"):rep(2^20), {}
		for i = 1, 100 do list[i] = text; local garbage = text .. i end
		pause()`, "")
}

func TestALoopThatKeepsMemoryIsStopped(t *testing.T) {
	for name, step := range map[string]string{
		"strings":    `t[i] = fresh()`,
		"numbers":    `t[i] = i`,
		"a global":   `_G["g" .. i] = fresh()`,
		"a chain":    `t = { t }`,
		"records":    `t[i] = { name = i }`,
		"old keys":   `local key = fresh(); t[key] = 1; t[key] = nil`,
		"closures":   `local before, text = t, fresh(); t = function() return before, text end`,
		"metatables": `t = setmetatable({}, { t, fresh() })`,
		"code":       `t[i] = loadstring("return '" .. fresh() .. "'")`,
		"coroutines": `t[i] = coroutine.wrap(function() local text = fresh(); coroutine.yield() end); t[i]()`,
		"iterators":  `t[i] = fresh():gmatch "."`,
		"in pcall":   `pcall(function() t[i] = fresh() end)`,
		"resumed":    `coroutine.wrap(function() local own = {} while true do own[#own + 1] = fresh() end end)()`,
	} {
		t.Run(name, func(t *testing.T) {
			// The bound keeps a failure from taking the machine's memory.
			bound := "5e6"
			if strings.Contains(step, "fresh") {
				bound = "2e5"
			}
			err := limited(t).run(bounded(t), `pause()
				local t, n = {}, 0
				local function fresh() n = n + 1; assert(n < 2e5); return ("x"):rep(4000) .. n end
				for i = 1, `+bound+` do `+step+` end`)
			if err == nil || !strings.Contains(err.Error(), "not enough memory") {
				t.Errorf("got %v, want the memory limit", err)
			}
		})
	}
}
