package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/dryrun"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/lua/api"
	"agentrc/lua/vm"
	"agentrc/permissions"
)

// maxOutput keeps an endless loop from filling the memory before it times out.
const maxOutput = 1 << 20

// testRun is one run of one test. It is the agent's front end too.
type testRun struct {
	loaded   Loaded
	agent    *dryrun.Agent
	ctx      context.Context
	effects  dryrun.Effects
	ofPlugin bool
	// unanswered holds the latest commands for which there was no stub, and atStart those of the session_start hooks.
	unanswered, atStart dryrun.Effects

	// The Lua lock guards these.
	tests          []declared
	running, begun bool
	commands       []commandStub
	clock          *api.FakeClock
	prompt         fakePrompt

	mu     sync.Mutex
	tools  map[string]toolStub
	output []byte
	// failure is the first unmet expectation. It stands even if Lua catches the error.
	failure string
	// callsMade numbers the scripted calls, whose ids must differ from turn to turn too.
	callsMade int
	// turn is set while one is under way.
	turn *turn
}

func begin(ctx context.Context, f File, pluginOptions json.RawMessage) (*testRun, error) {
	t := &testRun{tools: map[string]toolStub{}, ofPlugin: f.OfPlugin}
	var err error
	t.loaded, err = f.Load(ctx, pluginOptions, t)
	if err != nil {
		return nil, err
	}
	t.output = nil // what the configuration prints as it loads is no test's
	dryRun := gate.DryRun{
		Evaluated: t.recordCall,
		Result:    t.result,
		// What the user has granted, and what their machine has, must not decide a test.
		Assume: func(q *permissions.Query) {
			q.Grants = nil
			q.Sandbox = func() bool { return f.Sandbox }
		},
	}
	t.agent, err = dryrun.Open(t.loaded.Dirs, t.loaded.Config, dryrun.Fakes{UI: t, Model: t.reply, DryRun: dryRun})
	if err != nil {
		t.loaded.Close()
	}
	return t, err
}

func (t *testRun) close() error {
	defer t.loaded.Close()
	return t.agent.Close()
}

func (t *testRun) install(L *lua.LState) {
	define := func(table *lua.LTable, prefix string, functions map[string]func(call) int) *lua.LTable {
		for name, function := range functions {
			table.RawSetString(name, L.NewFunction(func(L *lua.LState) int { return function(call{L, prefix + name}) }))
		}
		return table
	}
	define(L.G.Global, "", map[string]func(call) int{
		"test": t.declareTest, "turn": t.takeTurn, "run_tool": t.runTool, "run_hooks": t.runHooks,
	})
	L.SetGlobal("expect", define(L.NewTable(), "expect.", map[string]func(call) int{
		"allowed":  t.expectVerdict(permissions.Allow),
		"asks":     t.expectVerdict(permissions.Ask),
		"denied":   t.expectVerdict(permissions.Deny),
		"equal":    t.expectEqual,
		"contains": t.expectContains,
	}))
	L.SetGlobal("stub", define(L.NewTable(), "stub.", map[string]func(call) int{
		"sh": t.stubCommand, "tool": t.stubTool, "effects": t.listEffects, "wait": t.wait,
	}))
	L.SetGlobal("terminal", define(L.NewTable(), "terminal.", map[string]func(call) int{
		"press": t.press, "complete": t.complete, "status": t.status,
	}))
	t.prompt.statuses = map[string]string{}
	api.UsePrompt(L, &t.prompt)
	api.IsolateStore(L)
	t.clock = api.UseFakeClock(L)
}

func (t *testRun) mustBeRunning(c call) {
	if !t.running {
		c.fail("it works only inside a test")
	}
}

// act does the agent's work with the Lua lock released, in mode if that is set.
// The session begins with the first such work, so that stubs apply to its hooks.
func (t *testRun) act(c call, mode permissions.Mode, work func(context.Context)) {
	ctx, first := c.Context(), !t.begun
	t.begun = true
	if mode != "" {
		defer t.agent.Live().SetMode(t.agent.Live().Mode())
		t.agent.Live().SetMode(mode)
	}
	t.loaded.State.Unlocked(func() {
		if first {
			t.unanswered.Take()
			t.agent.Begin(ctx, "test")
			for _, command := range t.unanswered.All() {
				t.atStart.Add(command)
			}
		}
		t.unanswered.Take()
		work(ctx)
	})
	vm.CheckContext(c.LState)
}

// fail ends the test with an unmet expectation.
func (t *testRun) fail(c call, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	t.noteFailure(vm.Where(c.LState) + ": " + message)
	vm.Raise(c.LState, "%s", message)
}

func (t *testRun) noteFailure(failure string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = cmp.Or(t.failure, failure)
}

func (t *testRun) conclude(result *Result, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The error has the traceback, but may only be a consequence of the failure.
	result.Failure = t.failure
	if err != nil && strings.HasPrefix(err.Error(), t.failure) {
		result.Failure = err.Error()
	}
	mask := t.agent.Env().Launcher.Secrets.Mask
	result.Failure, result.Output = mask(result.Failure), mask(string(t.output))
	for _, effect := range t.effects.All() {
		result.Effects = append(result.Effects, mask(effect))
	}
}

// Write takes what is printed.
func (t *testRun) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	output := &t.output
	if t.turn != nil {
		output = &t.turn.printed
	}
	if len(*output) < maxOutput {
		*output = append(*output, text...)
	}
	return len(text), nil
}

// Emit implements event.UI.
func (t *testRun) Emit(ev event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The failure of a hook that cannot deny is only a warning, and would go unseen.
	if notice, ok := ev.Data.(event.Notice); ok && notice.Warning && len(t.output) < maxOutput {
		t.output = append(t.output, "warning: "+notice.Text+"\n"...)
	}
	switch ev.Data.(type) {
	case event.Reply, event.CallEnd: // what ran before these was not for the next call
		t.unanswered.Take()
	}
	if t.turn != nil {
		t.turn.see(ev)
	}
}
