// Package tooltest calls tools in tests, as the gate would once it has allowed them.
package tooltest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/tools"
)

// Args are a call's arguments.
type Args = map[string]any

// Bench is a workspace with some tools.
type Bench struct {
	*tools.Env
	Tools   []tools.Tool
	ExecCtx tools.ExecContext
	t       testing.TB

	mu    sync.Mutex // guards shown
	shown tools.Shown
}

// New makes an empty workspace whose processes get only PATH and HOME.
func New(t testing.TB, offered ...tools.Tool) *Bench {
	root := paths.Resolve(t.TempDir())
	dir := filepath.Join(root, "work")
	env := &tools.Env{
		Dirs:        paths.Dirs{Dir: dir, Workspace: dir, Home: filepath.Join(root, "home")},
		Seen:        &tools.Seen{},
		OutputLimit: tools.DefaultOutputLimit,
		OutputDir:   filepath.Join(root, "output"),
	}
	path := os.Getenv("PATH") //nolint:forbidigo // tests use the real bash and git
	env.Launcher = proc.NewLauncher(dir, []string{"PATH=" + path, "HOME=" + env.Home})
	t.Cleanup(env.Launcher.Close)
	testkit.Must(t, os.Mkdir(dir, 0o755))
	b := &Bench{Env: env, Tools: offered, t: t}
	env.Seen.Shown = func() tools.Shown {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.shown
	}
	return b
}

// Put writes a file, with its folders, and returns its absolute path.
func (b *Bench) Put(name, content string) string {
	b.t.Helper()
	path := b.Abs(name)
	testkit.Put(b.t, path, content)
	return path
}

// Get reads a file.
func (b *Bench) Get(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(b.Abs(name))
	testkit.Must(b.t, err)
	return string(content)
}

// Prepare prepares a call of the tool that has this name or alias.
func (b *Bench) Prepare(name string, args Args) (tools.Action, error) {
	b.t.Helper()
	registry := tools.NewRegistry(b.Tools...)
	resolved, alias, found := registry.Resolve(name)
	if !found {
		b.t.Fatalf("there is no tool %s", name)
	}
	raw, err := json.Marshal(args)
	testkit.Must(b.t, err)
	action, _, err := registry.Prepare(b.Env, resolved, alias, string(raw))
	return action, err
}

// Fitting keeps of args those that the named tool takes, for a test that calls several tools alike.
func (b *Bench) Fitting(name string, args Args) Args {
	b.t.Helper()
	var schema struct{ Properties map[string]json.RawMessage }
	testkit.Must(b.t, json.Unmarshal(b.Tools[slices.Index(tools.Names(b.Tools), name)].Spec().Schema(), &schema))
	fitting := maps.Clone(args)
	maps.DeleteFunc(fitting, func(key string, _ any) bool { return schema.Properties[key] == nil })
	return fitting
}

// Call runs a call and records what it showed of files. An error becomes a failed result.
func (b *Bench) Call(name string, args Args) tools.Result {
	b.t.Helper()
	var result tools.Result
	action, err := b.Prepare(name, args)
	if err == nil {
		result, err = action.Run(b.t.Context(), b.ExecCtx)
	}
	if err != nil {
		return tools.Failure(err.Error())
	}
	b.Seen.Record(result.Stamps)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shown.Views = append(b.shown.Views, result.Views...)
	return result
}

// Want checks whether a result failed, and that its text holds each part.
func Want(t testing.TB, result tools.Result, failed bool, parts ...string) {
	t.Helper()
	missing := func(part string) bool { return !strings.Contains(result.Text, part) }
	if result.Failed != failed || slices.ContainsFunc(parts, missing) {
		t.Errorf("got failed=%v %.2000q, want failed=%v with %q", result.Failed, result.Text, failed, parts)
	}
}

// WantFlatMemory fails if work, whose input is far larger, allocates more than a few megabytes.
func WantFlatMemory(t testing.TB, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 8<<20 {
		t.Errorf("allocated %d MB", allocated>>20)
	}
}

// PID waits for a process to write its id, and a newline, to a file.
func (b *Bench) PID(name string) int {
	b.t.Helper()
	return testkit.PID(b.t, b.Abs(name))
}

// WantEnded waits for the end of the process whose id is in a file.
func (b *Bench) WantEnded(name string) {
	b.t.Helper()
	testkit.WantEnded(b.t, b.Abs(name))
}
