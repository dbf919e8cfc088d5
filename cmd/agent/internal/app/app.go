// Package app wires the parts together, once, for every front end, and holds
// the slash commands.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm/auth"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/lua"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/background"
	"agentrc/tools/lsp"
	"agentrc/tools/mcp"
	"agentrc/tools/skills"
)

// UI is what a front end offers. Where there is nobody to ask, each method
// that asks returns agent.ErrNobody; if the user backs out, context.Canceled.
type UI interface {
	event.UI
	// Print shows a command's own output.
	Print(text string)
	// PrintDiff shows a unified diff as such output.
	PrintDiff(diff string)
	// PrintAnswer shows Markdown from the model as such output.
	PrintAnswer(text string)
	// Width is how many cells a line may have, or zero for any number.
	Width() int
	Secret(ctx context.Context, prompt string) (string, error)
	// Replay shows how a resumed session ended.
	Replay(past []event.Event)
}

// Options come from the command line and the environment.
type Options struct {
	// Dir is the launch folder. DirGiven says that the user named it.
	Dir      string
	DirGiven bool
	Environ  []string
	Logger   *slog.Logger
	// Exit ends the run with a status, as Lua's agent.exit asks.
	Exit func(status int)

	// Layers hold the settings of the environment, then those of the flags.
	Layers           [][]config.Setting
	RCs              []string
	Trust, NoSandbox bool
	// Restricted comes with SafeMode.
	SafeMode, Restricted bool
	AllowDirs, DenyDirs  []string
	DisallowedTools      []string
	// Servers are the MCP servers that an editor asks for.
	Servers []mcp.Server
	// BriefTrust: a program may answer for the user, so a yes to the project's code is not saved.
	BriefTrust bool
	// Unattended: nobody reads along, or can answer a question.
	Unattended bool

	Continue bool
	// Resume is nil without the flag, and empty for a picker.
	Resume     *string
	Session    string
	SessionDir string
	NoSession  bool
}

// Getenv reads one of the agent's own variables.
func (o Options) Getenv(name string) string {
	value, _ := proc.LookupEnv(o.Environ, name)
	return value
}

// App is one configured agent with its current session.
type App struct {
	Dirs paths.Dirs
	configured

	options  Options
	ui       UI
	sessions session.Store
	// closers end each configuration's launcher and sandbox, since what those started outlives a reload.
	closers []func()
	current atomic.Pointer[agent.Agent]
	skills  *skills.Library
	// brieflyTrusted holds the content of each file that BriefTrust let in, by its path.
	brieflyTrusted map[string]string
	// lastPolicy is policy, for what may run during a reload.
	lastPolicy atomic.Pointer[permissions.Policy]
	// lastServers is servers, for the same.
	lastServers atomic.Pointer[mcp.Set]
	// followUp names the command that terminal_action asked for.
	followUp atomic.Pointer[string]

	tasks        atomic.Pointer[background.Manager]
	tasksChanged chan struct{}
	// scheduling: the front end stays open, so schedules run.
	scheduling bool
}

// configured is what one loading of the configuration gives.
type configured struct {
	Config *config.Config

	launcher  *proc.Launcher
	lua       *lua.Runtime
	printed   *lineWriter
	policy    *permissions.Policy
	providers *providers.Registry
	servers   *mcp.Set
	languages *lsp.Set
	sandbox   *sandbox.Sandbox
	builtin   []tools.Tool
	// declared lists the MCP servers, with those that are turned off.
	declared []mcp.Server
	// customURL is the custom provider's address, which /setup can change, and
	// savedCustomURL the one in settings.json.
	customURL, savedCustomURL string
	// savedOptions are those of settings.json alone.
	savedOptions config.Options
	// loaded lists the configuration files that were read.
	loaded []string
}

func (c configured) release() {
	if c.servers != nil {
		c.servers.Close()
	}
	if c.languages != nil {
		c.languages.Close()
	}
	if c.lua != nil {
		c.lua.Close()
	}
}

func (a *App) newLauncher() {
	a.launcher = proc.NewLauncher(a.Dirs.Dir, a.options.Environ)
	a.closers = append(a.closers, a.launcher.Close)
}

// Agent returns the agent of the current session.
func (a *App) Agent() *agent.Agent { return a.current.Load() }

// StartServers lets the MCP servers start while the user types.
func (a *App) StartServers() { a.servers.Start() }

const exitTimeout = 5 * time.Second

// Close ends the session and every process that it started.
func (a *App) Close() error {
	var err error
	if current := a.Agent(); current != nil {
		a.pruneSessions(current.Log())
		// Its hooks run after an interrupt too, but cannot hold the exit up for long.
		ctx, cancel := context.WithTimeout(context.Background(), exitTimeout)
		defer cancel()
		err = a.endSession(ctx, current, "exit")
	}
	a.release()
	for _, end := range slices.Backward(a.closers) {
		end()
	}
	return err
}

func (a *App) setup(log *session.Log, past []event.Event, ref providers.ModelRef) agent.Setup {
	setup := agent.Setup{
		Config: a.Config, Dirs: a.Dirs, Policy: a.policy, Launcher: a.launcher, Providers: a.providers, Choice: ref,
		UI: a.ui, Logger: a.options.Logger, Builtin: a.builtinFor(ref), Remote: a.servers.Tools, Log: log, Past: past,
		Knowledge: a.knowledge(), IgnoreProject: a.options.SafeMode, Compact: compact.Compact, Unattended: a.options.Unattended,
	}
	if !a.options.NoSandbox {
		setup.Sandbox = a.sandbox
	}
	return setup
}

func (a *App) credentials() auth.Store { return auth.Store{DataDir: a.Dirs.DataDir} }

func (a *App) notice(format string, args ...any) {
	a.ui.Emit(event.Event{Data: event.Notice{Text: fmt.Sprintf(format, args...)}})
}

// Doing tells the user what they are waiting for, until done is called.
func (a *App) Doing(what string) (done func()) {
	return event.Announce(what, func(activity event.Payload) { a.ui.Emit(event.Event{Data: activity}) })
}

func (a *App) warn(format string, args ...any) {
	a.ui.Emit(event.Event{Data: event.Notice{Text: fmt.Sprintf(format, args...), Warning: true}})
}

// UsageError is a mistake in what the user typed or configured.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks err as the user's to correct. It keeps nil and an interruption as they are.
func Usage(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return UsageError{err}
}

func usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }
