// Package agent runs the conversation: the loop, the gate that every tool call
// passes, and the hooks. It knows nothing of Lua or the terminal.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools"
)

// Setup is what an Agent works with. The agent closes Log; the rest stays the caller's.
type Setup struct {
	Config   *config.Config
	Dirs     paths.Dirs
	Policy   *permissions.Policy
	Launcher *proc.Launcher
	// Sandbox is nil if none is to be used.
	Sandbox   *sandbox.Sandbox
	Providers *providers.Registry
	Choice    providers.ModelRef
	UI        event.UI
	Logger    *slog.Logger
	Builtin   []tools.Tool
	// Remote waits for the tools that come from servers. While they are the same, so are the values that it returns.
	Remote    func(context.Context) ([]tools.Tool, []error)
	Knowledge []FactSource
	// IgnoreProject keeps the project's instructions from being read.
	IgnoreProject bool
	// Unattended says that nobody reads along, or can answer a question.
	Unattended bool
	// Compact, if set, makes room in an agent's conversation.
	Compact func(ctx context.Context, a *Agent, focus string) error
	// Rehearsal, if set, keeps every tool from running.
	Rehearsal *Rehearsal

	Log  *session.Log
	Past []event.Event
}

// family is what an agent shares with its subagents.
type family struct {
	// root is the main agent.
	root        *Agent
	cfg         *config.Config
	providers   *providers.Registry
	log         *session.Log
	ui          event.UI
	logger      *slog.Logger
	grants      *Grants
	checkpoints *checkpoint.Store
	meter       *meter
	rehearsal   *Rehearsal
	// sandboxMissed: the policy has asked for the sandbox, and there was none.
	sandboxMissed  atomic.Bool
	knowledge      []FactSource
	ignoresProject bool
	unattended     bool
	compact        func(context.Context, *Agent, string) error
	// windows holds, by providers.Choice, the tokens that an overflow has shown to be the limit.
	windows sync.Map
	// remoteProblems holds those that the user has been told of.
	remoteProblems sync.Map

	// asking lets one prompt be open at a time, and writing one file tool run.
	asking  chan struct{}
	writing sync.Mutex
}

// Agent is one conversation. Run must not be called twice at once; everything
// else is safe for concurrent use.
type Agent struct {
	*family
	*site
	// parent is nil, and id empty, for the main agent.
	parent       *Agent
	id           string
	depth        int
	instructions string
	// statesFacts: it is told of the workspace. bare: not even of its instructions.
	statesFacts, bare bool
	// maxSteps is set for a subagent.
	maxSteps int
	// A subagent's tools come from findTools, once. The main agent's are local and those of remote.
	findTools func(context.Context) []tools.Tool
	local     []tools.Tool
	remote    func(context.Context) ([]tools.Tool, []error)
	env       atomic.Pointer[tools.Env]
	ready     chan struct{}
	// setupFixed: the logged setup has been checked against the configuration.
	setupFixed bool
	// reloaded: it took over a session from another configuration, so any change of the tools counts.
	reloaded bool
	briefing briefing
	repeats  repeats
	// hookTurns counts the turns in a row that only hooks have asked for.
	hookTurns     int
	lacksApproval atomic.Bool

	mu           sync.Mutex
	conversation session.Conversation
	inbox        []Message
	registry     *tools.Registry
	// registered is what remote gave for registry.
	registered []tools.Tool
	ref        providers.ModelRef
	// options and changes are the main agent's.
	options        config.Options
	changes        []config.Setting
	mode           permissions.Mode
	modeBeforePlan permissions.Mode
	// ending is set by a tool or a hook that ends the turn.
	ending *Outcome
	// unbegun is the title of a script's turn, which begins if the script changes a file.
	unbegun  string
	cleanups []func() error
}

// Open starts an agent where its log left off. It starts no process and makes no request.
func Open(setup Setup) (*Agent, error) {
	cfg := setup.Config
	grants, err := loadGrants(setup.Dirs)
	if err != nil {
		return nil, err
	}
	kept := setup.Dirs
	if setup.Log.ID() == "" {
		kept.DataDir = setup.Log.Dir() // an unsaved session leaves no checkpoints either
	}
	a := &Agent{
		family: &family{
			asking: make(chan struct{}, 1),
			cfg:    cfg, providers: setup.Providers, log: setup.Log, ui: setup.UI, logger: setup.Logger,
			grants: grants, checkpoints: checkpoint.New(kept, setup.Launcher), meter: &meter{}, rehearsal: setup.Rehearsal,
			knowledge: setup.Knowledge, ignoresProject: setup.IgnoreProject, compact: setup.Compact, unattended: setup.Unattended,
		},
		site:  &site{policy: setup.Policy, sandbox: setup.Sandbox},
		ready: make(chan struct{}, 1),
		ref:   setup.Choice, options: cfg.Options, mode: permissions.ModeAsk,
	}
	a.root = a
	a.env.Store(&tools.Env{
		Dirs: setup.Dirs, Launcher: setup.Launcher, Seen: &tools.Seen{},
		OutputLimit: tools.DefaultOutputLimit, OutputDir: setup.Log.OutputDir(),
	})
	a.instructions, a.statesFacts = instructionsOf(cfg.Prompts)
	a.SetMode(cfg.Mode)
	a.SetMode(cfg.StartMode())
	a.local, a.remote = slices.Concat(setup.Builtin, cfg.Tools), setup.Remote
	for _, ev := range setup.Past {
		a.absorb(ev)
	}
	// A workflow is one run, however often it is continued.
	if !slices.ContainsFunc(setup.Past[:min(2, len(setup.Past))], isWorkflow) {
		a.meter.beginRun(0)
	}
	return a, nil
}

func isWorkflow(ev event.Event) bool {
	_, is := ev.Data.(event.Workflow)
	return is
}

// Succeed takes over what the user chose, and what max_cost has counted, while
// previous was the current session.
func (a *Agent) Succeed(previous *Agent) {
	a.meter.beginRun(previous.meter.spent())
	a.inheritChanges(previous)
	previous.mu.Lock()
	defer previous.mu.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.mode, a.modeBeforePlan = previous.mode, previous.modeBeforePlan
}

// Reload returns the agent that goes on with a's session under a new setup,
// whose Log is a's. a must be idle, and is not used again.
func (a *Agent) Reload(setup Setup) (*Agent, error) {
	next, err := Open(setup)
	if err != nil {
		return nil, err
	}
	next.Succeed(a)
	next.reloaded = true
	// What the configuration now says differently wins over what was chosen since.
	if next.cfg.Mode != a.cfg.Mode {
		next.SetMode(next.cfg.Mode)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	next.conversation, next.cleanups, next.meter = a.conversation, a.cleanups, a.meter
	next.grants.session, _ = a.Grants()
	next.Env().Seen = a.Env().Seen
	a.checkpoints.Close()
	return next, nil
}

// OnClose has cleanup run when the session closes.
func (a *Agent) OnClose(cleanup func() error) {
	a.root.mu.Lock()
	defer a.root.mu.Unlock()
	a.root.cleanups = append(a.root.cleanups, cleanup)
}

// Close lets go of the session or, for a subagent, of what is its own.
func (a *Agent) Close() error {
	if a.parent != nil {
		if a.site != a.parent.site && a.sandbox != nil {
			a.sandbox.Close()
		}
		return nil
	}
	a.mu.Lock()
	cleanups := a.cleanups
	a.cleanups = nil
	a.mu.Unlock()
	var errs []error
	for _, cleanup := range cleanups {
		errs = append(errs, cleanup())
	}
	a.checkpoints.Close()
	return errors.Join(append(errs, a.log.Close())...)
}

// ID tells the agent's events in the log from others. It is empty for the main agent.
func (a *Agent) ID() string { return a.id }

// Main returns the main agent of a's session.
func (a *Agent) Main() *Agent { return a.root }

// Config returns the configuration, which must not be changed.
func (a *Agent) Config() *config.Config { return a.cfg }

// Env returns the world in which the tools work.
func (a *Agent) Env() *tools.Env { return a.env.Load() }

// Log returns the session's log.
func (a *Agent) Log() *session.Log { return a.log }

// UI returns the front end.
func (a *Agent) UI() event.UI { return a.ui }

// Checkpoints returns the store that holds what the calls changed.
func (a *Agent) Checkpoints() *checkpoint.Store { return a.checkpoints }

// Rehearsing reports whether calls are only pretended.
func (a *Agent) Rehearsing() bool { return a.rehearsal != nil }

// Tools returns the tools that exist now. The first call waits for MCP servers.
func (a *Agent) Tools(ctx context.Context) *tools.Registry {
	var remote []tools.Tool
	if a.parent == nil {
		remote = a.remoteTools(ctx)
	}
	a.mu.Lock()
	registry, registered := a.registry, a.registered
	a.mu.Unlock()
	if registry != nil && slices.Equal(registered, remote) {
		return registry
	}
	var all []tools.Tool
	if a.parent == nil {
		all = a.cfg.ToolRules.Apply(tools.Checked(a.Env(), a.local), remote, a.exitPlanTool())
	} else {
		all = a.findTools(ctx)
	}
	registry = tools.NewRegistry(withDirectory(all)...)
	// A wait that was cut short may have missed tools.
	if ctx.Err() == nil {
		a.mu.Lock()
		a.registry, a.registered = registry, remote
		a.mu.Unlock()
	}
	return registry
}
