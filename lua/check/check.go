// Package check runs the user's tests of their configuration.
package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/internal/paths"
	"agentrc/lua/caller"
	"agentrc/lua/host"
	"agentrc/lua/vm"
)

// defaultTimeout ends an endless loop. Nothing that a test does has to be waited for.
const defaultTimeout = 10 * time.Second

// Loaded is one loading of the configuration.
type Loaded struct {
	Dirs   paths.Dirs
	Config agent.Loaded
	State  *vm.VM
	// Submit carries out an input for a, as a front end would. With no text it only answers the queued messages.
	Submit func(ctx context.Context, a *agent.Agent, text string) (agent.Outcome, error)
	Close  func()
}

// File is a file of tests.
type File struct {
	// Name is its path as messages show it.
	Name   string
	Source []byte
	// Load gives each test a configuration of its own, whose commands print to output.
	Load func(ctx context.Context, pluginOptions json.RawMessage, output io.Writer) (Loaded, error)
	// OfPlugin says that the configuration is one plugin, to which a test may give options.
	OfPlugin bool
	// Sandbox says whether commands are evaluated as if there were one.
	Sandbox bool

	// compiled serves every test, or a long file would take quadratic time.
	compiled *lua.FunctionProto
}

// Result is how a test ended. For a file that could not be run, Name is empty.
type Result struct {
	Name string
	// Failure is empty if the test passed.
	Failure string
	// Output is what it printed and was warned of, and Effects what was stubbed.
	Output  string
	Effects []string
}

// declared is a call of test.
type declared struct {
	name    string
	body    *lua.LFunction
	timeout time.Duration
	// options are the plugin's, if the test gives any.
	options json.RawMessage
}

// Run reports each of the file's tests. The configuration and the file are
// loaded anew for each, so that no test sees what another left in a hook's
// variables. The error is a configuration that does not load, or an interruption.
func (f File) Run(ctx context.Context, report func(Result)) error {
	tests, err := f.runOne(ctx, nil, 0, report)
	next := 1
	if len(tests) > 0 && tests[0].options != nil {
		next = 0
	}
	for index := next; index < len(tests) && err == nil; index++ {
		tests, err = f.runOne(ctx, tests, index, report)
	}
	return err
}

// runOne loads the configuration and the file, runs the test at index, and returns the file's tests, or none if the
// file is at fault. While the tests are not known yet, one that needs options is not run.
func (f *File) runOne(ctx context.Context, known []declared, index int, report func(Result)) ([]declared, error) {
	var options json.RawMessage
	if known != nil {
		options = known[index].options
	}
	t, err := begin(ctx, *f, options)
	if err != nil {
		return nil, err
	}
	err = t.declare(ctx, f)
	var result Result
	switch {
	case err != nil:
	case len(t.tests) == 0:
		err = fmt.Errorf(`%s: it has no tests; write one as test("name", function() ... end)`, f.Name)
	case known != nil && !slices.EqualFunc(known, t.tests, func(a, b declared) bool { return a.name == b.name }):
		err = fmt.Errorf("%s: it declares other tests each time that it runs", f.Name)
	case known == nil && t.tests[index].options != nil:
		return t.tests, t.close()
	default:
		result.Name = t.tests[index].name
		err = t.run(ctx, t.tests[index])
	}
	t.conclude(&result, err)
	if err := errors.Join(t.close(), ctx.Err()); err != nil {
		return nil, err
	}
	report(result)
	if result.Name == "" {
		return nil, nil
	}
	return t.tests, nil
}

// declare runs the file itself.
func (t *testRun) declare(ctx context.Context, f *File) error {
	return t.within(ctx, defaultTimeout, func(L *lua.LState) error {
		t.install(L)
		if f.compiled == nil {
			chunk, err := t.loaded.State.Load(L, f.Name, f.Source)
			if err != nil {
				return err
			}
			f.compiled = chunk.Proto
		}
		_, err := t.loaded.State.Call(L, L.NewFunctionFromProto(f.compiled))
		return err
	})
}

func (t *testRun) run(ctx context.Context, test declared) error {
	t.running = true
	return t.within(ctx, test.timeout, func(L *lua.LState) error {
		_, err := t.loaded.State.Call(L, test.body)
		return err
	})
}

// within runs Lua for a limited time, with its effects stubbed.
func (t *testRun) within(ctx context.Context, timeout time.Duration, run func(*lua.LState) error) error {
	ctx, cancel := context.WithTimeout(caller.With(ctx, t.agent.Agent), timeout)
	defer cancel()
	t.ctx = vm.WithScope(ctx, func(scope *vm.Scope) {
		scope.Stdout, scope.Command, scope.Change = t, t.command, t.change
	})
	err := t.loaded.State.Do(t.ctx, run)
	if failure, ok := errors.AsType[*vm.Error](err); ok && errors.Is(err, context.DeadlineExceeded) {
		position, _, _ := strings.Cut(failure.Message, ": ")
		failure.Message = fmt.Sprintf("%s: timed out after %v", position, timeout)
	}
	return vm.Traced(err)
}

func (t *testRun) declareTest(c call) int {
	if t.running {
		c.fail("a test cannot be declared inside another")
	}
	test := declared{
		name:    c.text("the name", c.Get(1)),
		body:    as[*lua.LFunction](c, "the second argument", "a function", c.Get(2)),
		timeout: defaultTimeout,
	}
	if strings.TrimSpace(test.name) == "" {
		c.fail("the name is empty")
	}
	settings := c.options(3, "timeout", "options")
	if value := settings.RawGetString("options"); value != lua.LNil {
		if !t.ofPlugin {
			c.fail("options are a plugin's; test one by its folder, as in agent test .")
		}
		var err error
		test.options, err = host.ToJSON(c.LState, as[*lua.LTable](c, "options", "a table", value))
		c.check(err)
	}
	if value := settings.RawGetString("timeout"); value != lua.LNil {
		seconds := float64(as[lua.LNumber](c, "timeout", "a number of seconds", value))
		if !(seconds > 0 && seconds <= time.Hour.Seconds()) {
			c.fail("timeout must be more than 0 seconds, and an hour at most")
		}
		test.timeout = time.Duration(seconds * float64(time.Second))
	}
	t.tests = append(t.tests, test)
	return 0
}
