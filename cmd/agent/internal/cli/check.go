// Package cli holds the subcommands, such as agent check and agent test.
package cli

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mcpcmd"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/lsp"
	"agentrc/tools/mcp"
)

// Check prints the effective configuration, each part with its source. It prints no credential.
func Check(h *host.Host) {
	cfg := h.Config()
	var sections []string
	section := func(title string, rows [][]string) {
		if len(rows) > 0 {
			sections = append(sections, title+"\n"+frontend.Table(0, rows))
		}
	}
	section("Files", frontend.RowsOf(cfg.Files, func(path string) []string { return []string{h.Dirs.Show(path)} }))
	instructions := instructionFiles(h)
	section("Instructions", instructionRows(h, instructions))
	section("Other agents' files", foreignRows(h, instructions))
	section("Plugins", frontend.RowsOf(cfg.Packages(), func(folder plugin.Folder) []string {
		return []string{folder.Name, folder.Origin, strings.Join(folder.Parts(), " ")}
	}))
	section("Settings", frontend.RowsOf(config.OptionTable(), func(option config.Option) []string {
		return []string{option.Name, string(option.Value(&cfg.Options)), cmp.Or(cfg.Sources[option.Name], "default")}
	}))
	section("Providers", providerRows(cfg))
	section("System prompt", frontend.RowsOf(cfg.Prompts, func(prompt config.SystemPrompt) []string {
		if prompt.Replace {
			return []string{"replace", frontend.Clip(prompt.Text, 50), prompt.Source}
		}
		return []string{"add", frontend.Clip(prompt.Text, 50), prompt.Source}
	}))
	section("Tools", toolRows(cfg))
	section("MCP servers (not started)", frontend.RowsOf(cfg.Declared, func(server mcp.Server) []string {
		return mcpcmd.ServerRow(h, server, mcpcmd.WhyIdle(h, server))
	}))
	section("Language servers (not started)", languageServerRows(h))
	section("Sandbox", [][]string{{h.DescribeSandbox()}})
	section("Rules", ruleRows(cfg))
	section("Hooks", hookRows(cfg))
	section("The REPL (not under -p or in an editor)", terminalRows(cfg.Terminal))
	section("Subagents", frontend.RowsOf(cfg.Subagents, func(defined config.Subagent) []string {
		return []string{defined.Name, defined.Source}
	}))
	section("Skills", frontend.RowsOf(h.AllSkills(), func(skill config.Skill) []string {
		return []string{"/" + skill.Name, skill.Source}
	}))
	h.User.Print(strings.Join(sections, "\n\n"))
}

func hookRows(cfg *host.Config) [][]string {
	rows := frontend.RowsOf(cfg.UserHooks(), func(own hook.Hook) []string {
		return []string{string(own.Event), own.Source}
	})
	if verify := cfg.Verify; verify != nil {
		rows = append(rows, []string{"verify " + frontend.Clip(verify.Command, 50), verify.Source})
	}
	if cfg.StatusLine != nil {
		rows = append(rows, []string{"status_line", cfg.StatusLine.Source})
	}
	return rows
}

func terminalRows(own config.Terminal) (rows [][]string) {
	for _, key := range own.Keys {
		rows = append(rows, []string{"key " + key.Name, key.Source, key.Description})
	}
	for _, completer := range own.Completers {
		rows = append(rows, []string{"complete " + completer.Trigger, completer.Source, completer.Description})
	}
	for _, renderer := range own.Renderers {
		rows = append(rows, []string{"show_call", renderer.Source})
	}
	return rows
}

func providerRows(cfg *host.Config) [][]string {
	var rows [][]string
	for _, endpoint := range cfg.Providers {
		rows = append(rows, []string{endpoint.Name, endpoint.Source})
	}
	ref, err := cfg.ProviderRegistry.Settle(cfg.ModelRef(cfg.ProviderRegistry))
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ". ") // the advice that follows does not fit a row
		return append(rows, []string{"in use", "none: " + reason})
	}
	return append(rows, []string{"in use", ref.String()})
}

func toolRows(cfg *host.Config) [][]string {
	rows := frontend.RowsOf(cfg.ToolStates(), func(tool host.ToolState) []string {
		if tool.Off {
			return []string{tool.Name, "off", cmp.Or(tool.OffBy, "until enable_tool turns it on")}
		}
		return []string{tool.Name, "on", cmp.Or(tool.Source, host.BuiltIn)}
	})
	for _, name := range []string{tools.ExitPlanTool, tools.SearchTool, tools.CallTool} {
		rows = append(rows, []string{name, "on", host.BuiltIn})
	}
	return rows
}

func ruleRows(cfg *host.Config) [][]string {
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
			namesTool := verb == "deny_tool" || verb == "approve_tools"
			if why, _ := config.IdleRule(cfg.Declared, rule.Pattern); why != "" && namesTool {
				row = append(row, why)
			}
			if verb == "allow_commands" && strings.HasSuffix(rule.Pattern, ":*") {
				row = append(row, `needs the colon in the command; for any arguments, end it in " *"`)
			}
			rows = append(rows, row)
		}
	}
	rules, toolRules := cfg.Rules, cfg.ToolRules
	add("allow_tool", toolRules.Allow)
	add("enable_tool", toolRules.Enable)
	add("deny_tool", toolRules.Deny)
	add("wrap_tool", cfg.WrappedTools())
	add("approve_tools", rules.ApproveTools)
	add("allow_commands", rules.AllowCommands)
	add("ask_commands", rules.AskCommands)
	add("deny_commands", rules.DenyCommands)
	add("protect", rules.Protect)
	add("allow_dir", rules.AllowDirs)
	add("deny_dir", rules.DenyDirs)
	add("allow_hosts", rules.AllowHosts)
	add("sandbox read", rules.SandboxRead)
	add("sandbox write", rules.SandboxWrite)
	add("sandbox hosts", rules.SandboxHosts)
	add("sandbox ports", rules.SandboxPorts)
	if rules.SandboxNetwork != nil {
		add("sandbox", []permissions.Rule{*rules.SandboxNetwork})
	}
	for _, rule := range cfg.Guard.Rules() {
		rows = append(rows, []string{"imported " + rule.Verdict, text.OneLine(rule.Written), rule.Source})
	}
	add("pass_env", cfg.PassEnv)
	add("redact", cfg.Redact)
	return rows
}

// languageServerRows lists the servers only if a built-in tool that uses them is on.
func languageServerRows(h *host.Host) [][]string {
	isOn := func(tool host.ToolState) bool {
		usesServers, _ := path.Match(lsp.ToolPattern, tool.Name)
		return usesServers && !tool.Off && tool.Source == ""
	}
	if !slices.ContainsFunc(h.Config().ToolStates(), isOn) {
		return nil
	}
	return frontend.RowsOf(lsp.Effective(h.Config().LanguageServers), func(server lsp.Server) []string {
		program := server.Program()
		if server.Find(h.Config().Launcher, h.Dirs.Workspace) != nil {
			program += " (not installed)"
		}
		return []string{server.Name, program, strings.Join(server.Extensions, " "), cmp.Or(server.Source, host.BuiltIn)}
	})
}
