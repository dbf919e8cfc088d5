// Package agenttest runs an agent on a scripted model and a scripted user, in a real workspace.
// Tests of the loop and the gate reach the agent only through it.
package agenttest

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/agent"
	"agentrc/agent/checkpoint"
	"agentrc/agent/compact"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/mcp"
	"agentrc/tools/patch"
	"agentrc/tools/search"
	"agentrc/tools/tooltest"
)

// Secret is a credential that every rig masks.
const Secret = "made-up-credential-0123456789"

// Options configure a rig. The zero value is ask mode with no rules, and no sandbox.
type Options struct {
	Mode      permissions.Mode
	Rules     permissions.Rules
	ToolRules config.ToolRules
	Hooks     []hook.Hook
	Prompts   []config.SystemPrompt
	// Tools are added to the real file, search, patch and command tools.
	Tools []tools.Tool
	// Set holds options by name, such as max_steps.
	Set map[string]any
	// Servers names the configured MCP servers. Rig.Serve gives their tools.
	Servers []string
	// Fact, if set, states one more fact at the start of each turn.
	Fact func() (string, error)
	// DryRun, if set, gives the result of each call in place of its tool.
	DryRun func(tools.Call) tools.Result

	Unattended, IgnoreProject bool
}

// Rig is an agent, or one of its subagents, with all that surrounds it.
type Rig struct {
	*world
	agent *agent.Agent
}

// world is what outlasts one agent.
type world struct {
	Model *Model
	UI    *UI
	// Options are read each time that the agent is opened or reloaded.
	Options Options
	// Verdicts holds those of a dry run.
	Verdicts []permissions.Verdict

	t           *testing.T
	bench       *tooltest.Bench
	checkpoints *checkpoint.Store
	remote      []tools.Tool
	problems    []error
}

// New opens an agent in an empty workspace.
func New(t *testing.T, options Options) *Rig {
	t.Helper()
	bench := tooltest.New(t)
	root := filepath.Dir(bench.Dir)
	bench.DataDir = filepath.Join(root, "data")
	bench.ConfigDir = filepath.Join(root, "cfg")
	bench.Launcher.Withhold(Secret)
	r := &Rig{world: &world{Model: &Model{t: t}, UI: &UI{}, Options: options, t: t, bench: bench}}
	r.checkpoints = checkpoint.New(bench.Dirs, bench.Launcher)
	t.Cleanup(r.checkpoints.Close)
	r.open("first")
	t.Cleanup(func() { r.must(r.agent.Close()) })
	return r
}

func (w *world) must(err error) {
	w.t.Helper()
	testkit.Must(w.t, err)
}

func (w *world) store() session.Store {
	return session.Store{Dir: filepath.Join(w.bench.DataDir, "sessions")}
}

func (r *Rig) open(id string) {
	log, past, err := r.store().Open(id, r.bench.Dirs)
	r.must(err)
	loaded := r.load()
	params := agent.Params{
		Dirs:        r.bench.Dirs,
		Checkpoints: r.checkpoints,
		Prompter:    gate.NewPrompter(r.UI),
		Logger:      slog.New(slog.DiscardHandler),
		Live:        config.NewLive(loaded.Config, providers.ModelRef{Provider: "fake", Model: "main"}),
		Log:         log,
		Past:        past.Events,
		Config:      loaded,
	}
	if r.Options.DryRun != nil {
		params.DryRun = &gate.DryRun{
			Assume:    func(*permissions.Query) {},
			Evaluated: func(e gate.Evaluation) { r.Verdicts = append(r.Verdicts, e.Verdict) },
			Result:    r.Options.DryRun,
		}
	}
	r.agent, err = agent.Open(params)
	r.must(err)
}

func (w *world) cfg() *config.Config {
	options := w.Options
	cfg := config.New()
	cfg.Mode = cmp.Or(options.Mode, permissions.ModeAsk)
	cfg.Retries = 0 // a retry waits
	cfg.Rules = options.Rules
	cfg.ToolRules = options.ToolRules
	cfg.Hooks = options.Hooks
	cfg.Prompts = options.Prompts
	cfg.Tools = options.Tools
	for _, name := range options.Servers {
		cfg.Servers = append(cfg.Servers, mcp.Server{Name: name})
	}
	for name, value := range options.Set {
		w.must(cfg.Set(config.Setting{Name: name, Value: JSON(value), Source: "test"}))
	}
	return cfg
}

func (w *world) load() *agent.Loaded {
	policy, err := permissions.NewPolicy(w.bench.Dirs, w.Options.Rules)
	w.must(err)
	return &agent.Loaded{
		Config:           w.cfg(),
		Policy:           policy,
		Launcher:         w.bench.Launcher,
		ProviderRegistry: providers.Only([]string{"fake", "other"}, w.Model),
		Remote:           func(context.Context) ([]tools.Tool, []error) { return w.remote, w.problems },
		Plugins:          w.plugins,
		IgnoreProject:    w.Options.IgnoreProject,
		Unattended:       w.Options.Unattended,
	}
}

func (w *world) plugins(a *agent.Agent) agent.Plugins {
	all := slices.Concat(files.Tools(), search.Tools(), []tools.Tool{command.Tool(), patch.Tool()}, w.Options.Tools)
	plugins := agent.Plugins{
		Hooks:   w.Options.Hooks,
		Tools:   func(providers.ModelRef) []tools.Tool { return all },
		Compact: func(ctx context.Context) (bool, error) { return compact.Compact(ctx, a) },
	}
	if fact := w.Options.Fact; fact != nil {
		plugins.Sections = []prompt.Source{func(context.Context) (string, string, error) {
			text, err := fact()
			return "the test's fact", text, err
		}}
	}
	return plugins
}

func (r *Rig) log() *session.Log { return r.agent.Recorder().Log() }

// Reopen closes the agent and resumes its session from the log.
func (r *Rig) Reopen() {
	r.must(r.agent.Close())
	r.open(r.log().ID())
}

// NewSession closes the agent and opens another in the same workspace, as a new process would.
func (r *Rig) NewSession() {
	r.must(r.agent.Close())
	r.open(r.log().ID() + "-next")
}

// Reload goes on with the session under the present Options.
func (r *Rig) Reload() {
	next := r.load()
	r.agent.Live().Reload(r.agent.Config().Config, next.Config)
	r.must(r.agent.Gate().Policy.Grants.Reread())
	r.agent.SetConfig(next)
}

// BreakLog makes each later write to the log fail, which leaves it as a kill would.
func (r *Rig) BreakLog() { r.must(r.log().Close()) }

// Logged returns the records of one type that the log on disk holds.
func Logged[T event.Record](r *Rig) []T {
	past, err := r.store().Read(r.log().ID())
	r.must(err)
	return payloads[T](past.Events)
}

// Serve sets the tools that the MCP servers have, and the problems that they report.
func (w *world) Serve(remote []tools.Tool, problems ...error) {
	w.remote, w.problems = remote, problems
}

// Path returns the absolute path of a name in the workspace.
func (w *world) Path(name string) string { return w.bench.Abs(name) }

// StateDir is where the project's grants and checkpoints are kept.
func (w *world) StateDir() string { return w.bench.StateDir() }

// Mask returns text as the model would get it.
func (w *world) Mask(text string) string { return w.bench.Launcher.Secrets.Mask(text) }

// Put writes a file, and returns its absolute path.
func (w *world) Put(name, content string) string { return w.bench.Put(name, content) }

// Get returns a file's content.
func (w *world) Get(name string) string { return w.bench.Get(name) }

// Exists reports whether a file exists.
func (w *world) Exists(name string) bool {
	_, err := os.Stat(w.Path(name))
	return err == nil
}

// Equal checks a value.
func Equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// Contains checks that text holds each part.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000q", part, text)
		}
	}
}

// Lacks checks that text does not hold part.
func Lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in %.2000q", part, text)
	}
}

// Ended checks how a turn ended, and that its error holds each part.
func Ended(t *testing.T, outcome agent.Outcome, stop event.Stop, parts ...string) {
	t.Helper()
	if outcome.Stop != stop {
		t.Fatalf("the turn ended with %+v, want %s", outcome, stop)
	}
	if len(parts) > 0 {
		Fails(t, outcome.Err, parts...)
	}
}

// Fails checks that there is an error, and that it holds each part.
func Fails(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// Resulted checks what became of a call, and that its result holds each part.
func Resulted(t *testing.T, end event.CallEnd, status event.CallStatus, parts ...string) {
	t.Helper()
	if end.Status != status {
		t.Errorf("%s ended as %s with %.2000q, want %s", end.Name, end.Status, end.Result.Text, status)
	}
	Contains(t, end.Result.Text, parts...)
}
