package vm_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

func TestEndingTheContextStopsLua(t *testing.T) {
	for _, source := range []string{
		`soon() while true do end`,
		`soon() while true do pcall(function() while true do end end) end`,
		`return pcall(function() soon() while true do end end)`,
		`return xpcall(function() soon() while true do end end, function() print("handled") end)`,
		`return coroutine.resume(coroutine.create(function() soon() while true do end end))`,
		`return load(function() soon() while true do end end)`,
		`local function spin() return spin() end soon() spin()`,
		`soon() return ("a"):rep(100):find(("a*"):rep(30) .. "b")`,
		`soon() return table.insert({}, -2^50, 1)`,
		`soon() return os.execute("sleep 60")`,
		`soon() return io.popen("sleep 60"):read("*a")`,
		`soon() return io.popen("sleep 60"):close()`,
		`soon() return io.popen("sleep 60", "w"):write(("x"):rep(2^20))`,
		`os.execute("mkfifo pipe") soon() return io.open("pipe", "r+"):read()`,
	} {
		if runtime.GOOS == "darwin" && strings.Contains(source, "mkfifo") {
			continue // Go does not wait on a named pipe there
		}
		s := newState(t, vm.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		s.define(t, "soon", func(*lua.LState) int { time.AfterFunc(5*time.Millisecond, cancel); return 0 })
		err := s.run(ctx, source)
		if !errors.Is(err, context.Canceled) || !strings.HasPrefix(err.Error(), "rc.lua:1: ") || s.output.Len() > 0 {
			t.Errorf("%s: got %v, and output %q", source, err, s.output)
		}
		s.expect(t, `print("still usable")`, "still usable")
	}
}

func TestWaitForTheLockEndsWithTheContext(t *testing.T) {
	s := newState(t, vm.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	err := s.Do(t.Context(), func(*lua.LState) error { return s.run(ctx, `print("ran")`) })
	if !errors.Is(err, context.DeadlineExceeded) || s.output.Len() > 0 {
		t.Errorf("got %v, and output %q", err, s.output)
	}
}

type nameKey struct{}

func TestContextValuesReachHostFunctions(t *testing.T) {
	s := newState(t, vm.Options{})
	s.define(t, "who", func(L *lua.LState) int {
		L.Push(lua.LString(L.Context().Value(nameKey{}).(string)))
		return 1
	})
	for _, step := range [][2]string{
		{"first", `co = coroutine.wrap(function() while true do coroutine.yield(select(2, pcall(who))) end end) print(who(), co())`},
		{"second", `print(select(2, xpcall(error, who)), co())`},
	} {
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), nameKey{}, step[0]))
		if err := s.run(ctx, step[1]); err != nil {
			t.Fatal(err)
		}
		cancel()
	}
	if got, want := s.output.String(), "first\tfirst\nsecond\tsecond\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGoroutinesShareOneState(t *testing.T) {
	const jobs = 100
	s := newState(t, vm.Options{Module: func(string) (string, []byte, error) {
		return "slow.lua", []byte(`loads = (loads or 0) + 1; pause(); return { step = 1 }`), nil
	}})
	var arrived, finished sync.WaitGroup
	arrived.Add(jobs)
	s.define(t, "meet", func(*lua.LState) int { s.Unlocked(func() { arrived.Done(); arrived.Wait() }); return 0 })
	s.define(t, "pause", func(*lua.LState) int { s.Unlocked(runtime.Gosched); return 0 })
	s.expect(t, `
		local total = 0
		function result() return total end
		function job()
			local me
			me = coroutine.create(function()
				meet()
				local step = require("slow").step
				for _ = 1, 5 do
					pcall(function() pause(); total = total + step; error("ignored") end)
					assert(coroutine.running() == me)
					coroutine.yield()
				end
			end)
			while coroutine.status(me) ~= "dead" do assert(coroutine.resume(me)); pause() end
		end`, "")
	for range jobs {
		finished.Go(func() {
			if err := s.run(bounded(t), `job()`); err != nil {
				t.Error(err)
			}
		})
	}
	finished.Wait()
	s.expect(t, `print(result(), loads)`, fmt.Sprintf("%d\t1", jobs*5))
}

func TestFailedCallKeepsUpvalues(t *testing.T) {
	s := newState(t, vm.Options{})
	s.define(t, "attempt", func(L *lua.LState) int {
		_, err := s.Call(L, L.Get(1))
		L.Push(lua.LString(err.Error()))
		return 1
	})
	s.expect(t, `local n = 0; local function f() n = n + 1 end; print(attempt(function() f(); error("x") end)); f(); print(n)`, "rc.lua:1: x\n2")
}

func TestDoReturnsWhatWentWrong(t *testing.T) {
	s, own := newState(t, vm.Options{}), errors.New("its own")
	for want, f := range map[string]func(*lua.LState) error{
		"its own":                     func(*lua.LState) error { return own },
		"100% raised":                 func(L *lua.LState) error { vm.Raise(L, "%s raised", "100%"); return nil },
		"from the library":            func(L *lua.LState) error { L.RaiseError("from the library"); return nil },
		"internal error: in Go":       func(*lua.LState) error { panic("in Go") },
		"internal error: unlocked":    func(*lua.LState) error { s.Unlocked(func() { panic("unlocked") }); return nil },
		"attempt to call a nil value": func(L *lua.LState) error { _, err := s.Call(L, lua.LNil); return err },
	} {
		if err := s.Do(t.Context(), f); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	s.Close()
	if err := s.run(t.Context(), ""); !errors.Is(err, vm.ErrClosed) {
		t.Errorf("after Close: got %v", err)
	}
}

func TestSuspendedCoroutinesLeaveNoGoroutines(t *testing.T) {
	const start = `local co = coroutine.wrap(function() coroutine.yield() end); co();`
	s := newState(t, vm.Options{})
	before := runtime.NumGoroutine()
	settle := func(most int) {
		t.Helper()
		for ctx := bounded(t); runtime.NumGoroutine() > before+most; runtime.GC() {
			if ctx.Err() != nil {
				t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
			}
		}
	}
	s.expect(t, `kept = {}; for i = 1, 50 do `+start+` kept[i] = co end; for i = 1, 200 do `+start+` end`, "")
	settle(60)
	s.expect(t, `print(pcall(kept[1]))`, "true")
	s.Close()
	settle(5)
}

func TestLargeIntegerKeysTakeLittleMemory(t *testing.T) {
	s := newState(t, vm.Options{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.expect(t, `local t = { [20250101] = 1 }; print(t[20250101])`, "1")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestListsLongerThanTheSlice(t *testing.T) {
	s := newState(t, vm.Options{})
	s.define(t, "long", func(L *lua.LState) int {
		list := L.CreateTable(lua.MaxArrayIndex, 0)
		for i := range lua.MaxArrayIndex - 2 {
			list.RawSetInt(i+1, lua.LTrue)
		}
		L.Push(list)
		return 1
	})
	s.expect(t, `
		local t = long()
		local n = #t
		for i = 1, 5 do t[#t + 1] = i end
		table.insert(t, n + 1, 0)
		print(#t - n, table.concat(t, "", n + 1), table.remove(t, n + 2), unpack(t, n + 1))
		print(ipairs(t)(t, n + 4) - n)
		for i = 1, 5 do table.remove(t) end
		print(#t - n)`, "6\t012345\t1\t0\t2\t3\t4\t5\n5\n0")
}

func TestVeryLongConstructor(t *testing.T) {
	// gopher-lua compiles this in quadratic time, which is most of a minute under the race detector.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	newState(t, vm.Options{}).expectWithin(ctx, t, `local t = {"first", `+strings.Repeat("true,", 25600)+`"last"}; print(#t, t[1], t[#t])`, "25602\tfirst\tlast")
}

// These are the differences from lua5.1 that the manual lists.
func TestDocumentedDifferences(t *testing.T) {
	s := newState(t, vm.Options{})
	for source, want := range map[string]string{
		`local t = {1, 2, 3}; t[10] = 1; print(#t)`:                                  "10",
		"print\n('continued')":                                                       "continued",
		`print(0/0, -(0/0))`:                                                         "nan\tnan",
		`for k in pairs {z = 1, a = 2, "x"} do io.write(k) end`:                      "1za",
		`print(("a\0b"):match("\0(.)"), #("%s"):format("a\0b"))`:                     "b\t3",
		`print(pcall(string.rep, "x", 2^40))`:                                        "false\tnot enough memory: a string may hold 1 GB",
		`print(string.dump, debug.sethook, package.loaders)`:                         "nil\tnil\tnil",
		`print(coroutine.wrap(function() for _ in coroutine.yield, 1 do end end)())`: "1\tnil",
		`local t = {"bb", "aa", "c", "dd", "ab"}; table.sort(t, function(a, b) return #a < #b end); print(table.concat(t))`: "cbbaaddab",
	} {
		s.expect(t, source, want)
	}
}
