package setup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/text"
)

// Guide takes the user through provider, credentials and model, and saves them.
func (m *Models) Guide(ctx context.Context, title string) (providers.ModelRef, error) {
	for {
		name, err := m.pickProvider(ctx, title)
		if err != nil {
			return providers.ModelRef{}, err
		}
		ref, err := m.connectUntilRight(ctx, name)
		if err == nil || errors.Is(err, context.Canceled) {
			return ref, err
		}
		m.User.Warnf("%v", err)
		title = "Choose a provider"
	}
}

func (m *Models) pickProvider(ctx context.Context, title string) (string, error) {
	if m.options.Unattended { // spares the search for local servers
		return "", event.ErrNobody
	}
	choices := m.Registry.Choices(ctx)
	rows := frontend.RowsOf(choices, func(c providers.Choice) []string { return []string{c.Name, c.About} })
	picked, err := m.User.Pick(ctx, title, frontend.Aligned(rows))
	if err != nil {
		return "", err
	}
	return choices[picked].Name, nil
}

// typedAccess is what the user typed in one try to reach a provider.
type typedAccess struct{ address, key string }

var errNotAKey = errors.New("that is not a key: it has white space inside")

// connectUntilRight asks again for an address or a key that did not work, until one does or none is typed.
func (m *Models) connectUntilRight(ctx context.Context, name string) (providers.ModelRef, error) {
	var goodAddress string
	for {
		typed := typedAccess{address: goodAddress}
		ref, err := m.connect(ctx, name, &typed)
		if err == nil || errors.Is(err, context.Canceled) || typed == (typedAccess{address: goodAddress}) {
			return ref, err
		}
		m.User.Warnf("%v", err)
		m.User.Notifyf("Try again, or press Enter to go back.")
		goodAddress = ""
		if llm.KindOf(err) == llm.ErrAuth || errors.Is(err, errNotAKey) {
			goodAddress = typed.address
		}
	}
}

// connect fills in typed, and does not ask for an address that is already there.
func (m *Models) connect(ctx context.Context, name string, typed *typedAccess) (ref providers.ModelRef, err error) {
	// Nothing that was typed stays in force unless it has been saved.
	savedURL, keyURL := m.customURL, m.savedCustomURL
	defer func() {
		if err != nil {
			m.customURL, m.savedCustomURL = savedURL, keyURL
		}
		err = errors.Join(err, m.loadProviders(nil))
	}()
	key, err := m.askAccess(ctx, name, typed)
	if err != nil {
		return ref, err
	}
	trial := map[string]string{}
	moved := name == providers.Custom && m.customURL != keyURL
	if key != "" || moved {
		trial[name] = key
	}
	if moved {
		m.savedCustomURL = m.customURL
	}
	if err := m.loadProviders(trial); err != nil {
		return ref, err
	}
	ids, err := m.ListModels(ctx, name)
	if err != nil {
		return ref, err
	}
	ref, err = m.Registry.Settle(providers.ModelRef{Provider: name})
	if err != nil || name == providers.Sim {
		return ref, err // the simulator is not saved, so that set-up is offered again
	}
	ref, err = m.PickModel(ctx, name, ids, ref)
	if err != nil {
		return ref, err
	}

	var settings []config.Setting
	if moved {
		settings = append(settings, config.Setting{Name: "custom_base_url", Value: text.JSON(m.customURL)})
		if _, err := m.credentials().ForgetKey(name); err != nil {
			return ref, err
		}
	}
	if key != "" {
		if err := m.credentials().SaveKey(name, key); err != nil {
			return ref, err
		}
	}
	return ref, m.SaveChoice(ref, settings...)
}

// askAccess gets whatever a provider needs, and returns a key if one was typed.
func (m *Models) askAccess(ctx context.Context, name string, typed *typedAccess) (key string, err error) {
	connected := slices.Contains(m.Registry.Offered(), name)
	builtins := providers.Builtins()
	i := slices.IndexFunc(builtins, func(builtin providers.Builtin) bool { return builtin.Name == name })
	switch {
	case name == providers.Codex && !connected:
		return "", m.Login(ctx, false)
	case i < 0 || name == providers.Codex || name == providers.Ollama || name == providers.Sim:
		return "", nil
	}
	// A key is of no use without an address. Vertex has Google's credentials, and most local servers need none.
	_, err = m.Registry.Settle(providers.ModelRef{Provider: name})
	if name != providers.Custom && err != nil && !errors.Is(err, providers.ErrNoKey) || name == providers.Vertex {
		return "", err
	}
	if builtins[i].Server {
		if _, err := m.Registry.Models(ctx, name); llm.KindOf(err) != llm.ErrAuth {
			return "", nil
		}
	}
	for _, variable := range slices.Concat(builtins[i].KeyVars, builtins[i].URLVars) {
		givesAccess := name == providers.Custom || slices.Contains(builtins[i].KeyVars, variable)
		if connected && givesAccess && m.Getenv(variable) != "" {
			m.User.Notifyf("Using %s from the environment.", variable)
			return "", nil
		}
	}
	question := "API key (not shown): "
	if connected {
		question = "API key (not shown; Enter keeps the present one): "
	}
	if name == providers.Custom {
		if typed.address == "" {
			line, err := m.User.Input(ctx, "Base URL, such as http://localhost:8000/v1: ")
			if err != nil {
				return "", err
			}
			typed.address = strings.TrimSpace(line)
		}
		address := cmp.Or(typed.address, m.customURL)
		if address != m.customURL {
			m.customURL, question = address, "API key (not shown; Enter for none): "
		}
		if err := providers.CheckURL(address); err != nil {
			return "", err
		}
	}
	key, err = m.User.Secret(ctx, question)
	typed.key = strings.TrimSpace(key)
	if strings.ContainsFunc(typed.key, unicode.IsSpace) {
		return "", errNotAKey
	}
	return typed.key, err
}

// SaveChoice saves a choice, with any more settings. It stays the provider's default after a move to another.
func (m *Models) SaveChoice(ref providers.ModelRef, more ...config.Setting) error {
	ofProvider := func(pair string) bool { return strings.HasPrefix(pair, ref.Provider+"/") }
	defaults := slices.DeleteFunc(append([]string{}, m.settings.Options.DefaultModels...), ofProvider)
	if ref.Model != "" {
		defaults = append(defaults, ref.String())
	}
	m.settings.Options.DefaultModels = defaults
	return m.settings.Save(append([]config.Setting{
		{Name: "provider", Value: text.JSON(ref.Provider)}, {Name: "model", Value: text.JSON(ref.Model)},
		{Name: "default_models", Value: text.JSON(defaults)},
	}, more...)...)
}
