package prompt

import (
	"context"
	"maps"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/agent/toolset"
	"agentrc/internal/paths"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// PinSystemPrompt logs the system prompt and the tool list. They stay as first logged, so
// that the provider's cache holds, unless the configuration or the model has changed them.
func (s *Sections) PinSystemPrompt(ctx context.Context) error {
	logged, registry, model := s.Recorder.Conversation().Setup, s.Tools.Registry(ctx), s.Policy.Live.Model()
	reachable := true
	s.serverChanges = ""
	if logged != nil && len(s.Config.Servers) > 0 {
		s.serverChanges, reachable = listingOf(*logged).ServerChanges(registry)
	}
	if reachable && s.pinnedFor != nil && *s.pinnedFor == model {
		return nil
	}
	listing := toolset.ListingOf(registry)
	next := event.Setup{
		Instructions: s.Instructions,
		Safe:         s.IgnoreProject,
		Tools:        listing.Listed,
		Deferred:     listing.Deferred,
		Servers:      serverNames(s.Config),
	}
	if logged == nil || !reachable || s.differs(*logged, next, registry) {
		if err := s.logSystemPrompt(ctx, logged, next); err != nil {
			return err
		}
	}
	s.pinnedFor, s.Reloaded = &model, false
	return nil
}

func listingOf(setup event.Setup) toolset.Listing {
	return toolset.Listing{Listed: setup.Tools, Deferred: setup.Deferred}
}

func serverNames(cfg *config.Config) []string {
	var names []string
	for _, server := range cfg.Servers {
		names = append(names, server.Name)
	}
	slices.Sort(names)
	return names
}

// differs reports whether the user has changed the system prompt or the tools. Changes that an MCP
// server made do not count, since a note tells of them; nor do the tools that depend on the front end.
func (s *Sections) differs(logged, next event.Setup, registry *tools.Registry) bool {
	if logged.Instructions != next.Instructions || logged.Safe != next.Safe {
		return true
	}
	isRemoved := func(tool llm.Tool) bool {
		_, removed := s.Config.ToolRules.Removal(tools.Spec{Name: tool.Name, Source: "a server"})
		return removed && mcp.IsToolName(tool.Name)
	}
	sameServers := !s.Reloaded && len(next.Servers) > 0 && slices.Equal(logged.Servers, next.Servers) &&
		!slices.ContainsFunc(logged.Tools, isRemoved)
	ignored := func(name string) bool {
		spec := registry.Spec(name)
		return sameServers && mcp.IsToolName(name) || spec.MainOnly && spec.Check != nil
	}
	return !listingOf(logged).Without(ignored).Equal(listingOf(next).Without(ignored))
}

func (s *Sections) logSystemPrompt(ctx context.Context, logged *event.Setup, next event.Setup) error {
	s.serverChanges = ""
	next.Facts = s.current(ctx)
	if s.Scope == Everything {
		s.addGitFacts(ctx, next.Facts, logged)
	}
	// A subfolder's instructions come as notes, which a compaction can drop.
	maps.DeleteFunc(next.Facts, func(topic, text string) bool {
		folders := InstructedFolders([]string{topic})
		return text == "" || len(folders) > 0 && !paths.Within(folders[0], s.Env().Dir)
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	if logged != nil {
		s.Recorder.Notify("The system prompt or the tools have changed since this session began; the new ones apply.")
	}
	return s.Recorder.Record(next)
}

// Shorten brings the sections in the system prompt up to date, if that makes it shorter.
func (s *Sections) Shorten(ctx context.Context) (shortened bool, _ error) {
	logged := s.Recorder.Conversation().Setup
	next := *logged
	next.Facts = maps.Clone(logged.Facts)
	for topic, text := range s.current(ctx) {
		if _, stated := next.Facts[topic]; stated {
			next.Facts[topic] = text
		}
	}
	maps.DeleteFunc(next.Facts, func(_, text string) bool { return text == "" })
	if session.SetupBytes(&next) >= session.SetupBytes(logged) {
		return false, nil
	}
	return true, s.Recorder.Record(next)
}

// MainInstructions joins the built-in prompt and the user's. With the built-in one
// replaced, the model is told nothing more than the instructions of the user and the project.
func MainInstructions(prompts []config.SystemPrompt) (string, Scope) {
	lastReplacement := -1
	for i, p := range prompts {
		if p.Replace {
			lastReplacement = i
		}
	}
	texts, scope := []string{Main}, Everything
	if lastReplacement >= 0 {
		texts, scope = nil, Instructions
	}
	for i, p := range prompts {
		if !p.Replace || i == lastReplacement {
			texts = append(texts, strings.ToValidUTF8(strings.TrimSpace(p.Text), "\uFFFD"))
		}
	}
	return strings.Join(texts, "\n\n"), scope
}
