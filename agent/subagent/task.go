package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
	"agentrc/internal/suggest"
	"agentrc/permissions"
	"agentrc/tools"
)

const (
	taskDescription = "Have a read-only subagent research a question and return a summary. For broad searches."
	taskSteps       = 15
)

type researchArgs struct {
	Prompt string `json:"prompt" jsonschema:"all that it will know"`
}

type taskArgs struct {
	researchArgs
	Agent string `json:"agent,omitempty"`
}

// Task makes the task tool. It mentions the defined subagents only if there are any.
func Task(parent *agent.Agent, defined []config.Subagent) tools.Tool {
	spec := tools.Spec{
		Name: tools.TaskTool, Kind: tools.KindThink, Description: taskDescription,
		Aliases: []string{"Agent", "subagent"}, Adapt: adapter(defined),
	}
	if len(defined) == 0 {
		return tools.New(spec, func(_ *tools.Env, args researchArgs) (tools.Action, error) {
			return prepare(parent, config.Subagent{}, args.Prompt)
		})
	}
	spec.Description += " Or name another agent:"
	var names []string
	for _, other := range defined {
		spec.Description += "\n- " + strings.TrimSuffix(other.Name+": "+other.Description, ": ")
		names = append(names, other.Name)
	}
	return tools.New(spec, func(_ *tools.Env, args taskArgs) (tools.Action, error) {
		if args.Agent == "" {
			return prepare(parent, config.Subagent{}, args.Prompt)
		}
		i := slices.Index(names, args.Agent)
		if i < 0 {
			return tools.Action{}, suggest.Unknown("agent", args.Agent, names)
		}
		return prepare(parent, defined[i], args.Prompt)
	})
}

// adapter takes Claude Code's arguments. Its built-in kinds of subagent all become the one that researches.
func adapter(defined []config.Subagent) func(string, tools.Args) error {
	return func(_ string, args tools.Args) error {
		args.Rename("prompt", "task", "question", "query", "message")
		// A size of Claude is only a wish. Which model works is the user's choice.
		if slices.Contains([]string{`"haiku"`, `"sonnet"`, `"opus"`, `"fable"`, `"inherit"`}, string(args["model"])) {
			args.Drop("model")
		}
		name, _, err := tools.Take[string](args, "agent", "subagent_type", "agent_type")
		isDefined := slices.ContainsFunc(defined, func(kind config.Subagent) bool { return kind.Name == name })
		builtIn := []string{"", "general-purpose", "general", "explore", "plan", "default"}
		isDefault := slices.Contains(builtIn, strings.ToLower(name))
		if isDefined || !isDefault {
			tools.Set(args, "agent", name)
		}
		return err
	}
}

// prepare declares no effects, since each of the subagent's calls passes the gate.
func prepare(parent *agent.Agent, kind config.Subagent, question string) (tools.Action, error) {
	if strings.TrimSpace(question) == "" {
		return tools.Action{}, errors.New("the prompt is empty")
	}
	run := func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		params := childParams(ctx, parent, kind)
		params.ID = execCtx.CallID
		report, err := Run(ctx, parent, Job{Prompt: question, ChildParams: params})
		return resultOf(report), err
	}
	return tools.Action{Subject: question, Exclusive: kind.Tools != nil, Run: run}, nil
}

// Named describes the subagent that the configuration defines under a name.
func Named(ctx context.Context, parent *agent.Agent, name string) (agent.ChildParams, error) {
	var names []string
	for _, kind := range parent.Config().Subagents {
		if kind.Name == name {
			return childParams(ctx, parent, kind), nil
		}
		names = append(names, kind.Name)
	}
	return agent.ChildParams{}, suggest.Unknown("agent", name, names)
}

// childParams describes a subagent of a kind. One that names no tools only reads.
func childParams(ctx context.Context, parent *agent.Agent, kind config.Subagent) agent.ChildParams {
	asNamed := providers.ClaudeModel(parent.Live().Model(), kind.ClaudeModel)
	params := agent.ChildParams{
		Kind:     kind.Name,
		Mode:     kind.Mode,
		Model:    cmp.Or(kind.Model, asNamed, parent.Live().Options().SubagentModel),
		MaxSteps: cmp.Or(kind.MaxSteps, taskSteps),
	}
	if kind.Tools == nil {
		params.Instructions = cmp.Or(kind.System, prompt.Subagent)
		params.Mode, params.Keep = permissions.ModeRead, reads
		return params
	}
	// What the parent lacks, as under --restricted, its subagent lacks too.
	keep, _ := ToolFilter(ctx, parent, kind.Tools)
	params.Instructions = cmp.Or(kind.System, prompt.Worker)
	params.Keep = func(spec tools.Spec) bool {
		return spec.Name != tools.TaskTool && keep(spec) && !config.Removes(kind.DenyTools, spec)
	}
	return params
}

// reads picks the tools of a subagent in read mode, where the gate lets through only commands and scripts that read.
func reads(spec tools.Spec) bool {
	kinds := []tools.Kind{tools.KindRead, tools.KindSearch, tools.KindFetch, tools.KindExecute}
	return spec.ReadOnly || slices.Contains(kinds, spec.Kind)
}

func resultOf(report Report) tools.Result {
	switch {
	case !report.OK && report.Text != "":
		return tools.Failure(fmt.Sprintf("The subagent did not finish: %s. What it said last:\n%s",
			report.Error, report.Text))
	case !report.OK:
		return tools.Failure(fmt.Sprintf("The subagent did not finish: %s.", report.Error))
	case strings.TrimSpace(report.Text) == "":
		return tools.Failure("The subagent ended without a summary.")
	default:
		return tools.Text(report.Text)
	}
}
