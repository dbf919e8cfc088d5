// Package toolset works out which tools an agent has, and how the model finds those that are not listed in full.
package toolset

import (
	"context"
	"slices"
	"sync"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm/providers"
	"agentrc/tools"
)

// Set is one agent's tools. It is safe for concurrent use.
type Set struct {
	Rules config.ToolRules
	Env   func() *tools.Env
	Live  *config.Live
	// Local gives the built-in and the configured tools, as a model should be offered them.
	Local func(providers.ModelRef) []tools.Tool
	// Remote waits for the tools of the MCP servers. While they are the same, so are the values that it returns.
	Remote func(context.Context) ([]tools.Tool, []error)
	// Fixed are tools that no rule removes.
	Fixed    []tools.Tool
	Notifier event.Notifier
	// Parent is set for a subagent, which has those of the parent's tools that Keep picks. With no Keep it has none.
	Parent *Set
	Keep   func(tools.Spec) bool

	// reported holds the servers' problems that the user has been told of.
	reported sync.Map

	mu       sync.Mutex
	registry *tools.Registry
	// model and remote are what registry was built for.
	model  providers.ModelRef
	remote []tools.Tool
}

// Registry returns the tools that exist now. The first call waits for MCP servers.
func (s *Set) Registry(ctx context.Context) *tools.Registry {
	var model providers.ModelRef
	var remote []tools.Tool
	// A subagent keeps the tools with which it began.
	if s.Parent == nil {
		model, remote = s.Live.Model(), s.waitForServers(ctx)
	}
	s.mu.Lock()
	registry, current := s.registry, s.model == model && slices.Equal(s.remote, remote)
	s.mu.Unlock()
	if registry != nil && current {
		return registry
	}
	registry = tools.NewRegistry(withSearch(s.gather(ctx, remote))...)
	// A wait that was cut short may have missed tools.
	if ctx.Err() == nil {
		s.mu.Lock()
		s.registry, s.model, s.remote = registry, model, remote
		s.mu.Unlock()
	}
	return registry
}

func (s *Set) gather(ctx context.Context, remote []tools.Tool) []tools.Tool {
	switch {
	case s.Parent == nil:
		return append(s.allowed(remote), s.Fixed...)
	case s.Keep == nil:
		return nil
	}
	inherited := s.Parent.Registry(ctx)
	return slices.DeleteFunc(s.allowed(s.main().waitForServers(ctx)), func(tool tools.Tool) bool {
		spec := tool.Spec()
		return spec.MainOnly || !inherited.Has(spec.Name) || !s.Keep(spec)
	})
}

// allowed applies the rules. A configured tool first takes the place of a built-in one of its name.
func (s *Set) allowed(remote []tools.Tool) []tools.Tool {
	local := tools.Checked(s.Env(), s.Local(s.Live.Model()))
	return tools.NewRegistry(s.Rules.Apply(local, remote)...).All()
}

func (s *Set) main() *Set {
	if s.Parent == nil {
		return s
	}
	return s.Parent.main()
}

// waitForServers returns the servers' tools as they are now, and reports each problem once.
func (s *Set) waitForServers(ctx context.Context) []tools.Tool {
	done := s.Notifier.Progress("waiting for MCP servers")
	found, problems := s.Remote(ctx)
	done()
	if ctx.Err() != nil {
		return found
	}
	for _, problem := range problems {
		_, reported := s.reported.LoadOrStore(problem.Error(), true)
		if !reported {
			s.Notifier.Warnf("%v", problem)
		}
	}
	return found
}
