package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/agent/event"
)

// job is a prompt being carried out, or a turn that the agent takes by itself.
type job struct {
	cancel context.CancelCauseFunc
	// withdrawn is set if the prompt, and all that followed it, is not in the conversation.
	withdrawn bool
}

// exitError is the status that Lua gave to agent.exit.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("agent.exit(%d) ended this turn.", int(e)) }

// cancel stops the job that runs, whoever began it, and those that wait.
func (s *server) cancel(_ context.Context, r sdk.CancelNotification) (struct{}, error) {
	if t, _ := s.find(r.SessionId); t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.cancelJobs()
		t.untilCancel, t.cancelJobs = context.WithCancel(t.lifetime)
	}
	return struct{}{}, nil
}

// cancelContext returns a context that the editor's next cancel ends.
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
func (t *thread) runJob(
	request, untilCancel context.Context, work func(context.Context, *job) (agent.Outcome, error),
) (sdk.StopReason, error) {
	ctx, cancel := context.WithCancelCause(untilCancel)
	defer cancel(nil)
	defer context.AfterFunc(request, func() { cancel(nil) })()
	select {
	case <-t.begun:
	case <-ctx.Done():
		return sdk.StopReasonCancelled, nil
	}
	select {
	case t.jobSlot <- struct{}{}:
	case <-ctx.Done():
		return sdk.StopReasonCancelled, nil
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
		return sdk.StopReasonEndTurn, nil
	}
	switch {
	case ctx.Err() != nil:
		return sdk.StopReasonCancelled, nil
	case err != nil:
		return "", err
	case outcome.Stop == event.Failed:
		return "", outcome.Err
	case outcome.Err != nil:
		t.notify(outcome.Err.Error(), true)
	}
	return t.reasonFor(j, outcome), nil
}

func (t *thread) reasonFor(j *job, outcome agent.Outcome) sdk.StopReason {
	switch {
	case outcome.Stop == event.Limited && outcome.Steps > 0 && t.wasCutOff():
		return sdk.StopReasonMaxTokens
	case outcome.Stop == event.Limited || outcome.Stop == event.Looping:
		return sdk.StopReasonMaxTurnRequests
	case j.withdrawn:
		return sdk.StopReasonRefusal
	default:
		return sdk.StopReasonEndTurn
	}
}
