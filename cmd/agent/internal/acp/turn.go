package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/app"
)

// job is a prompt being carried out, or a turn that the agent takes by itself.
type job struct {
	cancel context.CancelCauseFunc
	inTurn atomic.Bool
	turns  int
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
		if err := t.submit(ctx, blocks); err != nil {
			return agent.Outcome{}, err
		}
		outcome := t.answer(ctx, j)
		return outcome, t.withdraw(j, outcome)
	})
}

// withdraw takes back a prompt that was refused before anything came of it. Only
// such a one ends as a refusal, since an editor then erases the turn.
func (t *thread) withdraw(j *job, outcome agent.Outcome) error {
	switch current := t.app.Agent(); {
	case j.turns != 1:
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
		t.app.FlushOutput()
		t.offerCommands()
		t.tellSettings()
		t.endJob()
		t.job.Store(nil)
		<-t.floor
		signal(t.rested)
	}()

	outcome, err := work(ctx, j)
	if err != nil || outcome.Stop != event.Done || ctx.Err() != nil {
		t.stall()
	}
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

// submit carries out a command, or queues a message.
func (t *thread) submit(ctx context.Context, blocks []block) error {
	input, err := readPrompt(t.app.Agent().Env(), blocks)
	if err == nil {
		err = input.checkSources(ctx, t.app.Agent())
	}
	if err != nil {
		return app.Usage(err)
	}
	// A client may be a program that passes on someone else's text, so nothing in it gets round the gate.
	line, err := t.app.Parse(input.Text, false)
	if err != nil {
		return err
	}
	if instead := insteadOf(line); instead != "" {
		return app.Usage(fmt.Errorf("/%s does not work in an editor; %s", line.Command.Name, instead))
	}
	if line.Command != nil && line.Command.Name == "help" && !line.Command.IsSkill() {
		t.help()
		return nil
	}
	before := t.app.Agent()
	message, err := t.app.Do(ctx, line)
	if t.app.Agent() != before || before.Choice().Provider != t.settings.surveyed {
		t.settings.survey(ctx, t.app)
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return err
	case message == nil && input.hasAttachments():
		t.notify("The attachments were not used, since that command sends no message.", true)
	case message != nil:
		message.Text, message.Attach, message.Images = message.Text+input.embedded, input.Attach, input.Images
		t.app.ReportTasks()
		t.app.Agent().Send(*message)
	}
	return nil
}

// answer takes turns for as long as messages wait and all goes well.
func (t *thread) answer(ctx context.Context, j *job) agent.Outcome {
	j.inTurn.Store(true)
	defer j.inTurn.Store(false)
	outcome, current := agent.Outcome{Stop: event.Done}, t.app.Agent()
	for outcome.Stop == event.Done && ctx.Err() == nil && current.HasMail() {
		outcome = current.Run(ctx)
		j.turns++
	}
	if _, asked := t.app.TakeFollowUp(); asked {
		t.notify("Use the editor to close this thread or to begin a new one.", false)
	}
	if outcome.Steps > 0 {
		t.tellUsage(current)
		t.announce("turn_end", outcome.Answer)
	}
	return outcome
}

// announce runs the needs_input hooks.
func (t *thread) announce(reason, text string) {
	current := t.app.Agent()
	t.spawn(func() {
		agent.Observe(t.life, current, hook.NeedsInput, hook.WaitDetails{Reason: reason, Text: text})
	})
}

// stall empties the inbox behind a job that did not end well, so that the
// model is not woken against the user's will. It hears the news with the next message.
func (t *thread) stall() {
	t.app.ReportTasks()
	for _, message := range t.app.Agent().TakeInbox() {
		if !message.Automatic {
			t.notify(fmt.Sprintf("Not sent: %.200s", message.Text), true)
		} else if err := t.app.Agent().Tell(message.Text); err != nil {
			t.notify(err.Error(), true)
		}
	}
}

func (t *thread) startIdleWork() {
	t.app.StartServers()
	t.app.RunSchedules()
	t.spawn(t.watch)
}

// watch lets the model hear of finished tasks and of Lua's messages: at its next step, or in a turn of its own.
func (t *thread) watch() {
	for {
		select {
		case <-t.life.Done():
			return
		case <-t.app.TasksChanged():
		case <-t.app.Agent().Ready():
		case <-t.rested:
		}
		j, current := t.job.Load(), t.app.Agent()
		if j != nil && j.inTurn.Load() || j == nil && current.Options().ProactiveWake {
			t.app.ReportTasks()
		}
		if j == nil && current.HasMail() {
			t.spawn(t.wake)
		}
	}
}

func (t *thread) wake() {
	_, err := t.run(t.life, t.ticket(), func(ctx context.Context, j *job) (agent.Outcome, error) { return t.answer(ctx, j), nil })
	if err != nil {
		t.notify(err.Error(), true)
	}
}
