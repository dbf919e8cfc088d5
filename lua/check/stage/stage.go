// Package stage opens an agent that has the real rules and hooks, but needs no
// key, starts no server, saves nothing and runs no tool.
package stage

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// Stage is such an agent. The user's Lua still needs a dry run's context.
type Stage struct {
	*agent.Agent
	// configured holds the tools that exist unless a rule removes them.
	configured []tools.Tool

	mu       sync.Mutex
	standIns []tools.Tool
}

// Open replaces all that in setup would reach the world by cast.
func Open(setup agent.Setup, cast Cast) (*Stage, error) {
	s := &Stage{configured: slices.Concat(setup.Builtin, setup.Config.Tools)}
	setup.Log, setup.Past, setup.UI, setup.Rehearsal = session.Unsaved(), nil, cast.UI, &cast.Rehearsal
	setup.Providers = providers.Only(setup.Providers.Names(), cast.Model)
	setup.Choice, _ = setup.Providers.Settle(setup.Choice) // the name was checked on loading
	setup.Remote = func(context.Context) ([]tools.Tool, []error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.standIns, nil
	}
	var err error
	s.Agent, err = agent.Open(setup)
	return s, err
}

// Begin runs the session_start hooks, which may prepare what other hooks rely on.
func (s *Stage) Begin(ctx context.Context, id string) {
	agent.Observe(ctx, s.Agent, hook.SessionStart, hook.SessionDetails{ID: id, Reason: "startup"})
}

// Introduce takes it on trust that a configured MCP server has the tool name,
// since it cannot be asked. It reports whether that added a tool.
func (s *Stage) Introduce(name string) bool {
	if !mcp.IsToolName(name) || !slices.ContainsFunc(s.Config().Servers, func(server mcp.Server) bool { return config.MayOffer(server, name) }) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.standIns, called(name)) {
		return false
	}
	s.standIns = append(slices.Clip(s.standIns), standIn{name})
	s.ForgetTools()
	return true
}

func called(name string) func(tools.Tool) bool {
	return func(tool tools.Tool) bool { return tool.Spec().Name == name }
}

// Tool returns the tool of that name, even if a rule removes it, or nil.
func (s *Stage) Tool(name string) tools.Tool {
	s.Introduce(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tool := range slices.Backward(slices.Concat(s.configured, s.standIns)) {
		if called(name)(tool) {
			return tool
		}
	}
	return nil
}

// Judge gives the gate's verdict on a call.
func (s *Stage) Judge(ctx context.Context, call tools.Call) agent.Judgement {
	s.Introduce(call.Name)
	return s.Clarify(s.Agent.Judge(ctx, call))
}

// Clarify names the rule that removed a call's tool, which the gate only knows as missing.
func (s *Stage) Clarify(judgement agent.Judgement) agent.Judgement {
	if !judgement.Invalid {
		return judgement
	}
	if tool := s.Tool(judgement.Call.Name); tool != nil {
		if removal, removed := s.Config().ToolRules.Removal(tool.Spec()); removed {
			judgement.Decision, judgement.Invalid = removal, false
		}
	}
	return judgement
}

// standIn is an MCP tool that takes any arguments.
type standIn struct{ name string }

func (t standIn) Spec() tools.Spec {
	return tools.Spec{Name: t.name, Schema: tools.Given(json.RawMessage(`{"type":"object"}`)), Source: "mcp_server"}
}

func (standIn) Prepare(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
	return tools.Action{Effects: permissions.Effects{UnknownEffects: true}, Subject: string(args)}, nil
}
