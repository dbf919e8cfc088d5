package app

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/llm/providers"
	"agentrc/agent/subagent"
	"agentrc/lua/script"
	"agentrc/tools"
	"agentrc/tools/background"
	codetools "agentrc/tools/code"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/memory"
	"agentrc/tools/netguard"
	"agentrc/tools/patch"
	"agentrc/tools/search"
	"agentrc/tools/todos"
	"agentrc/tools/web"
)

func (a *App) builtinTools() []tools.Tool {
	listed := slices.Concat(files.Tools(), search.Tools(), []tools.Tool{command.Tool(), subagent.Task(a.Config.Subagents), script.Tool()})
	return append(listed, tools.Defer(slices.Concat(
		[]tools.Tool{todos.Tool(), patch.Tool()}, files.Extras(), codetools.Tools(), tools.OptIn(codetools.Edit()), tools.OptIn(a.languages.Tools()...),
		background.Tools(a.tasks.Load), memory.Tools(a.memoryPath(), a.memoryLimits), a.skills.Tools(),
		[]tools.Tool{compact.History(), a.searchSessionsTool(), a.getConfigTool(), a.setConfigTool(), agent.RecordApproval(), a.terminalActionTool()},
		web.Tools(netguard.Guard{Getenv: a.options.Getenv, Exempt: a.Config.Rules.NamesHost}),
	))...)
}

// builtinFor lists apply_patch in full for OpenAI's models, which are trained on it.
func (a *App) builtinFor(choice providers.Choice) []tools.Tool {
	model := strings.ToLower(choice.Model)
	if choice.Provider != "openai" && choice.Provider != providers.Codex && !strings.HasPrefix(model, "openai/") && !strings.HasPrefix(model, "gpt-") {
		return a.builtin
	}
	builtin, i := slices.Clone(a.builtin), slices.Index(tools.Names(a.builtin), patch.Name)
	builtin[i] = tools.Listed(builtin[i])
	return builtin
}

func (a *App) memoryPath() string { return filepath.Join(a.Place.ConfigDir, "MEMORY.md") }

func (a *App) memoryLimits() memory.Limits {
	options := a.optionsNow()
	return memory.Limits{Recalled: options.RecallLimit, SoftCap: options.MemorySoftCap}
}

// knowledge names what the model can look up, as far as it has the tools to.
func (a *App) knowledge() []agent.FactSource {
	return []agent.FactSource{
		func(ctx context.Context, current *agent.Agent) (string, string, error) {
			if !current.Tools(ctx).Has("recall") {
				return "memories", "", nil
			}
			index, err := memory.Index(a.memoryPath(), current.Options().MemoryTitles)
			return "memories", index, err
		},
		func(ctx context.Context, current *agent.Agent) (string, string, error) {
			if !current.Tools(ctx).Has("activate_skill") {
				return "skills", "", nil
			}
			found, problems := a.skills.List()
			// The catalogue that knows the window is slow to open, and a few titles fit any.
			budget := minSkillIndex
			if len(found) > fewSkills {
				budget = max(budget, min(maxSkillIndex, current.Window()/10))
			}
			return "skills", a.skills.Index(budget), errors.Join(problems...)
		},
	}
}

const fewSkills, minSkillIndex, maxSkillIndex = 6, 1500, 8000

type terminalArgs struct {
	Action string `json:"action" jsonschema:"exit, or clear for a new session"`
}

func (a *App) terminalActionTool() tools.Tool {
	return tools.New("terminal_action", "Exit or clear once this turn ends. Only when the user asks for that in words.",
		func(_ *tools.Env, args terminalArgs) (tools.Action, error) {
			if args.Action != "exit" && args.Action != "clear" {
				return tools.Action{}, errors.New("action must be exit or clear")
			}
			return tools.Action{Subject: args.Action, Run: func(context.Context, tools.Permit) (tools.Result, error) {
				a.followUp.Store(&args.Action)
				return tools.Text("That happens when this turn ends."), nil
			}}, nil
		})
}

// TakeFollowUp returns the built-in command that the model asked for in the last turn, if it did.
func (a *App) TakeFollowUp() (Line, bool) {
	name, commands := a.followUp.Swap(nil), a.builtinCommands()
	if name == nil {
		return Line{}, false
	}
	return Line{Command: &commands[slices.IndexFunc(commands, func(command Command) bool { return command.Name == *name })]}, true
}
