package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
)

// askApproval asks the user about a call, and refuses it unless they agree.
func (g *Gate) askApproval(ctx context.Context, pending *pendingCall) error {
	unlock, err := g.Prompter.lockPrompt(ctx)
	if err != nil {
		return errInterrupted
	}
	defer unlock()
	// An answer given while this call waited its turn may have settled it.
	now := g.Policy.Decide(ctx, pending.call.Name, pending.action.Effects)
	if now.Verdict == permissions.Allow && !pending.hookAsks {
		pending.decision = now
		return nil
	}
	question, err := g.question(ctx, pending)
	if err != nil {
		return refusal{event.Invalid, err.Error()}
	}
	g.warmMirror(pending)
	approvals := append(g.approvals(pending.decision), g.switchToAuto(ctx, pending)...)
	answer, agreed, err := g.choose(ctx, question, approvals)
	switch {
	case errors.Is(err, event.ErrNobody):
		return unasked(pending, g.Env().Workspace)
	case err != nil:
		return errInterrupted
	case !agreed:
		return declined(answer)
	}
	return nil
}

// choose puts a question, and applies the approval that the user picks. The caller holds the prompt's lock.
func (g *Gate) choose(
	ctx context.Context, question event.Question, approvals []approval,
) (answer event.Answer, agreed bool, err error) {
	for _, approval := range approvals {
		question.Choices = append(question.Choices, approval.Choice)
	}
	question.Choices = append(question.Choices, declineChoice)
	answer, err = g.Prompter.ui.Ask(ctx, question)
	if err != nil {
		return answer, false, err
	}
	for _, approval := range approvals {
		if approval.Key != answer.Key {
			continue
		}
		if err := approval.apply(); err != nil {
			g.Recorder.Warnf("allowed once, since the grant could not be saved: %v", err)
		}
		return answer, true, nil
	}
	return answer, false, nil
}

var declineChoice = event.Choice{Key: "n", Label: "No, and tell it why", TakesText: true}

func declined(answer event.Answer) refusal {
	text := "The user declined this call."
	if reason := strings.TrimSpace(answer.Text); reason != "" {
		text += " They said: " + reason
	}
	return refusal{event.Declined, text}
}

func unasked(pending *pendingCall, workspace string) refusal {
	text := "Not run: " + pending.decision.Explain() + ", and nobody can be asked."
	if pending.action.Effects.Unsandboxed {
		text += " Unless the sandbox has stopped it already, call it again without unsandboxed."
	}
	isOutside := func(path string) bool { return !paths.Within(workspace, path) }
	if slices.ContainsFunc(pending.action.Effects.Writes, isOutside) {
		text += " The workspace is " + workspace + "."
	}
	if remedy := pending.decision.Remedy; remedy != "" {
		text += " The user can allow it with " + remedy
	}
	return refusal{event.Unasked, text}
}

// question shows the call in full. It fails if the call cannot work, so that the user is not asked in vain.
func (g *Gate) question(ctx context.Context, pending *pendingCall) (event.Question, error) {
	call, action, effects := pending.call, pending.action, pending.action.Effects
	asking := &event.AskingCall{
		Call:   pending.logged(),
		Agent:  g.Recorder.Agent,
		Args:   g.mask(call.Args),
		Writes: effects.Writes,
	}
	// A call that goes on, as after a redirect, is about something else by now.
	asking.Subject = g.mask(action.Subject)
	question := event.Question{
		Title:   call.Name,
		Heading: g.heading(ctx, pending),
		Reason:  pending.decision.News(),
		Parent:  cmp.Or(call.Parent, g.Recorder.Agent),
		Call:    asking,
	}
	switch {
	case effects.Command != "":
		if err := g.checkFolder(ctx, call.Name, effects.Dir); err != nil {
			return question, err
		}
		question.Body = effects.Command
		if action.Subject != effects.Command {
			question.Title += " " + action.Subject
		}
		if effects.Unsandboxed {
			question.Title += ", outside the sandbox"
		}
	case effects.UnknownEffects:
		question.Body = call.Args
	default:
		question.Title += " " + action.Subject
	}
	if where := g.where(); where != "" {
		question.Title += ", " + where
	}
	if action.Preview == nil {
		return question, nil
	}
	return g.withPreview(ctx, pending, question)
}

func (g *Gate) withPreview(ctx context.Context, pending *pendingCall, question event.Question) (event.Question, error) {
	diff, err := recovering(pending.call.Name, pending.action.Preview)
	switch {
	case err == nil:
		question.Body, question.Format = diff, event.Diff
	case g.Policy.MayRead(ctx, pending.call.Name, pending.action.Effects.Reads...):
		return question, err
	default:
		// The error may quote a file that the model may not read unasked.
		question.Body = "This will fail, and the model will be told: " + err.Error()
		pending.action.Run = func(context.Context, tools.ExecContext) (tools.Result, error) { return tools.Result{}, err }
	}
	return question, nil
}

// checkFolder fails if a command's folder is missing, and the model may know that unasked.
func (g *Gate) checkFolder(ctx context.Context, tool, dir string) error {
	if dir == "" || g.Policy.DryRun != nil || !g.Policy.MayRead(ctx, tool, dir) {
		return nil
	}
	folder, err := command.NewFolder(g.Env(), dir)
	if err == nil {
		_, err = folder.Find(g.Env(), g.Policy.Hidden)
	}
	return err
}

// approval is an answer that lets the call run.
type approval struct {
	event.Choice
	apply func() error
}

func (g *Gate) approvals(decision permissions.Decision) []approval {
	approvals := []approval{{event.Choice{Key: "y", Label: "Yes"}, func() error { return nil }}}
	offer := func(key, label, scope string, apply func() error) {
		approvals = append(approvals, approval{event.Choice{Key: key, Label: label, Scope: scope, Lasts: true}, apply})
	}
	live := g.Policy.Live.Main()
	if decision.EditModeAllows && live.Mode() == permissions.ModeAsk {
		offer("a", "Yes, and switch to edit mode: edits in the workspace do not ask", "", func() error {
			live.SetMode(permissions.ModeEdit)
			return nil
		})
		return approvals
	}
	for i, grant := range decision.Offers {
		wider := strings.Repeat("*", i)
		yes, scope := describeGrant(grant)
		change := event.Granted{Grant: grant}
		offer("a"+wider, yes+" for this session", scope, func() error { return g.Recorder.Record(change) })
		offer("p"+wider, yes+" for this project", scope, func() error { return g.Policy.Grants.changeProject(change) })
	}
	return approvals
}

// switchToAuto returns the offer of auto mode, if that would not have asked.
func (g *Gate) switchToAuto(ctx context.Context, pending *pendingCall) []approval {
	inAuto, allowed := g.Policy.decideInAuto(ctx, pending.call.Name, pending.action.Effects)
	if !allowed || pending.hookAsks {
		return nil
	}
	label := "Yes, and switch to auto mode: edits and sandboxed commands do not ask"
	if inAuto.Confinement != permissions.Unconfined {
		label = "Yes, in the sandbox, and switch to auto mode, which does so unasked"
	}
	return []approval{{event.Choice{Key: "s", Label: label, Lasts: true}, func() error {
		g.Policy.Live.Main().SetMode(permissions.ModeAuto)
		pending.decision.Confinement = inAuto.Confinement
		return nil
	}}}
}
