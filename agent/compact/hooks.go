package compact

import (
	"context"

	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/internal/text"
)

// runHooks lets the before_compact hooks see the messages that are about
// to be summarised, and returns the summary if one supplies it.
func runHooks(ctx context.Context, a Agent, messages []llm.Message, focus string) (string, error) {
	if conversation := a.Recorder().Conversation(); conversation.Compacted.Summary != "" {
		messages = append(conversation.Messages[:1:1], messages...)
	}
	describe := func(string) hook.Input { return hook.Input{Text: focus, Details: text.JSON(hook.Shown(messages))} }
	replace := func(_, summary string) (string, error) { return a.Env().Launcher.Secrets.Mask(summary), nil }
	summary, result := hook.Rewrite(ctx, a.Hooks(), hook.BeforeCompact, "", describe, replace)
	if result.Deny {
		return "", result.AsError("it is withheld")
	}
	return summary, nil
}
