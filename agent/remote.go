package agent

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// topicRemote tells the model how the MCP tools differ from those in its requests,
// which stay as they are so that the provider's cache holds.
const topicRemote = "changes to the MCP tools"

// remoteTools returns the servers' tools as they are now, and reports each problem once.
func (a *Agent) remoteTools(ctx context.Context) []tools.Tool {
	done := a.Doing("waiting for MCP servers")
	found, problems := a.remote(ctx)
	done()
	for _, problem := range problems {
		if ctx.Err() != nil {
			break
		}
		if _, told := a.remoteProblems.LoadOrStore(problem.Error(), true); !told {
			a.warn("%v", problem)
		}
	}
	return found
}

func (a *Agent) serverNames() []string {
	var names []string
	for _, server := range a.cfg.Servers {
		names = append(names, server.Name)
	}
	slices.Sort(names)
	return names
}

// onlyServersDiffer reports whether what sets two setups apart is the servers' doing, and not the user's.
func (a *Agent) onlyServersDiffer(logged, now event.Setup) bool {
	if !slices.Equal(logged.Servers, now.Servers) || slices.ContainsFunc(logged.Tools, func(tool llm.Tool) bool {
		_, removed := a.cfg.ToolRules.Removal(tools.Spec{Name: tool.Name, Source: "a server"})
		return removed && mcp.IsToolName(tool.Name)
	}) {
		return false
	}
	logged.Tools, now.Tools = withoutRemote(logged.Tools), withoutRemote(now.Tools)
	return len(now.Servers) > 0 && sameSetup(logged, now)
}

// withoutRemote returns the list as it would be with no server, but for call_tool.
func withoutRemote(listed []llm.Tool) []llm.Tool {
	var local []llm.Tool
	for _, tool := range listed {
		if tool.Name == tools.SearchTool {
			tool.Description = strings.Join(slices.DeleteFunc(indexIn(tool), mcp.IsToolName), " ")
		}
		if !mcp.IsToolName(tool.Name) && tool.Name != tools.CallTool && (tool.Name != tools.SearchTool || tool.Description != "") {
			local = append(local, tool)
		}
	}
	return local
}

func indexIn(search llm.Tool) []string {
	return strings.Fields(strings.TrimPrefix(search.Description, searchIntro))
}

// remoteChanges compares the servers' tools with what the logged setup says of them.
// reachable is false if there are new ones, and no call_tool to run them by.
func (a *Agent) remoteChanges(ctx context.Context, logged []llm.Tool) (text string, reachable bool) {
	if len(a.cfg.Servers) == 0 {
		return "", true
	}
	registry := a.Tools(ctx)
	var gone, indexed []string
	listed := map[string]llm.Tool{}
	for _, tool := range logged {
		if listed[tool.Name] = tool; tool.Name == tools.SearchTool {
			indexed = slices.DeleteFunc(indexIn(tool), func(name string) bool { return !mcp.IsToolName(name) })
		} else if mcp.IsToolName(tool.Name) && !registry.Has(tool.Name) {
			gone = append(gone, tool.Name)
		}
	}
	var unlisted, deferred []tools.Spec
	for _, tool := range registry.All() {
		spec := tool.Spec()
		if spec.Deferred && !spec.Unavailable {
			deferred = append(deferred, spec)
		}
		if was := listed[spec.Name]; mcp.IsToolName(spec.Name) && (was.Name == "" || was.Description != spec.Description || !bytes.Equal(was.Schema, spec.Offered())) {
			unlisted = append(unlisted, spec)
		}
	}
	// The index counts a server's tools or names them, depending on all else that it holds.
	index := strings.Fields(indexOf(append(slices.DeleteFunc(deferred, func(spec tools.Spec) bool { return mcp.IsToolName(spec.Name) }), unlisted...)))
	index = slices.DeleteFunc(index, func(name string) bool { return !mcp.IsToolName(name) })
	var added []string
	for _, name := range index {
		if !slices.Contains(indexed, name) {
			added = append(added, name)
		}
	}
	for _, name := range indexed {
		// A count that has changed is among the added.
		if family, _, _ := strings.Cut(name, "__"); !registry.Has(name) && (!strings.HasSuffix(name, ")") ||
			!slices.ContainsFunc(unlisted, func(spec tools.Spec) bool { return strings.HasPrefix(spec.Name, family+"__") })) {
			gone = append(gone, name)
		}
	}
	if len(added) > 0 {
		text = "These MCP tools are new or have changed; " + tools.SearchTool + " describes them and " + tools.CallTool + " runs them: " + strings.Join(added, " ") + "\n"
	}
	if len(gone) > 0 {
		text += "These MCP tools are not available now: " + strings.Join(gone, " ")
	}
	return strings.TrimSpace(text), len(added) == 0 || listed[tools.CallTool].Name != "" && registry.Has(tools.CallTool)
}
