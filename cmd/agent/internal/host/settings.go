package host

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/diff"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

// Change sets an option for the rest of this run.
func (h *Host) Change(setting config.Setting) error {
	live := h.Agent().Live()
	if setting.Name != "mode" {
		return frontend.Usage(live.Change(setting))
	}
	changed, err := live.Options().With(setting)
	if err != nil {
		return frontend.Usage(err)
	}
	if err := h.Config().CheckMode(changed.Mode); err != nil {
		return err
	}
	live.SetMode(changed.Mode)
	return nil
}

// ChangeAndSave puts it into settings.json too.
func (h *Host) ChangeAndSave(setting config.Setting) error {
	if err := h.Change(setting); err != nil {
		return err
	}
	return h.Config().Settings.Save(setting)
}

// OptionsNow returns the options as they stand, with the mode and the model that are in use.
func (h *Host) OptionsNow() config.Options {
	if h.Agent() == nil {
		return h.Config().Options
	}
	live := h.Agent().Live()
	options, ref := live.Options(), live.Model()
	options.Mode, options.Provider, options.Model = live.Mode(), ref.Provider, ref.Model
	return options
}

type getConfigArgs struct {
	Key string `json:"key,omitempty"`
}

func getConfigTool(h *Host) tools.Tool {
	spec := tools.Spec{
		Name:        "get_config",
		Kind:        tools.KindRead,
		Description: "Show this agent's settings, or one of them.",
	}
	return tools.New(spec, func(_ *tools.Env, args getConfigArgs) (tools.Action, error) {
		return tools.Action{Subject: args.Key, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			return tools.Text(describeOptions(h.OptionsNow(), args.Key)), nil
		}}, nil
	})
}

func describeOptions(options config.Options, key string) string {
	table := config.OptionTable()
	if option, found := config.FindOption(key); found {
		table = []config.Option{option}
	}
	var lines []string
	for _, option := range table {
		value := option.Value(&options)
		lines = append(lines, fmt.Sprintf("%s = %s (%s) %s", option.Name, value, option.Type, option.Description))
	}
	return strings.Join(lines, "\n")
}

type setConfigArgs struct {
	Key   string `json:"key"`
	Value any    `json:"value"` // of whatever type the option has
}

func setConfigTool(h *Host) tools.Tool {
	spec := tools.Spec{
		Name:        "set_config",
		MainOnly:    true,
		Description: "Change a setting that get_config shows, and save it. Only when the user asks for that.",
	}
	return tools.New(spec, func(_ *tools.Env, args setConfigArgs) (tools.Action, error) {
		return prepareSetConfig(h, args)
	})
}

func prepareSetConfig(h *Host, args setConfigArgs) (tools.Action, error) {
	before, saved := h.OptionsNow(), h.Config().Settings
	setting := config.Setting{Name: args.Key, Value: text.JSON(args.Value), Source: "set_config"}
	after, err := before.With(setting)
	if quoted, is := args.Value.(string); err != nil && is && json.Valid([]byte(quoted)) {
		setting.Value = json.RawMessage(quoted)
		after, err = before.With(setting)
	}
	if err != nil {
		return tools.Action{}, err
	}
	action := tools.Action{Subject: fmt.Sprintf("%s = %s", setting.Name, setting.Value), Exclusive: true}
	// A model that was misled must not hobble later sessions unasked, so only approval is saved so.
	tighter := stricter(setting.Name, after, before)
	save := !tighter || setting.Name == "approval" && stricter(setting.Name, after, saved.Options)
	action.Run = func(context.Context, tools.ExecContext) (tools.Result, error) {
		if !save {
			return tools.Text("It applies now, for this run only."), h.Change(setting)
		}
		return tools.Text("Saved. " + WhenItApplies(setting.Name)), h.ChangeAndSave(setting)
	}
	if !tighter {
		action.Effects.Writes = []string{saved.Path}
		action.Preview = func() (string, error) { return diffOption(setting.Name, before, after), nil }
	}
	return action, nil
}

func diffOption(name string, before, after config.Options) string {
	option, _ := config.FindOption(name)
	line := func(options config.Options) string { return fmt.Sprintf("%q: %s\n", name, option.Value(&options)) }
	return diff.Unified("settings.json", "settings.json", line(before), line(after))
}

// readAtStart lists the options that a running session does not follow in full.
var readAtStart = []string{
	"provider", "model", "default_models", "custom_base_url", "plan_mode", "read_only_commands", "max_cost", "import",
}

// WhenItApplies says in a sentence when a change to an option takes effect.
func WhenItApplies(name string) string {
	if slices.Contains(readAtStart, name) {
		return "It applies in full at the next start."
	}
	return "It applies now."
}

// stricter reports whether the named option allows no more in next than in last.
func stricter(name string, next, last config.Options) bool {
	levels := []string{"protective", "normal", "off"}
	switch name {
	case "mode":
		return next.Mode.Rank() <= last.Mode.Rank() && (last.Mode != permissions.ModePlan || next.Mode.ReadOnly())
	case "approval":
		return slices.Index(levels, next.Approval) <= slices.Index(levels, last.Approval)
	case "max_steps":
		return next.MaxSteps <= last.MaxSteps
	default:
		return false
	}
}
