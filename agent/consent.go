package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agentrc/agent/event"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
)

// ErrUnaskedEdit is why work counts as unfinished although the model has stopped.
var ErrUnaskedEdit = errors.New("an edit needed approval, and nobody could be asked")

// seekConsent asks the user about a call, and refuses it unless they agree.
func (a *Agent) seekConsent(ctx context.Context, p *passage) {
	release, err := a.takeFloor(ctx)
	if err != nil {
		p.refuse(event.Skipped, interruptedText)
		return
	}
	defer release()
	// An answer given while this call waited its turn may have settled it.
	if now := a.decide(ctx, p.Call.Name, p.action.Effects); !p.confirmed && now.Verdict == permissions.Allow {
		p.Decision = now
		return
	}
	question, err := a.describe(ctx, p)
	if err != nil {
		p.refuse(event.Invalid, err.Error())
		return
	}
	replies := a.repliesTo(p.Decision)
	for _, reply := range replies {
		question.Choices = append(question.Choices, reply.Choice)
	}
	question.Choices = append(question.Choices, event.Choice{Key: "n", Label: "no; add a reason after the n if you like", TakesText: true})

	answer, err := a.ui.Ask(ctx, question)
	if errors.Is(err, event.ErrNobody) {
		text := "Not run: " + Grounds(p.Decision) + ", and nobody can be asked."
		if p.action.Effects.Unsandboxed {
			text += " Unless the sandbox has stopped it already, call it again without unsandboxed."
		}
		if p.Remedy != "" {
			text += " The user can allow it with " + p.Remedy
		}
		p.refuse(event.Unasked, text)
		if p.end.IsUnaskedEdit() {
			a.lacksApproval.Store(true)
		}
		return
	}
	if err != nil {
		p.refuse(event.Skipped, interruptedText)
		return
	}
	for _, reply := range replies {
		if reply.Key == answer.Key {
			if err := reply.apply(); err != nil {
				a.warn("allowed once, since the grant could not be saved: %v", err)
			}
			return
		}
	}
	text := "The user declined this call."
	if reason := strings.TrimSpace(answer.Text); reason != "" {
		text += " They said: " + reason
	}
	p.refuse(event.Declined, text)
}

// LacksApproval reports whether one of its edits was refused because nobody could be asked.
func (a *Agent) LacksApproval() bool { return a.lacksApproval.Load() }

// Converse lets ask put questions to the user while no other is open.
func (a *Agent) Converse(ctx context.Context, ask func(event.UI) error) error {
	release, err := a.takeFloor(ctx)
	if err != nil {
		return err
	}
	defer release()
	return ask(a.ui)
}

// takeFloor waits until no other question is open. A hook's time does not run
// while it waits for the user, and starts anew with the answer.
func (a *Agent) takeFloor(ctx context.Context) (release func(), err error) {
	hooks := actorOf(ctx).hooks
	stopClocks := func() {
		for _, hook := range hooks {
			hook.timer.Stop()
		}
	}
	stopClocks()
	select {
	case a.asking <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	stopClocks() // another branch of the same hook may have started them
	return func() {
		for _, hook := range hooks {
			hook.timer.Reset(hook.timeout)
		}
		<-a.asking
	}, nil
}

// describe shows the call in full. It fails if the call cannot work, so that
// the user is not asked in vain.
func (a *Agent) describe(ctx context.Context, p *passage) (event.Question, error) {
	effects := p.action.Effects
	question := event.Question{Title: p.Call.Name, Reason: Grounds(p.Decision), Parent: cmp.Or(p.Call.Parent, a.id)}
	question.Call = &event.AskingCall{Call: p.end.Call, Agent: a.id, Args: a.mask(p.Call.Args), Writes: effects.Writes}
	// A call that goes on, as after a redirect, is about something else by now.
	question.Call.Subject = a.mask(p.action.Subject)
	switch {
	case effects.Command != "":
		if err := a.checkFolder(ctx, p.Call.Name, effects.Dir); err != nil {
			return question, err
		}
		question.Body = effects.Command
		if p.action.Subject != effects.Command {
			question.Title += " " + p.action.Subject
		}
		if effects.Unsandboxed {
			question.Title += ", outside the sandbox"
		}
	case effects.UnknownEffects:
		question.Body = p.Call.Args
	default:
		question.Title += " " + p.action.Subject
	}
	if a.disposable {
		question.Reason += ", in a subagent's worktree"
	} else if a.away {
		question.Reason += ", in " + a.Env().Dir
	}
	if p.action.Preview == nil {
		return question, nil
	}
	diff, err := contained(p.Call.Name, p.action.Preview)
	switch {
	case err == nil:
		question.Body, question.Format = diff, event.Diff
	case a.decide(ctx, p.Call.Name, permissions.Effects{Reads: effects.Reads}).Verdict == permissions.Allow:
		return question, err
	default:
		// The error may quote a file that the model may not read unasked.
		question.Body = "This will fail, and the model will be told: " + err.Error()
		p.action.Run = func(context.Context, tools.ExecContext) (tools.Result, error) { return tools.Result{}, err }
	}
	return question, nil
}

// checkFolder fails if a command's folder is missing, and the model may know that unasked.
func (a *Agent) checkFolder(ctx context.Context, tool, dir string) error {
	if dir == "" || a.Rehearsing() {
		return nil
	}
	if a.decide(ctx, tool, permissions.Effects{Reads: []string{dir}}).Verdict != permissions.Allow {
		return nil
	}
	folder, err := command.NewFolder(a.Env(), dir)
	if err == nil {
		_, err = folder.Find(a.Env(), a.hidden)
	}
	return err
}

// reply is an answer that lets the call run.
type reply struct {
	event.Choice
	apply func() error
}

// maxRepeated is the longest command that the choices spell out again.
const maxRepeated = 40

func (a *Agent) repliesTo(decision permissions.Decision) []reply {
	replies := []reply{{event.Choice{Key: "y", Label: "yes, once"}, func() error { return nil }}}
	if decision.EditModeAllows && a.root.Mode() == permissions.ModeAsk {
		return append(replies, reply{event.Choice{Key: "a", Lasts: true, Label: "yes, and switch to edit mode, where edits in the workspace do not ask"}, func() error {
			a.root.SetMode(permissions.ModeEdit)
			return nil
		}})
	}
	for i, grant := range decision.Offers {
		wider, change := strings.Repeat("*", i), event.Granted{Grant: grant}
		what := grant.String()
		if len(grant.Value) > maxRepeated || strings.Contains(grant.Value, "\n") {
			switch grant.Kind {
			case permissions.GrantCommand:
				what = "exactly this command"
			case permissions.GrantUnsandboxed:
				what = "exactly this command outside the sandbox"
			default:
			}
		}
		replies = append(replies,
			reply{event.Choice{Key: "a" + wider, Lasts: true, Label: "allow " + what + " for this session"}, func() error { return a.Record(change) }},
			reply{event.Choice{Key: "p" + wider, Lasts: true, Label: "allow " + what + " in this project"}, func() error { return a.grants.applyToProject(change) }})
	}
	return replies
}
