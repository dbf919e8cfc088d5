package slash

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

// setByGuide lists the options that only /setup changes, since it tries them and knows which key goes with them.
var setByGuide = []string{"provider", "model", "custom_base_url"}

func configCommand(_ context.Context, h *host.Host, args string) error {
	if args == "" {
		listOptions(h)
		return nil
	}
	name, value, _ := strings.Cut(args, " ")
	value = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(value), "="))
	option, found := config.FindOption(name)
	switch {
	case !found:
		var known []string
		for _, option := range config.OptionTable() {
			known = append(known, option.Name)
		}
		return frontend.Usage(suggest.Unknown("option", name, known))
	case value == "":
		h.User.Print(name + " is " + valueOf(h, option) + ". It takes " + option.Type + ".\n" + option.Description)
		return nil
	case slices.Contains(setByGuide, name):
		return frontend.Usagef("/setup changes %s, and tries it first", name)
	}
	setting := config.Setting{Name: name, Value: readValue(h.OptionsNow(), name, value), Source: "/config"}
	if err := h.ChangeAndSave(setting); err != nil {
		return err
	}
	h.User.Notifyf("%s is now %s. %s", name, setting.Value, host.WhenItApplies(name))
	return nil
}

// readValue takes a value as JSON if the option then accepts it, and otherwise as a bare word.
func readValue(options config.Options, name, typed string) json.RawMessage {
	asJSON := json.RawMessage(typed)
	if typed == "on" || typed == "off" {
		asJSON = text.JSON(typed == "on")
	}
	if _, err := options.With(config.Setting{Name: name, Value: asJSON}); err == nil {
		return asJSON
	}
	if json.Valid([]byte(typed)) {
		return json.RawMessage(typed) // so that the error is about the value, and not about its type
	}
	return text.JSON(typed)
}

func valueOf(h *host.Host, option config.Option) string {
	return h.Secrets().Mask(string(option.Value(new(h.OptionsNow()))))
}

func listOptions(h *host.Host) {
	rows := frontend.RowsOf(config.OptionTable(), func(option config.Option) []string {
		return []string{option.Name, valueOf(h, option)}
	})
	h.User.Print(frontend.Table(h.User.Width(), rows))
	const hint = "/config OPTION explains one, and /config OPTION VALUE saves it in %s. " +
		"Rules and hooks go in ~/.agentrc.lua."
	h.User.Notifyf(hint, h.Dirs.Show(h.Config().Settings.Path))
}
