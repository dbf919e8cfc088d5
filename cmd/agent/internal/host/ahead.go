package host

import (
	"context"
	"slices"
	"sync"

	"agentrc/agent/hook"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
)

// StartForRequest is Start for a front end whose first request follows at once. What that request
// needs is begun first, so that it is done by the time that auto mode has tried the sandbox.
func (h *Host) StartForRequest(ctx context.Context) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	cfg := h.Config()
	if h.beginsNewSession() && !cfg.IgnoreProject {
		h.gitAhead = prompt.FindGitFacts(ctx, h.Dirs, cfg.Launcher, cfg.Policy.Hidden)
		defer func() { h.gitAhead = nil }()
	}
	var deriving sync.WaitGroup
	defer deriving.Wait()
	deriving.Go(func() {
		for _, tool := range cfg.builtin {
			if spec := tool.Spec(); spec.IsListed() {
				spec.Offered() // it is derived once
			}
		}
	})
	return h.Start(ctx)
}

// StartForPrompt is Start for a front end that draws a prompt while auto mode still tries the sandbox.
// It must call Config.CheckMode before it takes any input.
func (h *Host) StartForPrompt(ctx context.Context) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	// Set-up, a picker or a session's hook could send a request, or waste the user's time, before a refusal.
	cfg := h.Config()
	_, needsSetup := cfg.ProviderRegistry.Settle(cfg.ModelRef(cfg.ProviderRegistry))
	atSession := func(each hook.Hook) bool { return each.Event == hook.SessionStart || each.Event == hook.SessionEnd }
	hasHooks := len(cfg.shellHooks) > 0 || slices.ContainsFunc(cfg.Hooks, atSession)
	if needsSetup != nil || hasHooks || !h.beginsNewSession() {
		return h.Start(ctx)
	}
	go func() { _ = cfg.CheckMode(cfg.Mode) }() // the front end's own call gets the outcome
	if err := h.chooseModel(ctx); err != nil {
		return err
	}
	return h.SwitchTo(ctx, "startup", h.NewLog(), session.Past{})
}

func (h *Host) beginsNewSession() bool {
	return h.Options.Session == "" && !h.Options.Continue && h.Options.Resume == nil
}
