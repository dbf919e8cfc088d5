package agent

import (
	"context"
	"slices"

	"agentrc/agent/clearing"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/tools"
)

// clearIfWorthIt clears old calls and results before a request, if the model has the tool that gives them back.
func (t *turn) clearIfWorthIt(ctx context.Context) error {
	if !t.agent.live.Options().AutoClear {
		return nil
	}
	conversation, ref := t.recorder.Conversation(), t.model.Parse(t.fallback)
	if t.hooks.HasConfigured(hook.BeforeRequest) {
		ref = t.model.Parse(conversation.Author) // a hook that chooses the model will most likely choose it again
	}
	record, worthIt := clearing.Plan(conversation, clearing.Request{
		Model:  ref.String(),
		Info:   t.model.Providers.Info(ref),
		Window: t.model.Window(),
		Full:   t.isFull(),
		Idle:   t.recorder.Idle(),
	})
	if !worthIt {
		return nil
	}
	isListed := func(name string) bool {
		return slices.ContainsFunc(conversation.Setup.Tools, func(tool llm.Tool) bool { return tool.Name == name })
	}
	record.Listed = isListed(tools.HistoryTool)
	registry := t.tools.Registry(ctx)
	isBuiltIn := registry.Has(tools.HistoryTool) && registry.Spec(tools.HistoryTool).Source == ""
	if !isBuiltIn || !record.Listed && !isListed(tools.CallTool) {
		return nil
	}
	t.repeats = repeats{} // what was cleared may well be read again
	return t.recorder.Record(record)
}
