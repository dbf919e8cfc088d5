package app

import (
	"cmp"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

const builtIn = "built in"

// Check prints the effective configuration, each part with its source. It prints no credential.
func (a *App) Check() {
	cfg := a.Config
	var sections []string
	section := func(title string, rows [][]string) {
		if len(rows) > 0 {
			sections = append(sections, title+"\n"+table(0, rows))
		}
	}
	section("Files", rowsOf(a.loaded, func(path string) []string { return []string{a.Dirs.Show(path)} }))
	section("Settings", rowsOf(config.OptionTable(), func(option config.Option) []string {
		return []string{option.Name, string(option.Value(&cfg.Options)), cmp.Or(cfg.Sources[option.Name], "default")}
	}))
	section("Providers", a.providerRows())
	section("System prompt", rowsOf(cfg.Prompts, func(prompt config.SystemPrompt) []string {
		if prompt.Replace {
			return []string{"replace", clip(prompt.Text, 50), prompt.Source}
		}
		return []string{"add", clip(prompt.Text, 50), prompt.Source}
	}))
	section("Tools", a.toolRows())
	section("MCP servers (not started)", rowsOf(a.declared, func(server mcp.Server) []string { return a.serverRow(server, a.whyIdle(server)) }))
	section("Language servers (not started)", a.languageServerRows())
	section("Sandbox", [][]string{{a.describeSandbox()}})
	section("Rules", a.ruleRows())
	own := slices.DeleteFunc(slices.Clone(cfg.Hooks), func(h hook.Hook) bool { return h.BuiltIn })
	hooks := rowsOf(own, func(h hook.Hook) []string { return []string{string(h.Event), h.Source} })
	if verify := cfg.Verify; verify != nil {
		hooks = append(hooks, []string{"verify " + clip(verify.Command, 50), verify.Source})
	}
	if cfg.StatusLine != nil {
		hooks = append(hooks, []string{"status_line", cfg.StatusLine.Source})
	}
	section("Hooks", hooks)
	section("Subagents", rowsOf(cfg.Subagents, func(defined config.Subagent) []string { return []string{defined.Name, defined.Source} }))
	section("Skills", rowsOf(a.allSkills(cfg), func(skill config.Skill) []string { return []string{"/" + skill.Name, skill.Source} }))
	a.ui.Print(strings.Join(sections, "\n\n"))
}

func rowsOf[T any](items []T, row func(T) []string) [][]string {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

func (a *App) providerRows() [][]string {
	var rows [][]string
	for _, endpoint := range a.Config.Providers {
		rows = append(rows, []string{endpoint.Name, endpoint.Source})
	}
	ref, err := a.providers.Settle(a.Config.ModelRef(a.providers))
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ". ")
		return append(rows, []string{"in use", "none: " + reason})
	}
	return append(rows, []string{"in use", ref.String()})
}

func (a *App) toolRows() [][]string {
	registry := tools.NewRegistry(slices.Concat(a.builtin, a.Config.Tools)...)
	rows := rowsOf(registry.All(), func(tool tools.Tool) []string {
		if removal, removed := a.Config.ToolRules.Removal(tool.Spec()); removed {
			return []string{tool.Spec().Name, "off", cmp.Or(removal.Source, "until enable_tool turns it on")}
		}
		return []string{tool.Spec().Name, "on", cmp.Or(tool.Spec().Source, builtIn)}
	})
	for _, name := range []string{tools.ExitPlanTool, tools.SearchTool, tools.CallTool} {
		rows = append(rows, []string{name, "on", builtIn})
	}
	return rows
}

// warnOfMisshapenRules speaks up unasked, since such a rule is meant for a server that is here, and guards nothing.
func (a *App) warnOfMisshapenRules() {
	for _, rule := range slices.Concat(a.Config.ToolRules.Deny, a.Config.Rules.ApproveTools) {
		if why, misshapen := config.IdleRule(a.declared, rule.Pattern); misshapen {
			a.warn("%s: %q %s.", rule.Source, rule.Pattern, why)
		}
	}
}

func (a *App) ruleRows() [][]string {
	var rows [][]string
	add := func(verb string, rules []permissions.Rule) {
		for _, rule := range rules {
			if rule.Chains {
				rule.Pattern += " (chains)"
			}
			if rule.Unsandboxed {
				rule.Pattern += " (no sandbox)"
			}
			row := []string{verb, rule.Pattern, rule.Source}
			if why, _ := config.IdleRule(a.declared, rule.Pattern); why != "" && (verb == "deny_tool" || verb == "approve_tools") {
				row = append(row, why)
			}
			rows = append(rows, row)
		}
	}
	rules, toolRules := a.Config.Rules, a.Config.ToolRules
	add("allow_tool", toolRules.Allow)
	add("enable_tool", toolRules.Enable)
	add("deny_tool", toolRules.Deny)
	add("approve_tools", rules.ApproveTools)
	add("allow_commands", rules.AllowCommands)
	add("ask_commands", rules.AskCommands)
	add("deny_commands", rules.DenyCommands)
	add("protect", rules.Protect)
	add("allow_dir", rules.AllowDirs)
	add("deny_dir", rules.DenyDirs)
	add("allow_hosts", rules.AllowHosts)
	add("sandbox write", rules.SandboxWrite)
	if rules.SandboxNetwork != nil {
		add("sandbox", []permissions.Rule{*rules.SandboxNetwork})
	}
	add("pass_env", a.Config.PassEnv)
	add("redact", a.Config.Redact)
	return rows
}
