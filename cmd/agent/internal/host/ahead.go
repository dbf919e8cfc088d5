package host

import (
	"context"
	"sync"

	"agentrc/agent/prompt"
)

// StartForRequest is Start for a front end whose first request follows at once. What that request
// needs is begun first, so that it is done by the time that auto mode has tried the sandbox.
func (h *Host) StartForRequest(ctx context.Context) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	cfg, options := h.Config(), h.Options
	if options.Session == "" && !options.Continue && options.Resume == nil && !cfg.IgnoreProject {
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
