// Package host is what every front end drives. It loads the configuration, opens sessions, and carries out each input.
// Three things have lifetimes of their own: the Workspace, the Session and the Config.
package host

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/prompt"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/mention"
	"agentrc/internal/mask"
)

// Host is a workspace with its present configuration and session. It is safe for concurrent use,
// but for one Submit at a time.
type Host struct {
	*Workspace
	*state
	// User is the workspace's, but in the view of the host with which a script runs a command.
	User *frontend.User
}

// state is what the views of one host share.
type state struct {
	// config is nil before Load, and session before Start. A reload or a /clear swaps them whole.
	config  atomic.Pointer[Config]
	session atomic.Pointer[Session]

	// Files finds what a message names as @path.
	Files *mention.Files

	commands []Command
	// live holds the mode, the model and the options, which carry over from session to session.
	live *config.Live
	// scheduling is set if the front end stays open, so that schedules run.
	scheduling atomic.Bool

	// gitAhead is set while StartForRequest opens the first session.
	gitAhead *prompt.GitFacts

	phaseMu sync.Mutex
	phase   phase
	wakeups chan struct{}
	// beside counts the commands that began during a turn and still run.
	beside   sync.WaitGroup
	scripted scripted
	// followUp names the command that terminal_action has asked for.
	followUp atomic.Pointer[string]
}

// Open finds the workspace, and reads no configuration. commands are the built-in slash commands.
func Open(ctx context.Context, options Options, ui frontend.UI, commands []Command) (*Host, error) {
	workspace, err := openWorkspace(ctx, options, frontend.NewUser(ui))
	if err != nil {
		return nil, frontend.Usage(err)
	}
	h := &Host{workspace, &state{commands: commands, wakeups: make(chan struct{}, 1)}, workspace.User}
	h.Skills.Hidden = func(path string) bool { return h.Config().Policy.Hidden(path) }
	h.Skills.Plugins = h.skillPlugins
	h.Skills.WithCommands = func() bool { return h.Config().Imports(config.Claude) }
	h.Files = mention.NewFiles(h.Dirs, h.Skills.Hidden)
	return h, nil
}

// Config returns the present configuration, or nil before Load.
func (h *Host) Config() *Config { return h.config.Load() }

// Session returns the present session, or nil before Start.
func (h *Host) Session() *Session { return h.session.Load() }

// Agent returns the present session's main agent, or nil before Start.
func (h *Host) Agent() *agent.Agent {
	if current := h.Session(); current != nil {
		return current.Agent
	}
	return nil
}

// Secrets masks what is known to be secret so far.
func (h *Host) Secrets() *mask.Masker {
	if cfg := h.Config(); cfg != nil {
		return &cfg.Launcher.Secrets
	}
	return &h.launcher.Secrets
}

// StayOpen starts what only a lasting front end needs: the MCP servers, while the user types, and the schedules.
func (h *Host) StayOpen() {
	h.Config().MCP.Start()
	h.scheduling.Store(true)
	h.Session().Tasks.Start()
	h.signal()
}

const exitTimeout = 5 * time.Second

// Close ends the session and every process that it started.
func (h *Host) Close() error {
	var err error
	if current := h.Session(); current != nil {
		h.pruneSessions(current)
		// Its hooks run after an interrupt too, but cannot hold the exit up for long.
		ctx, cancel := context.WithTimeout(context.Background(), exitTimeout)
		defer cancel()
		err = current.close(ctx, "exit")
	}
	if cfg := h.Config(); cfg != nil {
		cfg.close()
	}
	h.closeWorkspace()
	return err
}
