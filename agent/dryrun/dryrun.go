// Package dryrun opens an agent that has the real rules and hooks, but needs no
// key, starts no server, saves nothing and runs no tool.
package dryrun

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"

	"agentrc/agent"
	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// Agent is such an agent. The user's Lua still needs a dry run's context.
type Agent struct {
	*agent.Agent

	mu sync.Mutex
	// assumed are the MCP tools that are taken on trust.
	assumed []tools.Tool
}

// Open starts an agent in an unsaved session, with fakes for all that would reach the world.
func Open(dirs paths.Dirs, configured agent.Loaded, fakes Fakes) (*Agent, error) {
	a, cfg := &Agent{}, configured
	cfg.ProviderRegistry = providers.Only(configured.ProviderRegistry.Names(), fakes.Model)
	cfg.Remote = func(context.Context) ([]tools.Tool, []error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.assumed, nil
	}
	// Which keys are at hand has no say in the model, so neither step can fail in a way that matters.
	ref := configured.ModelRef(configured.ProviderRegistry)
	if ref.Provider != "" {
		ref, _ = configured.ProviderRegistry.Settle(ref)
	}
	ref, _ = cfg.ProviderRegistry.Settle(ref)

	log := session.Unsaved()
	scratch := dirs
	scratch.DataDir = log.Dir()
	checkpoints := checkpoint.New(scratch, cfg.Launcher)
	opened, err := agent.Open(agent.Params{
		Dirs:        dirs,
		Checkpoints: checkpoints,
		Prompter:    gate.NewPrompter(fakes.UI),
		Logger:      slog.New(slog.DiscardHandler),
		Live:        config.NewLive(cfg.Config, ref),
		Log:         log,
		DryRun:      &fakes.DryRun,
		Config:      &cfg,
	})
	if err != nil {
		return nil, err
	}
	opened.OnClose(func() error {
		checkpoints.Close()
		return nil
	})
	a.Agent = opened
	return a, nil
}

// Begin runs the session_start hooks, which may prepare what other hooks rely on.
func (a *Agent) Begin(ctx context.Context, id string) {
	hook.Observe(ctx, a.Hooks(), hook.SessionStart, hook.SessionDetails{ID: id, Reason: "startup"})
}

// AssumeTool takes it on trust that a configured MCP server has the named tool, since it cannot be asked.
func (a *Agent) AssumeTool(name string) {
	mayOffer := func(server mcp.Server) bool { return config.MayOffer(server, name) }
	if !mcp.IsToolName(name) || !slices.ContainsFunc(a.Config().Servers, mayOffer) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Contains(tools.Names(a.assumed), name) {
		a.assumed = append(slices.Clip(a.assumed), assumedTool{name})
	}
}

// Spec returns that of the named tool, even if a rule removes it.
func (a *Agent) Spec(name string) (spec tools.Spec, found bool) {
	a.AssumeTool(name)
	local := a.Config().Plugins(a.Agent).Tools(a.Live().Model())
	a.mu.Lock()
	defer a.mu.Unlock()
	registry := tools.NewRegistry(slices.Concat(local, a.assumed)...)
	return registry.Spec(name), registry.Has(name)
}

// Evaluate gives the gate's verdict on a call.
func (a *Agent) Evaluate(ctx context.Context, call tools.Call) gate.Evaluation {
	a.AssumeTool(call.Name)
	return a.Clarify(a.Gate().Evaluate(ctx, call))
}

// Clarify names the rule that removed a call's tool, which the gate only knows as missing.
func (a *Agent) Clarify(evaluation gate.Evaluation) gate.Evaluation {
	if !evaluation.Invalid {
		return evaluation
	}
	spec, found := a.Spec(evaluation.Call.Name)
	if removal, removed := a.Config().ToolRules.Removal(spec); found && removed {
		evaluation.Decision, evaluation.Invalid = removal, false
	}
	return evaluation
}

// assumedTool is an MCP tool that takes any arguments.
type assumedTool struct{ name string }

func (t assumedTool) Spec() tools.Spec {
	return tools.Spec{Name: t.name, Schema: tools.Given(json.RawMessage(`{"type":"object"}`)), Source: "mcp_server"}
}

func (assumedTool) Prepare(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
	return tools.Action{Effects: permissions.Effects{UnknownEffects: true}, Subject: string(args)}, nil
}
