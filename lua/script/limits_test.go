package script

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func wantNoChild(t *testing.T) {
	t.Helper()
	if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child is left: %d, %v", pid, err)
	}
}

func TestTimeLimit(t *testing.T) {
	for _, code := range []string{
		`while true do end`,
		`while true do pcall(function() while true do end end) end`,
		`xpcall(function() while true do end end, function() while true do end end)`,
		`coroutine.resume(coroutine.create(function() while true do end end))`,
		`map({ 1, 2 }, function() while true do end end)`,
		`map({ 1, 2 }, function(n) if n == 1 then tools.echo {} end while true do end end)`,
		`while true do map({ 1 }, type) end`,
		`local function again() return again() end again()`,
		`(("a"):rep(40)):find(("a*"):rep(40) .. "b")`,
		`error(setmetatable({}, { __tostring = function() while true do end end }))`,
	} {
		t.Run(code, func(t *testing.T) {
			job := newJob("print 'so far';\n" + code)
			job.Limits.Time = 50 * time.Millisecond
			// The call ends only with the script, which must not be let off for waiting.
			result := mustRun(t, job, func(ctx context.Context, _, _ string) (tools.Result, error) {
				<-ctx.Done()
				return tools.Result{}, nil
			})
			tooltest.Want(t, result, true, "so far\nError: script:2: the script passed its time limit of 50ms")
			wantNoChild(t)
		})
	}
}

// Compiling never looks at the context.
func TestTimeLimitHoldsWhereLuaCannotBeStopped(t *testing.T) {
	var code strings.Builder
	code.WriteString("local x\n")
	for n := range 200_000 {
		code.WriteString("x='" + time.Duration(n).String() + "'\n")
	}
	job := newJob(code.String())
	job.Limits.Time, job.Limits.Memory = 10*time.Millisecond, 1024*megabyte
	tooltest.Want(t, mustRun(t, job, echo), true, "Error: the script passed its time limit")
	wantNoChild(t)
}

func TestWaitingForAToolTakesNoTime(t *testing.T) {
	job := newJob(`return tools.echo {}`)
	job.Limits.Time = 100 * time.Millisecond
	tooltest.Want(t, mustRun(t, job, func(context.Context, string, string) (tools.Result, error) {
		time.Sleep(3 * job.Limits.Time)
		return tools.Text("at last"), nil
	}), false, "at last")
}

func TestMemoryLimit(t *testing.T) {
	limited := func(code string) job {
		job := newJob("print 'so far' " + code)
		job.Limits.Memory, job.Limits.Time = 96*megabyte, time.Minute
		return job
	}
	tooltest.Want(t, mustRun(t, limited(`for _ = 1, 1e6 do end`), echo), false, "so far")
	for _, code := range []string{
		`pcall(string.rep, "x", 1e9)`,
		`local s = ("x"):rep(1e7) return table.concat({ ("."):rep(100):byte(1, -1) }, s)`,
		`local s = "x" while true do s = s .. s end`,
		`local t = {} while true do t[#t + 1] = { 1, 2, a = 3 } end`,
		`local t = {} while true do t[#t + 1] = coroutine.wrap(function() coroutine.yield() end) t[#t]() end`,
		`local function fan() map({ 1, 2 }, fan) end fan()`,
		`local t = { ("x"):rep(1e4) } for _ = 1, 40 do t = { t, t } end return t`,
	} {
		t.Run(code, func(t *testing.T) {
			tooltest.Want(t, mustRun(t, limited(code), echo), true, "so far\nError: the script passed its memory limit of 96 MB")
			wantNoChild(t)
		})
	}
	var usage syscall.Rusage
	testkit.Must(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	peak := usage.Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	if peak > 700*megabyte {
		t.Errorf("a child grew to %d MB before it was stopped", peak/megabyte)
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	// With more than half of the limit in use, the collector's own pace would pass it.
	kept := "14e7"
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		kept = "1e6" // the detector takes several times the memory
	}
	tooltest.Want(t, mustRun(t, newJob(`
		local kept = ("k"):rep(`+kept+`)
		for _ = 1, 3000 do local dropped = ("d"):rep(1e5) end
		return kept:sub(-3)`), echo), false, "kkk")
}

func TestOtherLimits(t *testing.T) {
	for code, want := range map[string]string{
		`local function f() return 1 + f() end f()`:      "Error: script:1: stack overflow: the script passed its limit on the depth of calls",
		`while true do pcall(print, ("x"):rep(999)) end`: "x\nError: script:1: the script passed its output limit of 1 MB",
		`return ("x"):rep(2e6)`:                          "x\nError: the script passed its output limit of 1 MB",
		`tools.echo { text = ("x"):rep(2e6) }`:           "Error: script:1: tools.echo: the arguments pass the limit of 1 MB",
	} {
		job := newJob(code)
		job.Limits.Arguments = megabyte
		result := mustRun(t, job, echo)
		if tooltest.Want(t, result, true, want); len(result.Text) > job.Limits.Output+200 {
			t.Errorf("%s: the result has %d bytes", code, len(result.Text))
		}
	}
}

func TestCallLimit(t *testing.T) {
	var calls atomic.Int64
	job := newJob(`while true do pcall(tools.echo) end`)
	result := mustRun(t, job, func(context.Context, string, string) (tools.Result, error) {
		calls.Add(1)
		return tools.Result{}, nil
	})
	if tooltest.Want(t, result, true, "Error: script:1: the script passed its limit of 1000 tool calls"); calls.Load() != 1000 {
		t.Errorf("%d calls were made", calls.Load())
	}
}

func TestAnInterruptEndsTheChildAndItsCalls(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	job := newJob(`map({ 1, 2 }, function(n) if n == 1 then tools.echo {} end while true do end end, { limit = 1 })`)
	job.Limits.Time = time.Hour
	callEnded := false
	_, err := run(ctx, findProgram(), launcher(), job, func(ctx context.Context, _, _ string) (tools.Result, error) {
		interrupt()
		<-ctx.Done()
		callEnded = true
		return tools.Result{}, nil
	})
	if !errors.Is(err, context.Canceled) || !callEnded {
		t.Errorf("got %v; the call had ended: %v", err, callEnded)
	}
	wantNoChild(t)
}

func TestTheChildEndsWithItsParent(t *testing.T) {
	cmd, err := findProgram().command(t.Context(), launcher())
	testkit.Must(t, err)
	childEnd, input, err := os.Pipe()
	testkit.Must(t, err)
	defer childEnd.Close()
	cmd.Stdin, cmd.Env = childEnd, []string{"GORACE=atexit_sleep_ms=0"}
	testkit.Must(t, cmd.Start())
	newLink(nil, input).send(message{kind: kindJob, body: `{"Code": "while true do end", "Limits": {"Time": 3600000000000, "Memory": 1000000000}}`})
	testkit.Must(t, input.Close()) // as a parent's death does
	testkit.Eventually(t, "the child ends", func() bool { return !testkit.Running(cmd.Process.Pid) })
	testkit.Must(t, cmd.Wait())
}
