package toolset

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// Listing is what a request says of the tools.
type Listing struct {
	// Listed are given in full, and Deferred are the entries of tool_search's index.
	Listed   []llm.Tool
	Deferred []string
}

// ListingOf describes the tools as they are now.
func ListingOf(registry *tools.Registry) Listing {
	listing := Listing{Deferred: Index(registry.Specs())}
	for _, spec := range registry.Specs() {
		if spec.IsListed() {
			listing.Listed = append(listing.Listed, offered(spec))
		}
	}
	return listing
}

func offered(spec tools.Spec) llm.Tool {
	return llm.Tool{Name: spec.Name, Description: spec.Description, Schema: spec.Offered()}
}

// Equal goes by Deferred in place of tool_search's description, which repeats it.
func (l Listing) Equal(other Listing) bool {
	return slices.Equal(l.Deferred, other.Deferred) && slices.EqualFunc(l.Listed, other.Listed, func(a, b llm.Tool) bool {
		return sameTool(a, b) || a.Name == tools.SearchTool && b.Name == tools.SearchTool
	})
}

func sameTool(a, b llm.Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}

// Without returns the listing as it would be without the tools that drop picks.
func (l Listing) Without(drop func(name string) bool) Listing {
	deferred := slices.DeleteFunc(slices.Clone(l.Deferred), drop)
	listed := slices.DeleteFunc(slices.Clone(l.Listed), func(tool llm.Tool) bool {
		isSearch := tool.Name == tools.SearchTool || tool.Name == tools.CallTool
		return drop(tool.Name) || isSearch && len(deferred) == 0
	})
	return Listing{listed, deferred}
}

// ServerChanges tells the model how the servers' tools differ from a listing, which stays as it is so that
// the provider's cache holds. reachable is false if there are new ones, and no call_tool to run them by.
func (l Listing) ServerChanges(registry *tools.Registry) (note string, reachable bool) {
	listed := map[string]llm.Tool{}
	var gone []string
	for _, tool := range l.Listed {
		listed[tool.Name] = tool
		if mcp.IsToolName(tool.Name) && !registry.Has(tool.Name) {
			gone = append(gone, tool.Name)
		}
	}
	var local, unlisted []tools.Spec
	for _, spec := range registry.Specs() {
		isRemote := mcp.IsToolName(spec.Name)
		switch {
		case !isRemote && isDeferred(spec):
			local = append(local, spec)
		case isRemote && (listed[spec.Name].Name == "" || !sameTool(listed[spec.Name], offered(spec))):
			unlisted = append(unlisted, spec)
		}
	}
	// The index counts a server's tools or names them, depending on all else that it holds.
	var added []string
	for _, entry := range entriesOf(append(local, unlisted...)) {
		if mcp.IsToolName(entry) && !slices.Contains(l.Deferred, entry) {
			added = append(added, entry)
		}
	}
	for _, entry := range l.Deferred {
		if mcp.IsToolName(entry) && !registry.Has(entry) && !countsSome(entry, unlisted) {
			gone = append(gone, entry)
		}
	}
	_, hadCallTool := listed[tools.CallTool]
	return describeChanges(added, gone), len(added) == 0 || hadCallTool && registry.Has(tools.CallTool)
}

// countsSome reports whether entry stands for all of a server's tools, and some are still there.
func countsSome(entry string, specs []tools.Spec) bool {
	return strings.Contains(entry, "*") && slices.ContainsFunc(specs, func(spec tools.Spec) bool {
		return familyOf(spec.Name) == familyOf(entry)
	})
}

func describeChanges(added, gone []string) string {
	var lines []string
	if len(added) > 0 {
		lines = append(lines, fmt.Sprintf("These MCP tools are new or have changed; %s describes them and %s runs them: %s",
			tools.SearchTool, tools.CallTool, strings.Join(added, " ")))
	}
	if len(gone) > 0 {
		lines = append(lines, "These MCP tools are not available now: "+strings.Join(gone, " "))
	}
	return strings.Join(lines, "\n")
}
