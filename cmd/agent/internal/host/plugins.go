package host

import (
	"context"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/goal"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
	"agentrc/agent/subagent"
	"agentrc/agent/verify"
	"agentrc/lua/caller"
	"agentrc/lua/script"
	"agentrc/tools"
	"agentrc/tools/approval"
	"agentrc/tools/ask"
	"agentrc/tools/background"
	"agentrc/tools/code"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/lsp"
	"agentrc/tools/memory"
	"agentrc/tools/patch"
	"agentrc/tools/search"
	"agentrc/tools/todos"
)

// addPlugins says how each agent gets its tools and hooks. What holds state is made here, once, and shared.
func (l loader) addPlugins() {
	cfg, h := l.cfg, l.Host
	cfg.languages = lsp.NewSet(cfg.LanguageServers)
	builtin := l.builtinTools()
	cfg.builtin = builtin(nil)
	hooks := l.builtinHooks()
	cfg.Plugins = func(a *agent.Agent) agent.Plugins {
		return agent.Plugins{
			Hooks:    append(cfg.userHooks(a), hooks(a)...),
			Wrappers: caller.BindWrappers(a, cfg.Wrappers),
			Tools: func(model providers.ModelRef) []tools.Tool {
				return append(offerTo(model, builtin(a)), caller.BindTools(a, cfg.Tools)...)
			},
			Sections: []prompt.Source{h.memorySection(a), h.skillsSection(a), cfg.toolNamesSection},
			Compact:  func(ctx context.Context) (bool, error) { return compact.Compact(ctx, a) },
		}
	}
}

// builtinTools is the one list of them. A deferred tool costs each request only its name.
func (l loader) builtinTools() func(*agent.Agent) []tools.Tool {
	cfg, h := l.cfg, l.Host
	listed := slices.Concat(files.Tools(), search.Tools(), []tools.Tool{background.Detachable(command.Tool(), h.tasks)})
	runLua, todoList := script.Plugin(), todos.Tool()
	deferred := slices.Concat(
		[]tools.Tool{patch.Tool()},
		files.Extras(),
		code.Tools(),
		tools.OptIn(code.Edit()),
		tools.OptIn(cfg.languages.Tools()...),
		background.Tools(h.tasks),
		memory.Tools(h.memoryPath(), h.memoryLimits),
		h.Skills.Tools(),
		[]tools.Tool{h.searchSessionsTool(), getConfigTool(h), setConfigTool(h), approval.Tool(), terminalActionTool(h)},
		[]tools.Tool{ask.Tool(h.askUser, h.Options.Unattended)},
	)
	return func(a *agent.Agent) []tools.Tool {
		return slices.Concat(
			listed,
			[]tools.Tool{subagent.Task(a, cfg.Subagents), runLua(a), todoList},
			tools.Defer(deferred),
			tools.Defer(l.webTools(a)),
			tools.Defer([]tools.Tool{compact.History(a)}),
		)
	}
}

// offerTo lists apply_patch in full for OpenAI's models, which are trained on it.
func offerTo(ref providers.ModelRef, builtin []tools.Tool) []tools.Tool {
	model := strings.ToLower(ref.Model)
	byOpenAI := ref.Provider == "openai" || ref.Provider == providers.Codex
	if byOpenAI || strings.HasPrefix(model, "openai/") || strings.HasPrefix(model, "gpt-") {
		i := slices.Index(tools.Names(builtin), patch.Name)
		builtin[i] = tools.Listed(builtin[i])
	}
	return builtin
}

// builtinHooks come after the user's. A goal is judged only once the work has passed verify.
func (l loader) builtinHooks() func(*agent.Agent) []hook.Hook {
	verifyHooks := func(verify.Agent) []hook.Hook { return nil }
	if l.cfg.Verify != nil {
		verifyHooks = verify.Plugin(*l.cfg.Verify)
	}
	reviewer, checksEdits := &editReviewer{set: l.cfg.languages}, l.checksEdits()
	return func(a *agent.Agent) []hook.Hook {
		hooks := append(verifyHooks(a), goal.Hooks(a, l.cfg.goalJudge(a))...)
		hooks = append(hooks, l.cfg.Guard.Hooks(l.Dirs, func() string { return a.Env().Dir })...)
		if checksEdits {
			hooks = append(hooks, reviewer.hookFor(a))
		}
		return hooks
	}
}
