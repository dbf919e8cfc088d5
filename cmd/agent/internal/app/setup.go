package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm/providers"
	"agentrc/internal/text"
)

func (a *App) setupCommand(ctx context.Context, args string) error {
	if args != "" {
		return a.setupOption(ctx, strings.Fields(args))
	}
	ref, err := a.guide(ctx, "Choose a provider")
	if errors.Is(err, event.ErrNobody) {
		return usagef("/setup needs a terminal")
	}
	if err == nil {
		a.Agent().SetChoice(ref)
	}
	return err
}

func (a *App) setupOption(ctx context.Context, words []string) error {
	switch line := strings.Join(words, " "); {
	case line == "attribution on" || line == "attribution off":
		return a.change(config.Setting{Name: words[0], Value: text.JSON(words[1] == "on"), Source: "/setup"})
	case len(words) == 2 && words[0] == "approval":
		return a.change(config.Setting{Name: words[0], Value: text.JSON(words[1]), Source: "/setup"})
	case words[0] == "model":
		if switched, err := a.switchModel(ctx, words[1:]); !switched {
			return err
		}
		return a.saveChoice(a.Agent().Choice())
	case words[0] == "effort":
		setting, err := a.chooseEffort(ctx, strings.Join(words[1:], " "), "/setup")
		if setting == nil {
			return err
		}
		return a.change(*setting)
	default:
		return usagef("use /setup alone, or with model [PROVIDER] [MODEL], effort [LEVEL], approval protective|normal|off or attribution on|off")
	}
}

// saveChoice saves a choice, with any more settings. It stays the provider's default after a move to another.
func (a *App) saveChoice(ref providers.ModelRef, more ...config.Setting) error {
	defaults := slices.DeleteFunc(append([]string{}, a.savedOptions.DefaultModels...), func(pair string) bool { return strings.HasPrefix(pair, ref.Provider+"/") })
	if ref.Model != "" {
		defaults = append(defaults, ref.String())
	}
	a.savedOptions.DefaultModels = defaults
	return a.saveSettings(append([]config.Setting{
		{Name: "provider", Value: text.JSON(ref.Provider)}, {Name: "model", Value: text.JSON(ref.Model)},
		{Name: "default_models", Value: text.JSON(defaults)},
	}, more...)...)
}

// guide takes the user through provider, credentials and model, and saves them.
func (a *App) guide(ctx context.Context, title string) (providers.ModelRef, error) {
	for {
		name, err := a.pickProvider(ctx, title)
		if err != nil {
			return providers.ModelRef{}, err
		}
		ref, err := a.connect(ctx, name)
		if err == nil || errors.Is(err, context.Canceled) {
			return ref, err
		}
		a.warn("%v", err)
		title = "Choose a provider"
	}
}

func (a *App) pickProvider(ctx context.Context, title string) (string, error) {
	about := map[string]string{
		"openai": "OpenAI, with an API key", providers.Codex: "OpenAI, with your ChatGPT plan",
		"anthropic": "Claude, with an API key", "openrouter": "many models, with one API key",
		"google": "Gemini, with an API key", providers.Ollama: "local models",
		providers.Custom: "any OpenAI-compatible server", providers.Sim: "an offline simulator, to look around",
	}
	names, offered := a.providers.Names(), a.providers.Offered()
	rows := make([][]string, len(names))
	for i, name := range names {
		rows[i] = []string{name, cmp.Or(about[name], "from your configuration")}
		if slices.Contains(offered, name) {
			rows[i][1] += " (connected)"
		}
	}
	picked, err := a.ui.Pick(ctx, title, aligned(rows))
	if err != nil {
		return "", err
	}
	return names[picked], nil
}

func (a *App) connect(ctx context.Context, name string) (ref providers.ModelRef, err error) {
	// Nothing that was typed stays in force unless it has been saved.
	savedURL, keyURL := a.customURL, a.savedCustomURL
	defer func() {
		if err != nil {
			a.customURL, a.savedCustomURL = savedURL, keyURL
		}
		err = errors.Join(err, a.loadProviders(nil))
	}()
	key, err := a.askAccess(ctx, name)
	if err != nil {
		return ref, err
	}
	trial := map[string]string{}
	moved := name == providers.Custom && a.customURL != keyURL
	if key != "" || moved {
		trial[name] = key
	}
	if moved {
		a.savedCustomURL = a.customURL
	}
	if err := a.loadProviders(trial); err != nil {
		return ref, err
	}
	ids, err := a.listModels(ctx, name)
	if err != nil {
		return ref, err
	}
	if ref, err = a.providers.Settle(providers.ModelRef{Provider: name}); err != nil || name == providers.Sim {
		return ref, err // the simulator is not saved, so that set-up is offered again
	}
	if ref, err = a.pickModel(ctx, name, ids, ref); err != nil {
		return ref, err
	}

	var settings []config.Setting
	if moved {
		settings = append(settings, config.Setting{Name: "custom_base_url", Value: text.JSON(a.customURL)})
		if _, err := a.credentials().ForgetKey(name); err != nil {
			return ref, err
		}
	}
	if key != "" {
		if err := a.credentials().SaveKey(name, key); err != nil {
			return ref, err
		}
	}
	return ref, a.saveChoice(ref, settings...)
}

// askAccess gets whatever a provider needs, and returns a key if one was typed.
func (a *App) askAccess(ctx context.Context, name string) (key string, err error) {
	connected := slices.Contains(a.providers.Offered(), name)
	builtins := providers.Builtins()
	i := slices.IndexFunc(builtins, func(builtin providers.Builtin) bool { return builtin.Name == name })
	switch {
	case name == providers.Codex && !connected:
		return "", a.Login(ctx, false)
	case i < 0 || name == providers.Codex || name == providers.Ollama || name == providers.Sim:
		return "", nil
	}
	for _, variable := range slices.Concat(builtins[i].KeyVars, builtins[i].URLVars) {
		if a.options.Getenv(variable) != "" && connected && (name == providers.Custom || slices.Contains(builtins[i].KeyVars, variable)) {
			a.notice("Using %s from the environment.", variable)
			return "", nil
		}
	}
	question := "API key (not shown): "
	if connected {
		question = "API key (not shown; Enter keeps the present one): "
	}
	if name == providers.Custom {
		address, err := a.ui.Input(ctx, "Base URL, such as http://localhost:8000/v1: ")
		if err != nil {
			return "", err
		}
		if address = cmp.Or(strings.TrimSpace(address), a.customURL); address != a.customURL {
			a.customURL, question = address, "API key (not shown; Enter for none): "
		}
		if err := providers.CheckURL(address); err != nil {
			return "", err
		}
	}
	key, err = a.ui.Secret(ctx, question)
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, unicode.IsSpace) {
		return "", errors.New("that is not a key: it has white space inside")
	}
	return key, err
}
