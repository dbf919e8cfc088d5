package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

// job is a prompt being carried out, or a turn that the agent takes by itself.
type job struct {
	cancel context.CancelCauseFunc
	// withdrawn: the prompt, and all that followed it, is not in the conversation.
	withdrawn bool
}

// exitError is the status that Lua gave to agent.exit.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("agent.exit(%d) ended this turn.", int(e)) }

// maskedError is an error of the same kind, in other words.
type maskedError struct {
	cause error
	text  string
}

func (r maskedError) Error() string { return r.text }
func (r maskedError) Unwrap() error { return r.cause }

func (s *server) prompt(ctx context.Context, params json.RawMessage) (promptResponse, error) {
	admit := sync.OnceFunc(func() { signal(s.wire.admitted) })
	defer admit()
	return invoke(ctx, params, func(ctx context.Context, r promptRequest) (promptResponse, error) {
		t, err := s.find(r.SessionID)
		if err != nil {
			return promptResponse{}, err
		}
		untilCancel := t.cancelContext()
		admit()
		stop, err := t.prompt(ctx, untilCancel, r.Prompt)
		if err != nil {
			err = maskedError{err, t.mask(err.Error())}
		}
		return promptResponse{stop}, err
	})
}

func (t *thread) prompt(ctx, untilCancel context.Context, blocks []block) (stopReason, error) {
	return t.runJob(ctx, untilCancel, func(ctx context.Context, j *job) (agent.Outcome, error) {
		t.beginJob()
		if err := t.settleTrust(ctx); err != nil {
			return agent.Outcome{}, err
		}
		t.sendSettings()
		result, err := t.submitPrompt(ctx, blocks)
		if err != nil {
			return result.Outcome, err
		}
		return result.Outcome, t.withdraw(j, result)
	})
}

// withdraw takes back a prompt that was refused before anything came of it. Only
// such a one ends as a refusal, since an editor then erases the turn.
func (t *thread) withdraw(j *job, outcome host.Result) error {
	current := t.host.Agent().Recorder()
	switch {
	case outcome.Turns != 1:
	case outcome.Stop == event.Vetoed:
		j.withdrawn = outcome.Steps == 0
	case outcome.Stop == event.Refused && outcome.Withdrawn != "":
		j.withdrawn = true
	case outcome.Stop == event.Refused && outcome.Steps == 1 && len(current.TurnChanges().Changes) == 0:
		j.withdrawn = true
		return current.Record(event.Undone{Turns: 1})
	}
	return nil
}

// cancel stops the job that runs, whoever began it, and those that wait.
func (s *server) cancel(_ context.Context, r sessionRequest) (struct{}, error) {
	if t, _ := s.find(r.SessionID); t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.cancelJobs()
		t.untilCancel, t.cancelJobs = context.WithCancel(t.lifetime)
	}
	return struct{}{}, nil
}

func (t *thread) cancelContext() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.untilCancel
}

func (t *thread) interrupt(cause error) {
	if j := t.job.Load(); j != nil {
		j.cancel(cause)
	}
}

// runJob does work once no other job runs, and says how it ended. All its updates have been sent by then.
func (t *thread) runJob(request, untilCancel context.Context, work func(context.Context, *job) (agent.Outcome, error)) (stopReason, error) {
	ctx, cancel := context.WithCancelCause(untilCancel)
	defer cancel(nil)
	defer context.AfterFunc(request, func() { cancel(nil) })()
	select {
	case <-t.begun:
	case <-ctx.Done():
		return stopCancelled, nil
	}
	select {
	case t.jobSlot <- struct{}{}:
	case <-ctx.Done():
		return stopCancelled, nil
	}
	j := &job{cancel: cancel}
	t.job.Store(j)
	defer func() {
		t.offerCommands()
		t.sendSettings()
		t.endJob()
		t.job.Store(nil)
		<-t.jobSlot
		signal(t.jobEnded)
	}()

	outcome, err := work(ctx, j)
	if exit, asked := errors.AsType[exitError](context.Cause(ctx)); asked {
		t.notify(exit.Error(), false)
		return stopDone, nil
	}
	switch {
	case ctx.Err() != nil:
		return stopCancelled, nil
	case err != nil:
		return "", err
	case outcome.Stop == event.Failed:
		return "", outcome.Err
	case outcome.Err != nil:
		t.notify(outcome.Err.Error(), true)
	}
	return t.reasonFor(j, outcome), nil
}

func (t *thread) reasonFor(j *job, outcome agent.Outcome) stopReason {
	switch {
	case outcome.Stop == event.Limited && outcome.Steps > 0 && t.wasCutOff():
		return stopTokens
	case outcome.Stop == event.Limited || outcome.Stop == event.Looping:
		return stopRequests
	case j.withdrawn:
		return stopRefusal
	default:
		return stopDone
	}
}

// submitPrompt refuses what an editor cannot do, and carries out the rest.
func (t *thread) submitPrompt(ctx context.Context, blocks []block) (host.Result, error) {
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
	input.Extra = agent.Message{Text: strings.TrimPrefix(prompt.embedded, "\n\n"), Attach: prompt.Attach, Images: prompt.Images}
	line, err := t.host.Parse(input)
	if err != nil {
		return nothing, err
	}
	if instead := insteadOf(line); instead != "" {
		return nothing, frontend.Usagef("/%s does not work in an editor; %s", line.Command.Name, instead)
	}
	if line.Command != nil && line.Command.Name == "help" && line.Command.Skill == nil {
		t.help()
		return nothing, nil
	}
	return t.submit(ctx, input)
}

// submit submits an input, and tells the editor what came of it.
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
		t.sendUsage(t.host.Agent())
		t.announce("turn_end", result.Answer)
	}
	return result, err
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
