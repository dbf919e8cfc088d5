package undo

import (
	"context"

	"agentrc/agent/event"
	"agentrc/agent/session"
)

// Rewind is Undo for a user who has just chosen it. It asks only if something would not be taken back.
func Rewind(ctx context.Context, a Agent, count int) error {
	return takeBack(ctx, reversal{agent: a, verb: "Undo", agreed: true}, count)
}

// Forget takes the last count turns out of the conversation, and leaves the files as they are.
func Forget(ctx context.Context, a Agent, count int) error {
	turns, err := lastTurns(ctx, a, count)
	if err != nil {
		return err
	}
	if err := a.Recorder().Record(event.Undone{Turns: count}); err != nil {
		return err
	}
	kept := session.Combined(turns).Changes
	if len(kept) == 0 {
		return nil
	}
	return a.Recorder().AddNote("The user took later messages out of the conversation, " +
		"but kept what they changed in: " + ListChanges(a, kept))
}

// isWhole reports whether the plan takes back all that the turns did.
func (r reversal) isWhole() bool {
	left := len(r.plan.Unsure) + len(r.plan.Conflicts) + len(r.plan.Lost) + len(r.record.Uncovered)
	return left == 0 && r.mixes == "" && r.agent.Checkpoints().Pushed(r.record) == ""
}

// ask puts the question, unless the user has already agreed to all that it would say.
func (r reversal) ask(ctx context.Context, question event.Question) (event.Answer, error) {
	if r.agreed && r.isWhole() {
		return event.Answer{Key: "y"}, nil
	}
	return r.agent.Recorder().UI.Ask(ctx, question)
}
