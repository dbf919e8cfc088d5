package app

import (
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/llm/providers"
	"agentrc/agent/subagent"
	"agentrc/internal/netguard"
	"agentrc/lua/script"
	"agentrc/tools"
	"agentrc/tools/background"
	"agentrc/tools/code"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/memory"
	"agentrc/tools/patch"
	"agentrc/tools/search"
	"agentrc/tools/todos"
	"agentrc/tools/web"
)

func (a *App) builtinTools() []tools.Tool {
	listed := slices.Concat(files.Tools(), search.Tools(), []tools.Tool{command.Tool(), subagent.Task(a.Config.Subagents), script.Tool(), todos.Tool()})
	return append(listed, tools.Defer(slices.Concat(
		[]tools.Tool{patch.Tool()}, files.Extras(), code.Tools(), tools.OptIn(code.Edit()), tools.OptIn(a.languages.Tools()...),
		background.Tools(a.tasks.Load), memory.Tools(a.memoryPath(), a.memoryLimits), a.skills.Tools(),
		[]tools.Tool{compact.History(), a.searchSessionsTool(), a.getConfigTool(), a.setConfigTool(), agent.RecordApproval(), a.terminalActionTool()},
		web.Tools(netguard.Guard{Getenv: a.options.Getenv, Exempt: a.Config.Rules.NamesHost}),
	))...)
}

// builtinFor lists apply_patch in full for OpenAI's models, which are trained on it.
func (a *App) builtinFor(ref providers.ModelRef) []tools.Tool {
	model := strings.ToLower(ref.Model)
	if ref.Provider != "openai" && ref.Provider != providers.Codex && !strings.HasPrefix(model, "openai/") && !strings.HasPrefix(model, "gpt-") {
		return a.builtin
	}
	builtin, i := slices.Clone(a.builtin), slices.Index(tools.Names(a.builtin), patch.Name)
	builtin[i] = tools.Listed(builtin[i])
	return builtin
}
