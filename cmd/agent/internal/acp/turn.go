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

// exited is the status that Lua gave to agent.exit.
type exited int

func (e exited) Error() string { return fmt.Sprintf("agent.exit(%d) ended this turn.", int(e)) }

// reworded is an error of the same kind, in other words.
type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

func (s *server) prompt(ctx context.Context, params json.RawMessage) (promptResponse, error) {
	admit := sync.OnceFunc(func() { signal(s.wire.admitted) })
	defer admit()
	return invoke(ctx, params, func(ctx context.Context, r promptRequest) (promptResponse, error) {
		t, err := s.find(r.SessionID)
		if err != nil {
			return promptResponse{}, err
		}
		wanted := t.ticket()
		admit()
		stop, err := t.prompt(ctx, wanted, r.Prompt)
		if err != nil {
			err = reworded{err, t.mask(err.Error())}
		}
		return promptResponse{stop}, err
	})
}

func (t *thread) prompt(ctx, wanted context.Context, blocks []block) (stopReason, error) {
	return t.run(ctx, wanted, func(ctx context.Context, j *job) (agent.Outcome, error) {
		t.beginJob()
		if err := t.settleTrust(ctx); err != nil {
			return agent.Outcome{}, err
		}
		t.tellSettings()
		result, err := t.submit(ctx, blocks)
		if err != nil {
			return result.Outcome, err
		}
		return result.Outcome, t.withdraw(j, result)
	})
}

// withdraw takes back a prompt that was refused before anything came of it. Only
// such a one ends as a refusal, since an editor then erases the turn.
func (t *thread) withdraw(j *job, outcome host.Result) error {
	current := t.app.Agent().Recorder()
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
		t.unwant()
		t.wanted, t.unwant = context.WithCancel(t.life)
	}
	return struct{}{}, nil
}

func (t *thread) ticket() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.wanted
}

func (t *thread) interrupt(cause error) {
	if j := t.job.Load(); j != nil {
		j.cancel(cause)
	}
}

// run does work once no other job runs, and says how it ended. All its updates have been sent by then.
func (t *thread) run(request, wanted context.Context, work func(context.Context, *job) (agent.Outcome, error)) (stopReason, error) {
	ctx, cancel := context.WithCancelCause(wanted)
	defer cancel(nil)
	defer context.AfterFunc(request, func() { cancel(nil) })()
	select {
	case <-t.begun:
	case <-ctx.Done():
		return stopCancelled, nil
	}
	select {
	case t.floor <- struct{}{}:
	case <-ctx.Done():
		return stopCancelled, nil
	}
	j := &job{cancel: cancel}
	t.job.Store(j)
	defer func() {
		t.offerCommands()
		t.tellSettings()
		t.endJob()
		t.job.Store(nil)
		<-t.floor
		signal(t.rested)
	}()

	outcome, err := work(ctx, j)
	if exit, asked := errors.AsType[exited](context.Cause(ctx)); asked {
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

// submit refuses what an editor cannot do, and carries out the rest.
func (t *thread) submit(ctx context.Context, blocks []block) (host.Result, error) {
	nothing := host.Result{Outcome: agent.Outcome{Stop: event.Done}}
	prompt, err := readPrompt(t.app.Agent().Env(), blocks)
	if err == nil {
		err = prompt.checkSources(ctx, t.app.Agent())
	}
	if err != nil {
		return nothing, frontend.Usage(err)
	}
	// A client may be a program that passes on someone else's text, so none of it counts as typed.
	input := host.Input{Text: prompt.Text}
	input.Extra = agent.Message{Text: strings.TrimPrefix(prompt.embedded, "\n\n"), Attach: prompt.Attach, Images: prompt.Images}
	line, err := t.app.Parse(input)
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
	return t.drive(ctx, input)
}

// drive submits an input, and tells the editor what came of it.
func (t *thread) drive(ctx context.Context, input host.Input) (host.Result, error) {
	result, err := t.app.Submit(ctx, input)
	t.settings.surveyIfStale(ctx, t.app)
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
		t.tellUsage(t.app.Agent())
		t.announce("turn_end", result.Answer)
	}
	return result, err
}

// announce runs the needs_input hooks.
func (t *thread) announce(reason, text string) {
	current := t.app.Agent()
	t.spawn(func() {
		hook.Observe(t.life, current.Hooks(), hook.NeedsInput, hook.WaitDetails{Reason: reason, Text: text})
	})
}

func (t *thread) startIdleWork() {
	t.app.StayOpen()
	t.spawn(t.watch)
}

// watch lets the model hear of finished tasks and of Lua's messages: at its next step, or in a turn of its own.
func (t *thread) watch() {
	for {
		select {
		case <-t.life.Done():
			return
		case <-t.app.Wakeups():
		case <-t.rested:
		}
		needsTurn := t.app.NeedsTurn()
		if needsTurn && t.job.Load() == nil {
			t.spawn(t.wake)
		}
	}
}

func (t *thread) wake() {
	_, err := t.run(t.life, t.ticket(), func(ctx context.Context, _ *job) (agent.Outcome, error) {
		result, err := t.drive(ctx, host.Input{})
		return result.Outcome, err
	})
	if err != nil {
		t.notify(err.Error(), true)
	}
}
