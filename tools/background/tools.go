package background

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
)

// shownOutput is the most output that get_task gives; the log has the rest.
const shownOutput = 8000

const unarmed = "This run of the agent fires no schedules; they fire when the session is resumed at a terminal."

type spawnArguments struct {
	Command string `json:"command"`
	Cwd     string `json:"cwd,omitempty" jsonschema:"folder to run in"`
	At      string `json:"at,omitempty" jsonschema:"first run: a delay (10m), a local time (14:30), RFC 3339 or now"`
	Every   string `json:"every,omitempty" jsonschema:"repeat: a duration (1m or more) or five cron fields, in local time"`
}

type getArguments struct {
	ID   string  `json:"id"`
	Wait float64 `json:"wait,omitempty" jsonschema:"seconds to wait for it to end"`
}

type cancelArguments struct {
	ID string `json:"id"`
}

// toolset finds the Manager only when a call runs, since the session may change.
type toolset struct{ current func() *Manager }

// Tools returns spawn_background, list_tasks, get_task and cancel_task.
func Tools(current func() *Manager) []tools.Tool {
	s := toolset{current}
	return []tools.Tool{
		tools.New(tools.Spec{
			Name:     tools.SpawnTool,
			Covers:   []string{tools.CommandTool},
			Kind:     tools.KindExecute,
			MainOnly: true,
			Description: "Run a bash command in the background: now, later or repeatedly. For long builds, " +
				"servers and watching. Do not end it with &. You are told when it ends, so do not poll.",
			Aliases: spawnAliases,
			Adapt:   adaptSpawn,
		}, s.spawn),
		tools.New(tools.Spec{
			Name:        "list_tasks",
			Kind:        tools.KindRead,
			Description: "List the background tasks.",
			Aliases:     listAliases,
		}, s.list),
		tools.New(tools.Spec{
			Name:        "get_task",
			Kind:        tools.KindRead,
			Description: "Get a background task's state and latest output, or wait for it to end.",
			Aliases:     getAliases,
			Adapt:       adaptGet,
		}, s.get),
		tools.New(tools.Spec{
			Name:        "cancel_task",
			Description: "End a background task and its schedule.",
			Aliases:     cancelAliases,
			Adapt:       adaptID,
		}, s.cancel),
	}
}

func (s toolset) spawn(env *tools.Env, args spawnArguments) (tools.Action, error) {
	if err := command.Check(args.Command); err != nil {
		return tools.Action{}, err
	}
	when, err := parseTiming(args.At, args.Every, time.Now())
	if err != nil {
		return tools.Action{}, err
	}
	folder, err := command.NewFolder(env, args.Cwd)
	if err != nil {
		return tools.Action{}, err
	}
	subject := folder.Subject(args.Command)
	if schedule := when.String(); schedule != "" {
		subject = schedule + ": " + subject // first, where a long command cannot push it out of sight
	}
	return tools.Action{
		Effects: permissions.Effects{Command: args.Command, Dir: folder.Path()},
		Subject: subject,
		Run: func(_ context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			dir, err := folder.Find(env, execCtx.Hidden)
			if err != nil {
				return tools.Result{}, err
			}
			task, armed, err := s.current().spawn(env, args.Command, dir, when, execCtx)
			if err != nil {
				return tools.Result{}, err
			}
			text := task.describe(0)
			if !armed && task.State == Running {
				text += "\nIt is ended when you give your final answer. If you need its result, call get_task with wait."
			}
			if !armed && !task.Next.IsZero() {
				text += "\n" + unarmed
			}
			return tools.Result{Text: text, Outlasts: true}, nil
		},
	}, nil
}

func (s toolset) list(*tools.Env, struct{}) (tools.Action, error) {
	return tools.Action{Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
		var lines []string
		for _, task := range s.current().List() {
			lines = append(lines, task.String())
		}
		return tools.Text(cmp.Or(strings.Join(lines, "\n"), "There are no background tasks.")), nil
	}}, nil
}

func (s toolset) get(env *tools.Env, args getArguments) (tools.Action, error) {
	seconds := command.Seconds(env, args.Wait)
	if seconds < 0 || seconds > maxRunTime.Seconds() {
		return tools.Action{}, fmt.Errorf("wait is in seconds, from 0 to %g", maxRunTime.Seconds())
	}
	return tools.Action{
		Subject:   args.ID,
		Exclusive: args.Wait > 0, // the calls after it expect what the task wrote
		Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			result, err := s.show(ctx, env, args.ID, time.Duration(seconds*float64(time.Second)))
			if note := command.UnitNote("wait", args.Wait, seconds); note != "" {
				result.Text += "\n" + note
			}
			return result, err
		},
	}, nil
}

func (s toolset) cancel(env *tools.Env, args cancelArguments) (tools.Action, error) {
	return tools.Action{
		Subject:   args.ID,
		Exclusive: true,
		Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			if err := s.current().Cancel(args.ID); err != nil {
				return tools.Result{}, err
			}
			return s.show(ctx, env, args.ID, 0)
		},
	}, nil
}

// show succeeds for a task that failed too, since the call itself did not.
func (s toolset) show(ctx context.Context, env *tools.Env, id string, patience time.Duration) (tools.Result, error) {
	task, untold, err := s.current().inspect(ctx, id, patience)
	if err != nil {
		return tools.Result{}, err
	}
	room := min(shownOutput, env.OutputLimit/2)
	var parts []string
	for _, run := range untold {
		if run.Runs > 0 && run.Runs < task.Runs {
			parts = append(parts, "Earlier: "+run.describe(room/2/keptRuns))
		}
	}
	task.Output = cmp.Or(readEnd(task.Log, room), task.Output)
	return tools.Text(strings.Join(append(parts, task.describe(len(task.Output))), "\n\n")), nil
}
