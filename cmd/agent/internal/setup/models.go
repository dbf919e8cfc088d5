// Package setup connects the providers: keys, signing in, and the choice of a model.
package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/settings"
	"agentrc/internal/suggest"
)

// Models knows the providers of one configuration, with the keys and addresses that set-up has changed since.
type Models struct {
	Account
	Registry *providers.Registry

	options  Options
	cfg      *config.Config
	settings *settings.File
	// customURL is the custom provider's address, and savedCustomURL the one to which its stored key belongs.
	customURL, savedCustomURL string
}

// Options say what kind of run this is.
type Options struct {
	// Unattended says that nobody can be guided through set-up.
	Unattended bool
	// ReadOnly keeps what providers tell of their models out of the data folder.
	ReadOnly bool
}

// Load reads the stored credentials, and checks the providers that the configuration names.
func Load(account Account, cfg *config.Config, saved *settings.File, options Options) (*Models, error) {
	m := &Models{
		Account:        account,
		Registry:       &providers.Registry{},
		options:        options,
		cfg:            cfg,
		settings:       saved,
		customURL:      cfg.CustomBaseURL,
		savedCustomURL: saved.Options.CustomBaseURL,
	}
	if err := m.loadProviders(nil); err != nil {
		return nil, err
	}
	return m, m.checkProviderNames()
}

// Reread takes up the credentials that another process has stored.
func (m *Models) Reread() error { return m.loadProviders(nil) }

// loadProviders reads the stored credentials, at the start and after they
// change. The keys in trial, which are not saved yet, take the place of stored ones.
func (m *Models) loadProviders(trial map[string]string) error {
	stored, err := m.credentials().Read()
	if err != nil {
		return err
	}
	keys := map[string]string{}
	maps.Copy(keys, stored.Keys)
	maps.Copy(keys, trial)
	stored.Keys = keys
	for _, key := range keys {
		m.Launcher.Withhold(key)
	}
	m.Registry.Reset(providers.Sources{
		Getenv: m.Getenv, Configured: m.cfg.Providers, DefaultModels: m.cfg.DefaultModels,
		CustomURL: m.customURL, StoredCustomURL: m.savedCustomURL,
		Stored: stored, ChatGPT: m.chatGPT(),
		DataDir: m.Dirs.DataDir, ReadOnly: m.options.ReadOnly,
	})
	for _, secret := range m.Registry.Secrets() {
		m.Launcher.Withhold(secret)
	}
	return nil
}

func (m *Models) checkProviderNames() error {
	var builtin []string
	for _, provider := range providers.Builtins() {
		builtin = append(builtin, provider.Name)
	}
	for _, endpoint := range m.cfg.Providers {
		if endpoint.BaseURL == "" && !slices.Contains(builtin, endpoint.Name) {
			unknown := suggest.Unknown("provider", endpoint.Name, builtin)
			return fmt.Errorf("%s: %w (a new provider needs base_url)", endpoint.Source, unknown)
		}
	}
	if name := m.cfg.Provider; name != "" {
		if err := m.Registry.Check(name); err != nil {
			return fmt.Errorf("%s: %w", m.cfg.Sources["provider"], err)
		}
	}
	return nil
}

// Choose settles the provider, by guided set-up if none is ready.
func (m *Models) Choose(ctx context.Context) (providers.ModelRef, error) {
	ref, err := m.Registry.Settle(m.cfg.ModelRef(m.Registry))
	if errors.Is(err, providers.ErrNoProvider) || errors.Is(err, providers.ErrNoKey) {
		title := "Welcome. No provider is set up yet; choose one"
		if ref.Provider != "" {
			title = ref.Provider + " has no key yet; choose a provider to set up"
		}
		guided, setupErr := m.Guide(ctx, title)
		if !errors.Is(setupErr, event.ErrNobody) {
			ref, err = guided, setupErr
		}
	}
	if err != nil {
		return ref, err
	}
	others := slices.Concat(m.cfg.Fallback, []string{m.cfg.SubagentModel, m.cfg.EvaluatorModel})
	others = slices.DeleteFunc(others, func(name string) bool { return name == "" })
	for _, name := range append(others, m.cfg.Model) {
		m.warnOfMisspeltProvider(name, ref.Provider)
	}
	toPrice := []providers.ModelRef{ref}
	for _, name := range others {
		if other, err := m.Registry.Settle(m.Registry.Parse(name, ref.Provider)); err != nil {
			m.User.Warnf("%s cannot be used: %v", name, err)
		} else {
			toPrice = append(toPrice, other)
		}
	}
	for _, priced := range toPrice {
		if err := m.cfg.CheckPrice(m.Registry, priced); err != nil {
			return ref, err
		}
		if like := m.Registry.Info(priced).Like; like != "" && m.cfg.MaxCost > 0 {
			m.User.Warnf("the price of %s is unknown; max_cost counts it as %s", priced, like)
		}
	}
	return ref, nil
}

// warnOfMisspeltProvider warns of a PROVIDER/MODEL with a typo, which is taken for a model of the provider in use.
func (m *Models) warnOfMisspeltProvider(name, inUse string) {
	prefix, _, paired := strings.Cut(name, "/")
	// OpenRouter's own models have a slash in their names.
	if !paired || inUse == "openrouter" || m.Registry.Check(prefix) == nil {
		return
	}
	if nearest, near := suggest.Nearest(prefix, m.Registry.Names()); near && len(prefix) <= len(nearest)+1 {
		m.User.Warnf("%q is taken for a model of %s; did you mean the provider %q?", name, inUse, nearest)
	}
}
