package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

// maskedError has the secrets hidden in its text, and keeps its cause for the error code.
type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (s *server) prompt(ctx context.Context, params json.RawMessage) (sdk.PromptResponse, error) {
	admit := sync.OnceFunc(func() { signal(s.wire.admitted) })
	defer admit()
	return invoke(ctx, params, func(ctx context.Context, r sdk.PromptRequest) (sdk.PromptResponse, error) {
		t, err := s.find(r.SessionId)
		if err != nil {
			return sdk.PromptResponse{}, err
		}
		untilCancel := t.cancelContext()
		admit()
		stop, err := t.prompt(ctx, untilCancel, r.Prompt)
		if err != nil {
			err = maskedError{err, t.mask(err.Error())}
		}
		return sdk.PromptResponse{StopReason: stop}, err
	})
}

func (t *thread) prompt(ctx, untilCancel context.Context, blocks []sdk.ContentBlock) (sdk.StopReason, error) {
	return t.runJob(ctx, untilCancel, func(ctx context.Context, j *job) (agent.Outcome, error) {
		t.beginJob()
		if err := t.settleTrust(ctx); err != nil {
			return agent.Outcome{}, err
		}
		if t.refused {
			if err := t.host.Config().Models.Reread(); err != nil {
				return agent.Outcome{}, err
			}
		}
		t.sendSettings()
		result, err := t.submitPrompt(ctx, blocks)
		t.refused = needsSignIn(err) || needsSignIn(result.Err)
		if err != nil {
			return result.Outcome, err
		}
		t.withdraw(j, result)
		return result.Outcome, nil
	})
}

// withdraw marks a prompt that was taken back before anything came of it. Only
// such a one ends as a refusal, since an editor then erases the turn.
func (t *thread) withdraw(j *job, outcome host.Result) {
	recorder := t.host.Agent().Recorder()
	switch {
	case outcome.Turns != 1:
	case outcome.Stop == event.Vetoed:
		j.withdrawn = outcome.Steps == 0
	case outcome.Stop == event.Refused:
		j.withdrawn = outcome.Steps == 1 && (outcome.Withdrawn != "" || len(recorder.TurnChanges().Changes) == 0)
	}
}

// submitPrompt refuses what an editor cannot do, and carries out the rest.
func (t *thread) submitPrompt(ctx context.Context, blocks []sdk.ContentBlock) (host.Result, error) {
	nothing := host.Result{Outcome: agent.Outcome{Stop: event.Done}}
	prompt, err := readPrompt(t.host.Agent().Env(), blocks)
	if err == nil {
		err = prompt.checkSources(ctx, t.host.Agent())
	}
	if err != nil {
		return nothing, frontend.Usage(err)
	}
	// A client may be a program that passes on someone else's text, so none of it counts as typed.
	input := host.Input{Text: prompt.Text}
	input.Extra = agent.Message{
		Text:   strings.TrimPrefix(prompt.embedded, "\n\n"),
		Attach: prompt.Attach,
		Images: prompt.Images,
	}
	line, err := t.host.Parse(input)
	if err != nil {
		return nothing, err
	}
	if err := checkCommand(line); err != nil {
		return nothing, err
	}
	if line.Command != nil && line.Command.Name == "help" && line.Command.Skill == nil {
		t.help()
		return nothing, nil
	}
	return t.submit(ctx, input)
}

// submit passes an input to the host, and tells the editor what came of it.
func (t *thread) submit(ctx context.Context, input host.Input) (host.Result, error) {
	result, err := t.host.Submit(ctx, input)
	t.settings.refreshModels(ctx, t.host)
	if result.ExtraUnused {
		t.notify("The attachments were not used, since that command sends no message.", true)
	}
	if result.FollowUp != nil {
		t.notify("Use the editor to close this thread or to begin a new one.", false)
	}
	for _, message := range result.Unsent {
		t.notify(fmt.Sprintf("Not sent: %.200s", message.Text), true)
	}
	if result.Steps > 0 {
		t.sendUsage()
		t.announce("turn_end", result.Answer)
	}
	return result, err
}

func (t *thread) sendUsage() {
	current := t.host.Agent()
	conversation := current.Recorder().Conversation()
	usage := sdk.SessionUsageUpdate{Used: int64(conversation.Tokens()), Size: int64(current.Model().Window())}
	if _, total := current.Recorder().Meter().Usage(); total.Cost > 0 {
		usage.Cost = &sdk.Cost{Amount: total.Cost, Currency: "USD"}
	}
	t.update(sdk.SessionUpdate{UsageUpdate: &usage})
}

// announce runs the needs_input hooks.
func (t *thread) announce(reason, text string) {
	current := t.host.Agent()
	t.spawn(func() {
		hook.Observe(t.lifetime, current.Hooks(), hook.NeedsInput, hook.WaitDetails{Reason: reason, Text: text})
	})
}

func (t *thread) startIdleWork() {
	t.host.StayOpen()
	t.spawn(t.watch)
}

// watch lets the model hear of finished tasks and of Lua's messages: at its next step, or in a turn of its own.
func (t *thread) watch() {
	for {
		select {
		case <-t.lifetime.Done():
			return
		case <-t.host.Wakeups():
		case <-t.jobEnded:
		}
		needsTurn := t.host.NeedsTurn()
		if needsTurn && t.job.Load() == nil {
			t.spawn(t.wake)
		}
	}
}

func (t *thread) wake() {
	_, err := t.runJob(t.lifetime, t.cancelContext(), func(ctx context.Context, _ *job) (agent.Outcome, error) {
		result, err := t.submit(ctx, host.Input{})
		return result.Outcome, err
	})
	if err != nil {
		t.notify(err.Error(), true)
	}
}
