package slash

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
)

func modelCommand(ctx context.Context, h *host.Host, args string) error {
	_, err := switchModel(ctx, h, strings.Fields(args))
	return err
}

func switchModel(ctx context.Context, h *host.Host, words []string) (switched bool, _ error) {
	current := h.Agent().Live().Model()
	ref, err := h.Config().Models.NextModel(ctx, current, words)
	if err == nil {
		err = h.Config().CheckPrice(h.Config().ProviderRegistry, ref)
	}
	switch {
	case errors.Is(err, event.ErrNobody):
		return false, nil
	case err != nil:
		return false, frontend.Usagef("staying with %s: %w", current, err)
	}
	h.Agent().Live().SetModel(ref)
	h.User.Notifyf("Model: %s.", ref)
	return true, nil
}

func effortCommand(ctx context.Context, h *host.Host, level string) error {
	setting, err := chooseEffort(ctx, h, level, "/effort")
	if setting == nil {
		return err
	}
	if err := h.Change(*setting); err != nil {
		return err
	}
	h.User.Notifyf("Reasoning effort: %s.", h.Agent().Live().Options().ReasoningEffort)
	return nil
}

// chooseEffort offers the model's levels, unless one is given. With nobody to ask it prints them, and returns nil.
func chooseEffort(ctx context.Context, h *host.Host, level, source string) (*config.Setting, error) {
	if level == "" {
		live := h.Agent().Live()
		ref, current := live.Model(), live.Options().ReasoningEffort
		known := h.Config().ProviderRegistry.Info(ref).Efforts
		levels := slices.DeleteFunc(config.Efforts(), func(effort string) bool {
			return len(known) > 0 && !slices.Contains(known, effort) && effort != config.DefaultEffort && effort != current
		})
		var items []string
		for _, effort := range levels {
			items = append(items, frontend.Marked(effort, effort == current))
		}
		picked, err := h.User.Pick(ctx, "Reasoning effort", items)
		if errors.Is(err, event.ErrNobody) {
			h.User.Print(strings.Join(items, "\n"))
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		level = levels[picked]
	}
	return &config.Setting{Name: "reasoning_effort", Value: text.JSON(level), Source: source}, nil
}

func setupCommand(ctx context.Context, h *host.Host, args string) error {
	if args != "" {
		return setupOption(ctx, h, strings.Fields(args))
	}
	ref, err := h.Config().Models.Guide(ctx, "Choose a provider")
	if errors.Is(err, event.ErrNobody) {
		return frontend.Usagef("choosing a provider needs a terminal")
	}
	if err == nil {
		h.Agent().Live().SetModel(ref)
	}
	return err
}

func setupOption(ctx context.Context, h *host.Host, words []string) error {
	line := strings.Join(words, " ")
	switch {
	case line == "attribution on" || line == "attribution off":
		return h.ChangeAndSave(config.Setting{Name: words[0], Value: text.JSON(words[1] == "on"), Source: "/setup"})
	case len(words) == 2 && words[0] == "approval":
		return h.ChangeAndSave(config.Setting{Name: words[0], Value: text.JSON(words[1]), Source: "/setup"})
	case words[0] == "model":
		switched, err := switchModel(ctx, h, words[1:])
		if !switched {
			return err
		}
		return h.Config().Models.SaveChoice(h.Agent().Live().Model())
	case words[0] == "effort":
		setting, err := chooseEffort(ctx, h, strings.Join(words[1:], " "), "/setup")
		if setting == nil {
			return err
		}
		return h.ChangeAndSave(*setting)
	default:
		return frontend.Usagef("use one of these, or /config for any other option:\n" +
			"  /setup\n  /setup model [PROVIDER] [MODEL]\n  /setup effort [LEVEL]\n" +
			"  /setup approval protective|normal|off\n  /setup attribution on|off")
	}
}
