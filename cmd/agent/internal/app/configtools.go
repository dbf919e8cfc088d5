package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/internal/diff"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

// optionsNow returns the options as they stand, with the mode and the model that are in use.
func (a *App) optionsNow() config.Options {
	current := a.Agent()
	if current == nil {
		return a.Config.Options
	}
	options, ref := current.Options(), current.Choice()
	options.Mode, options.Provider, options.Model = current.Mode(), ref.Provider, ref.Model
	return options
}

type getConfigArgs struct {
	Key string `json:"key,omitempty"`
}

func (a *App) getConfigTool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        "get_config",
		Kind:        tools.KindRead,
		Description: "Show this agent's settings, or one of them.",
	}, func(_ *tools.Env, args getConfigArgs) (tools.Action, error) {
		return tools.Action{Subject: args.Key, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			options, table := a.optionsNow(), config.OptionTable()
			if i := slices.IndexFunc(table, func(option config.Option) bool { return option.Name == args.Key }); i >= 0 {
				table = table[i : i+1]
			}
			var lines []string
			for _, option := range table {
				lines = append(lines, fmt.Sprintf("%s = %s (%s) %s", option.Name, option.Value(&options), option.Type, option.Description))
			}
			return tools.Text(strings.Join(lines, "\n")), nil
		}}, nil
	})
}

type setConfigArgs struct {
	Key   string `json:"key"`
	Value any    `json:"value"` // of whatever type the option has
}

func (a *App) setConfigTool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        "set_config",
		MainOnly:    true,
		Description: "Change a setting that get_config shows, and save it. Only when the user asks for that.",
	}, func(_ *tools.Env, args setConfigArgs) (tools.Action, error) {
		before := a.optionsNow()
		after := config.Config{Options: before, Sources: map[string]string{}}
		setting := config.Setting{Name: args.Key, Value: text.JSON(args.Value), Source: "set_config"}
		err := after.Set(setting)
		if quoted, is := args.Value.(string); err != nil && is && json.Valid([]byte(quoted)) {
			setting.Value = json.RawMessage(quoted)
			err = after.Set(setting)
		}
		if err != nil {
			return tools.Action{}, err
		}
		action := tools.Action{Subject: fmt.Sprintf("%s = %s", setting.Name, setting.Value), Exclusive: true}
		// A model that was misled must not hobble later sessions unasked, so only approval is saved so.
		tighter := stricter(setting.Name, after.Options, before)
		save := !tighter || setting.Name == "approval" && stricter(setting.Name, after.Options, a.savedOptions)
		action.Run = func(context.Context, tools.ExecContext) (tools.Result, error) {
			if !save {
				return tools.Text("It applies now, for this run only."), a.apply(setting)
			}
			return tools.Text("Saved. " + whenItApplies(setting.Name)), a.change(setting)
		}
		if !tighter {
			action.Effects.Writes = []string{a.settingsPath()}
			action.Preview = func() (string, error) {
				table := config.OptionTable()
				option := table[slices.IndexFunc(table, func(option config.Option) bool { return option.Name == setting.Name })]
				line := func(options config.Options) string {
					return fmt.Sprintf("%q: %s\n", option.Name, option.Value(&options))
				}
				return diff.Unified("settings.json", "settings.json", line(before), line(after.Options)), nil
			}
		}
		return action, nil
	})
}

func whenItApplies(name string) string {
	if slices.Contains([]string{"provider", "model", "default_models", "custom_base_url", "plan_mode", "read_only_commands", "max_cost"}, name) {
		return "It applies in full at the next start."
	}
	return "It applies now."
}

// stricter reports whether the named option allows no more in next than in last.
func stricter(name string, next, last config.Options) bool {
	rights := map[permissions.Mode]int{permissions.ModeRead: 0, permissions.ModePlan: 1, permissions.ModeAsk: 1, permissions.ModeEdit: 2, permissions.ModeAuto: 3}
	levels := []string{"protective", "normal", "off"}
	switch name {
	case "mode":
		return rights[next.Mode] <= rights[last.Mode] && (last.Mode != permissions.ModePlan || next.Mode.ReadOnly())
	case "approval":
		return slices.Index(levels, next.Approval) <= slices.Index(levels, last.Approval)
	case "max_steps":
		return next.MaxSteps <= last.MaxSteps
	default:
		return false
	}
}

// change applies a setting to this run, and saves it.
func (a *App) change(setting config.Setting) error {
	if err := a.apply(setting); err != nil {
		return err
	}
	return a.saveSettings(setting)
}

func (a *App) apply(setting config.Setting) error {
	if setting.Name != "mode" {
		return Usage(a.Agent().Change(setting))
	}
	var mode permissions.Mode
	err := json.Unmarshal(setting.Value, &mode)
	if err = cmp.Or(err, a.checkMode(mode)); err == nil {
		a.Agent().SetMode(mode)
	}
	return err
}
