package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"agentrc/internal/suggest"
	"agentrc/permissions"
	"agentrc/tools"
)

// standardSet stands in allow_tool for all the tools that are on by default.
const standardSet = "standard"

// maxListedRemote is how many MCP tools may be listed in full.
const maxListedRemote = 20

// ToolRules say which tools exist. Their patterns are globs of tool names.
type ToolRules struct {
	// Allow, if it has any rule, lists the only built-in tools that are on.
	Allow []permissions.Rule
	// Enable adds built-in tools to those.
	Enable []permissions.Rule
	// Deny removes tools of any kind.
	Deny []permissions.Rule
}

// Removal says why the tool does not exist, or returns false if it does.
func (r ToolRules) Removal(spec tools.Spec) (permissions.Decision, bool) {
	if spec.Name == tools.ExitPlanTool {
		return permissions.Decision{}, false
	}
	if i := slices.IndexFunc(r.Deny, naming(spec.Name)); i >= 0 {
		reason := r.Deny[i].WithReason(spec.Name + " is removed by deny_tool")
		return permissions.Decision{Reason: reason, Source: r.Deny[i].Source}, true
	}
	listed := slices.Concat(r.Allow, r.Enable)
	if spec.Source != "" || slices.ContainsFunc(listed, naming(spec.Name)) {
		return permissions.Decision{}, false
	}
	for _, plain := range spec.Covers {
		if i := slices.IndexFunc(r.Deny, naming(plain)); i >= 0 {
			return permissions.Decision{Reason: spec.Name + " is removed along with " + plain, Source: r.Deny[i].Source}, true
		}
	}
	if spec.OptIn {
		reason := fmt.Sprintf("%s is off until enable_tool %q turns it on", spec.Name, spec.Name)
		return permissions.Decision{Reason: reason}, true
	}
	namesStandardSet := func(rule permissions.Rule) bool { return rule.Pattern == standardSet }
	if len(r.Allow) == 0 || slices.ContainsFunc(listed, namesStandardSet) {
		return permissions.Decision{}, false
	}
	return permissions.Decision{Reason: spec.Name + " is not listed by allow_tool", Source: r.Allow[0].Source}, true
}

// Apply returns the tools that exist, each listed in full or deferred.
func (r ToolRules) Apply(local, remote []tools.Tool) []tools.Tool {
	removed := func(tool tools.Tool) bool {
		_, is := r.Removal(tool.Spec())
		return is
	}
	local, remote = slices.DeleteFunc(local, removed), slices.DeleteFunc(slices.Clone(remote), removed)
	for i, tool := range local {
		if slices.ContainsFunc(slices.Concat(r.Allow, r.Enable), naming(tool.Spec().Name)) {
			local[i] = tools.Listed(tool)
		}
	}
	if len(remote) > maxListedRemote {
		remote = tools.Defer(remote)
	}
	return append(local, remote...)
}

// Removes reports whether globs name the tool, or a plainer one whose work it can do.
func Removes(globs []string, spec tools.Spec) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		names := func(name string) bool { return naming(name)(permissions.Rule{Pattern: glob}) }
		return names(spec.Name) || slices.ContainsFunc(spec.Covers, names)
	})
}

func naming(name string) func(permissions.Rule) bool {
	return func(rule permissions.Rule) bool {
		pattern, err := glob.Compile(rule.Pattern)
		return err == nil && pattern.Match(name)
	}
}

// CheckToolNames refuses a rule that names a tool which does not exist, since
// a misspelt deny_tool would otherwise guard nothing.
func (c *Config) CheckToolNames(builtin []tools.Tool) error {
	fixedTools := []string{tools.ExitPlanTool, tools.SearchTool, tools.CallTool}
	builtinNames := append(tools.Names(builtin), fixedTools...)
	allNames := slices.Concat(builtinNames, tools.Names(c.Tools))
	for _, tool := range c.Tools {
		if spec := tool.Spec(); slices.Contains(fixedTools, spec.Name) {
			return fmt.Errorf("%s: tool %q: %s", spec.Source, spec.Name, nameTaken)
		}
	}
	var subagentTools []permissions.Rule
	for _, defined := range c.Subagents {
		for _, pattern := range defined.Tools {
			subagentTools = append(subagentTools, permissions.Rule{Pattern: pattern, Source: defined.Source})
		}
	}
	for _, list := range []struct {
		verb        string
		rules       []permissions.Rule
		builtinOnly bool
	}{
		{"allow_tool", c.ToolRules.Allow, true},
		{"enable_tool", c.ToolRules.Enable, true},
		{"deny_tool", c.ToolRules.Deny, false},
		{"approve_tools", c.Rules.ApproveTools, false},
		{"on", c.HookedTools, false},
		{"wrap_tool", c.WrappedTools(), false},
		{"subagent", subagentTools, false},
	} {
		for _, rule := range list.rules {
			pattern, err := glob.Compile(rule.Pattern)
			// An MCP server's tools are not known before it starts.
			configured := strings.HasPrefix(rule.Pattern, "mcp_") || err == nil && slices.ContainsFunc(allNames, pattern.Match)
			switch {
			case err != nil:
				err = fmt.Errorf("bad pattern %q: %w", rule.Pattern, err)
			case list.verb == "deny_tool" && slices.Contains(fixedTools, rule.Pattern):
				err = fmt.Errorf("%s cannot be removed, and does nothing that another rule forbids", rule.Pattern)
			case slices.ContainsFunc(builtinNames, pattern.Match):
			case list.builtinOnly && rule.Pattern == standardSet:
			case list.builtinOnly && configured:
				const advice = "approve_tools lets it run without a prompt"
				err = fmt.Errorf("%q is not a built-in tool, and is on already; %s", rule.Pattern, advice)
			case list.builtinOnly:
				err = suggest.Unknown("tool", rule.Pattern, append(builtinNames, standardSet))
			case !configured && glob.QuoteMeta(rule.Pattern) == rule.Pattern:
				err = suggest.Unknown("tool", rule.Pattern, allNames)
			case !configured && (list.verb == "deny_tool" || list.verb == "on") && !mayNameRemote(rule.Pattern):
				err = fmt.Errorf("no tool matches %q; agent check lists them", rule.Pattern)
			}
			if err != nil {
				return fmt.Errorf("%s: %s: %w", rule.Source, list.verb, err)
			}
		}
	}
	return nil
}

const nameTaken = "a built-in tool has that name; choose another, or use wrap_tool"

// RemoveNamesakes turns off each configured tool that has a built-in one's name, and returns a warning for each.
// The rules for the built-in tool would not hold for it. That one goes too, since it may have been replaced for safety.
func (c *Config) RemoveNamesakes(builtin []tools.Tool) (warnings []string) {
	c.Tools = slices.DeleteFunc(c.Tools, func(tool tools.Tool) bool {
		spec := tool.Spec()
		taken := slices.Contains(tools.Names(builtin), spec.Name)
		if taken {
			rule := permissions.Rule{Pattern: spec.Name, Source: spec.Source, Reason: nameTaken}
			c.ToolRules.Deny = append(c.ToolRules.Deny, rule)
			warning := fmt.Sprintf("%s: tool %q: %s. Until then both are off.", spec.Source, spec.Name, nameTaken)
			warnings = append(warnings, warning)
		}
		return taken
	})
	return warnings
}

// WrappedTools names the tool of each wrapper, as a rule would.
func (c *Config) WrappedTools() (rules []permissions.Rule) {
	for _, wrapper := range c.Wrappers {
		rules = append(rules, permissions.Rule{Pattern: wrapper.Tool, Source: wrapper.Source})
	}
	return rules
}

// mayNameRemote reports whether a glob's wildcards begin early enough to match an MCP tool.
func mayNameRemote(pattern string) bool {
	return strings.HasPrefix("mcp_", literalStart(pattern)) //nolint:gocritic // the literal may be the shorter of the two
}
