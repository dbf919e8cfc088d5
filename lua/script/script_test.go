package script

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/lua/vm"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

// TestMain lets the test binary be the child.
func TestMain(m *testing.M) {
	if !Serve() {
		os.Exit(m.Run())
	}
}

func newJob(code string) job {
	return job{Code: code, Tools: []string{"echo", "fail", "read_file"}, Barred: []string{"run_lua", "exit_plan_mode"}, Limits: standardLimits()}
}

// echo answers with the arguments, as a failure if the tool is fail.
func echo(_ context.Context, name, args string) (tools.Result, error) {
	return tools.Result{Text: args, Failed: name == "fail"}, nil
}

func launcher() *proc.Launcher { return proc.NewLauncher("/", []string{"A_TOKEN=a long secret value"}) }

func mustRun(t testing.TB, job job, call caller) tools.Result {
	t.Helper()
	result, err := run(t.Context(), findProgram(), launcher(), job, call)
	testkit.Must(t, err)
	return result
}

func TestResults(t *testing.T) {
	for _, c := range [][2]string{
		{`print("a", 0.1 + 0.2, nil) return "b", true`, "a\t0.3\tnil\nb\ttrue"},
		{`local x = 1`, "The script printed and returned nothing."},
		{`print { 1, "a" } return { n = 1 }, json.null`, "[1,\"a\"]\n{\"n\":1}\tnull"},
		{`return { [2] = { "b" }, k = 1 }`, `{[2]=["b"],["k"]=1}`},
		{`return setmetatable({}, { __tostring = function() return "own" end })`, "own"},
		{`return "\255\0"`, "\ufffd\ufffd"},
		{`return tools.echo { path = "a", n = 1 }, tools.echo(), tools.echo {}`, "{\"n\":1,\"path\":\"a\"}\t{}\t{}"},
		{`return tools.fail { why = 1 }`, "nil\t{\"why\":1}"},
		{`return json.decode(tools.echo { text = ("é\n"):rep(1e5) }).text == ("é\n"):rep(1e5)`, "true"},
		{`return map({ { n = 1 }, {} }, tools.echo)`, `["{\"n\":1}","{}"]` + "\t{}"},
		{`return map({ 1, 2 }, function(n) return assert(n == 2 and n, "odd") end)`, "{[2]=2}\t[\"script:1: odd\"]"},
		{`return coroutine.wrap(function() coroutine.yield(tools.echo {}) end)()`, "{}"},

		{"print 'so far'\nlocal t = nil\nreturn t.x", "so far\nError: script:3: attempt to index local 't' (a nil value)"},
		{"\nerror {}", "Error: script:2: error raised with a table value"},
		{`error(("x"):rep(1e6))`, "Error: " + ("script:1: " + strings.Repeat("x", maxError))[:maxError] + "..."},
		{`tools.readfile {}`, `Error: script:1: unknown tool "readfile"; did you mean "read_file"?`},
		{
			`agent.call("echo", {})`,
			`Error: script:1: a script has no agent.call; call a tool with tools.NAME{args}, as in tools.read_file{path = "a"}`,
		},
		{`tools.run_lua {}`, "Error: script:1: run_lua cannot be called from inside a script"},
		{`tools.exit_plan_mode {}`, "Error: script:1: exit_plan_mode cannot be called from inside a script"},
		{`tools.echo "a"`, "Error: script:1: tools.echo: the arguments must be one table, as in {name = value}, not a string value"},
		{`tools.echo { f = print }`, "Error: script:1: tools.echo: at f: a function cannot become JSON"},
	} {
		if got := mustRun(t, newJob(c[0]), echo); got.Text != c[1] || got.Failed != strings.Contains(c[1], "Error: ") {
			t.Errorf("%s\n got %.300q, failed=%v\nwant %.300q", c[0], got.Text, got.Failed, c[1])
		}
	}
	tooltest.Want(t, mustRun(t, newJob("print(1)\nif then"), echo), true, "Error: script:2:")
	tooltest.Want(t, mustRun(t, newJob("local t = { 1 } t[2] = t return t"), echo), false, "{[1]=1,[2]=table: ")
}

func TestEveryEnvironmentIsBare(t *testing.T) {
	result := mustRun(t, newJob(`
		local routes = {
			getfenv(0), getfenv(1), getfenv(print), getfenv(getmetatable("").__index.rep), getfenv(tools.echo),
			loadstring "return getfenv(1)" (), getfenv(load(function() end)),
			coroutine.wrap(function() return getfenv(0) end)(), map({ 1 }, function() return getfenv(0) end)[1],
		}
		for _, route in ipairs(routes) do assert(route == _G) end
		return #routes, io, os, sh, fs, env, http, require, package, module, debug, dofile, loadfile`), echo)
	if want := "9" + strings.Repeat("\tnil", 12); result.Text != want {
		t.Errorf("got %q, want %q", result.Text, want)
	}
	cmd, err := findProgram().command(t.Context(), launcher())
	testkit.Must(t, err)
	if environ := cmd.Environ(); len(environ) > 0 {
		t.Errorf("the child's environment is %q", environ)
	}
}

// reachable lists the tables and functions that Lua can get to from value.
func reachable(value lua.LValue, found map[lua.LValue]bool) {
	if found[value] {
		return
	}
	switch value := value.(type) {
	case *lua.LTable:
		found[value] = true
		reachable(value.Metatable, found)
		value.ForEach(func(_, item lua.LValue) { reachable(item, found) })
	case *lua.LFunction:
		found[value] = true
		reachable(value.Env, found)
	case *lua.LUserData:
		reachable(value.Metatable, found)
	}
}

func TestNothingLeadsToTheRemovedLibraries(t *testing.T) {
	c := &child{job: newJob(""), vm: vm.New(vm.Options{})}
	defer c.vm.Close()
	testkit.Must(t, c.vm.Do(t.Context(), func(L *lua.LState) error {
		removed := map[lua.LValue]string{}
		for name := range strings.FieldsSeq("io os debug package require module dofile loadfile") {
			removed[L.GetGlobal(name)] = name
			if library, ok := L.GetGlobal(name).(*lua.LTable); ok {
				library.ForEach(func(key, item lua.LValue) { removed[item] = name + "." + key.String() })
			}
		}
		c.setGlobals(L)
		found := map[lua.LValue]bool{}
		reachable(L.G.Global, found)
		reachable(L.GetMetatable(lua.LString("")), found)
		for value, name := range removed {
			if found[value] {
				t.Errorf("a script can reach %s", name)
			}
		}
		for name := range strings.FieldsSeq(pureGlobals) {
			if L.GetGlobal(name) == lua.LNil {
				t.Errorf("a script has no %s", name)
			}
		}
		return nil
	}))
}

func TestMapRunsCallsSideBySideUpToABound(t *testing.T) {
	var mu sync.Mutex
	var inFlight []int
	var running atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	result := mustRun(t, newJob(`
		local list = {}
		for i = 1, 100 do list[i] = { n = i } end
		for i, text in ipairs((map(list, tools.echo, { limit = 100 }))) do assert(json.decode(text).n == i) list[i] = nil end
		return next(list)`), func(ctx context.Context, name, args string) (tools.Result, error) {
		n := running.Add(1)
		defer running.Add(-1)
		mu.Lock()
		inFlight = append(inFlight, int(n))
		mu.Unlock()
		if n == maxConcurrentCalls {
			release()
		}
		<-full
		return echo(ctx, name, args)
	})
	if most := slices.Max(inFlight); result.Text != "nil" || most != maxConcurrentCalls {
		t.Errorf("got %q, with %d calls at once", result.Text, most)
	}
}

func TestAFailureOfTheGateEndsTheScript(t *testing.T) {
	full := errors.New("the disk is full")
	result := mustRun(t, newJob(`while true do pcall(tools.echo) end`),
		func(context.Context, string, string) (tools.Result, error) { return tools.Result{}, full })
	tooltest.Want(t, result, true, "Error: the disk is full")
}

func TestTheToolIsBrief(t *testing.T) {
	spec := Plugin()(nil).Spec()
	encoded, err := json.Marshal(map[string]any{"name": spec.Name, "description": spec.Description, "parameters": spec.Schema()})
	if err != nil || len(encoded) > 350 {
		t.Errorf("it adds %d bytes to every request: %s, %v", len(encoded), encoded, err)
	}
}
