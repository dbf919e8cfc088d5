// Package agent runs a conversation: the loop, its inbox and its subagents. It knows nothing of Lua or the terminal.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/inference"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/tools"
)

// Params is what an Agent works with. The agent closes Log; the rest stays the caller's.
type Params struct {
	// Of the workspace.
	Dirs        paths.Dirs
	Checkpoints *checkpoint.Store
	Prompter    *gate.Prompter
	Logger      *slog.Logger
	Live        *config.Live
	// Editor may be nil.
	Editor tools.Editor

	// Of the session.
	Log  *session.Log
	Past []event.Event
	// Wake, if set, is called whenever a message is queued.
	Wake func()
	// GitAhead, if set, spares the first request the wait for git.
	GitAhead *prompt.GitFacts
	// DryRun, if set, keeps every tool from running.
	DryRun *gate.DryRun

	Config *Loaded
}

// Agent is one conversation. Run must not be called twice at once; everything else is safe for concurrent use.
type Agent struct {
	*shared
	// parent is nil, and childParams zero, for the main agent.
	parent      *Agent
	childParams ChildParams

	dirs     paths.Dirs
	live     *config.Live
	recorder *session.Recorder
	inbox    *Inbox
	warmer   *inference.Warmer

	// parts is all that follows from the configuration.
	parts atomic.Pointer[parts]
	// outputLimit is how many bytes of one result fit the window now.
	outputLimit atomic.Int64
	// ending is set by a tool or a hook that ends the turn.
	ending atomic.Pointer[Outcome]
	// hookTurns counts the turns in a row that only hooks have asked for.
	hookTurns int
}

// shared is what the agents of one session have in common.
type shared struct {
	main        *Agent
	checkpoints *checkpoint.Store
	prompter    *gate.Prompter
	logger      *slog.Logger
	editor      tools.Editor
	grants      *gate.Grants
	dryRun      *gate.DryRun
	writing     sync.Mutex
	jobs        jobs

	mu       sync.Mutex
	cleanups []func() error
}

// Open starts an agent where its log left off. It starts no process and makes no request.
func Open(params Params) (*Agent, error) {
	a := &Agent{
		shared: &shared{
			checkpoints: params.Checkpoints,
			prompter:    params.Prompter,
			logger:      params.Logger,
			editor:      params.Editor,
			dryRun:      params.DryRun,
		},
		dirs:  params.Dirs,
		live:  params.Live,
		inbox: &Inbox{wake: params.Wake},
	}
	a.main = a
	a.outputLimit.Store(tools.DefaultOutputLimit)
	a.recorder = session.NewRecorder(params.Log, params.Past, params.Prompter, a.mask)
	grants, err := gate.LoadGrants(params.Dirs, a.recorder)
	if err != nil {
		return nil, err
	}
	a.grants = grants
	a.warmer = a.newWarmer()
	p := a.assemble(params.Config, mainGuards(params.Config))
	// These hooks may change files before the first request.
	if !p.hooks.HasConfigured(hook.SessionStart) && !p.hooks.HasConfigured(hook.UserPromptSubmit) {
		p.sections.GitAhead = params.GitAhead
	}
	a.parts.Store(p)
	return a, nil
}

// SetConfig goes on with the same session under another configuration. No turn may be running.
func (a *Agent) SetConfig(cfg *Loaded) {
	a.jobs.stop()
	a.warmer.Forget()
	next := a.assemble(cfg, mainGuards(cfg))
	next.sections.Reloaded = true
	a.parts.Store(next)
}

// RefreshPlugins asks for them again, for the turns that begin from now on.
func (a *Agent) RefreshPlugins() {
	now := a.parts.Load()
	a.parts.Store(a.assemble(now.config, now.guards))
}

// OnClose has cleanup run when the session closes.
func (a *Agent) OnClose(cleanup func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cleanups = append(a.cleanups, cleanup)
}

// Close lets go of the session or, for a subagent, of what is its own.
func (a *Agent) Close() error {
	a.warmer.Close()
	if a.parent != nil {
		a.closeChild()
		return nil
	}
	a.jobs.stop()
	a.mu.Lock()
	cleanups := a.cleanups
	a.cleanups = nil
	a.mu.Unlock()
	var errs []error
	for _, cleanup := range cleanups {
		errs = append(errs, cleanup())
	}
	errs = append(errs, a.recorder.Log().Close())
	return errors.Join(errs...)
}

// Main returns the main agent of a's session.
func (a *Agent) Main() *Agent { return a.main }

// Inbox returns the messages that wait for a turn.
func (a *Agent) Inbox() *Inbox { return a.inbox }

// Recorder returns the agent's part of the session: its conversation, and the way to the log and the front end.
func (a *Agent) Recorder() *session.Recorder { return a.recorder }

// Live returns the mode, the model and the options in force.
func (a *Agent) Live() *config.Live { return a.live }

// Checkpoints returns the store that holds what the calls changed.
func (a *Agent) Checkpoints() *checkpoint.Store { return a.checkpoints }

// Config returns the configuration, which must not be changed.
func (a *Agent) Config() *Loaded { return a.parts.Load().config }

// Gate returns the gate that the agent's calls pass.
func (a *Agent) Gate() *gate.Gate { return a.parts.Load().gate }

// Hooks returns the agent's hooks.
func (a *Agent) Hooks() *hook.Runner { return a.parts.Load().hooks }

// Model returns the way to the model.
func (a *Agent) Model() *inference.Client { return a.parts.Load().model }

// Tools returns the tools that exist now. The first call waits for MCP servers.
func (a *Agent) Tools(ctx context.Context) *tools.Registry { return a.parts.Load().tools.Registry(ctx) }

// Env returns what the tools work with.
func (a *Agent) Env() *tools.Env {
	dirs := a.dirs
	if dirs.Dir != dirs.Workspace {
		if moved := a.Config().Launcher.Follow(dirs.Dir); paths.Within(dirs.Workspace, moved) {
			dirs.Dir = moved
		}
	}
	return &tools.Env{
		Dirs:        dirs,
		Launcher:    a.Config().Launcher,
		Seen:        a.recorder.Seen(),
		Editor:      a.editor,
		Earlier:     func(path string) [][]byte { return a.checkpoints.Earlier(path, a.recorder.Changes()) },
		OutputLimit: int(a.outputLimit.Load()),
		Temp:        func() paths.Temp { return a.parts.Load().gate.Policy.Temp() },
		Layers:      func() paths.Layers { return a.parts.Load().gate.Policy.Layers() },
		OutputDir:   a.recorder.Log().OutputDir(),
	}
}

// Status returns the session's present state.
func (a *Agent) Status() event.Status {
	ref, _ := a.Config().ProviderRegistry.Settle(a.live.Model()) // a subagent may have found the default model
	_, total := a.recorder.Meter().Usage()
	status := event.Status{
		ID:       a.recorder.Log().ID(),
		Provider: ref.Provider,
		Model:    ref.Model,
		Mode:     a.live.Mode(),
		Approval: a.live.Options().Approval,
		Usage:    total,
	}
	status.Context = float64(a.recorder.Conversation().Tokens()) / float64(a.Model().Window())
	return status
}

func (a *Agent) mask(text string) string { return a.Config().Launcher.Secrets.Mask(text) }
