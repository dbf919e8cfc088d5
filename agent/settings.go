package agent

import (
	"context"
	"fmt"
	"slices"

	"agentrc/agent/config"
)

// applySettings puts a message's settings in force, until dropSettings. They may be nil.
func (t *turn) applySettings(ctx context.Context, settings *config.TurnSettings) error {
	if settings == nil {
		return nil
	}
	live, rules := t.agent.live, settings.TurnRules
	var globs []string
	for _, rule := range rules.Tools {
		globs = append(globs, rule.Pattern)
	}
	if _, err := t.tools.Registry(ctx).Matching(globs); err != nil {
		return fmt.Errorf("%s: prompt: %w", rules.Tools[0].Source, err)
	}
	earlier := live.Turn()
	live.SetTurn(rules)
	t.restore = append(t.restore, func() { live.SetTurn(earlier) })
	if settings.Model == "" {
		return nil
	}
	usual := live.Model()
	live.SetModel(t.model.Parse(settings.Model))
	err := t.model.ResolveModel(ctx)
	chosen := live.Model()
	// A model to which the user switches meanwhile stays.
	t.restore = append(t.restore, func() { live.ResolveModel(chosen, usual) })
	return err
}

// noteSettings spares the model calls that would be refused. The list of tools stays, and with it the cache.
func (t *turn) noteSettings(settings *config.TurnSettings) error {
	if settings == nil || settings.Tools == nil {
		return nil
	}
	return t.recorder.AddNote("Until the user's next message, " + settings.Limit() + ".")
}

func (t *turn) dropSettings() {
	for _, restore := range slices.Backward(t.restore) {
		restore()
	}
}
