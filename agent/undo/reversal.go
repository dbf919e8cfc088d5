package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/text"
	"agentrc/tools/files"
)

// reversal is one undo or redo.
type reversal struct {
	agent  Agent
	verb   string
	all    bool
	agreed bool // the user has already chosen it
	turns  []session.Turn
	record checkpoint.Record

	plan checkpoint.Plan
	// mixes says how the plan would mix two branches, if it would.
	mixes string
}

// run shows the user what taking back the record's changes would do, and does it if they agree.
func (r reversal) run(ctx context.Context, log RecordFunc) (err error) {
	store, recorder := r.agent.Checkpoints(), r.agent.Recorder()
	r.plan, err = store.Plan(ctx, r.record.Changes)
	if err != nil {
		return err
	}
	r.mixes = store.Mixes(r.record, r.plan)
	if r.all {
		r.takeAll()
	}
	r.spareUnsaved()
	question := r.question()
	answer, err := r.ask(ctx, question)
	switch {
	case errors.Is(err, event.ErrNobody) && r.mixes != "":
		const refusal = "nothing was changed, since %s; switch back first, or use /%s all"
		return fmt.Errorf(refusal, r.mixes, strings.ToLower(r.verb))
	case errors.Is(err, event.ErrNobody):
		recorder.Notify(question.Body)
	case err != nil || answer.Key == "n":
		return err
	case answer.Key == "all":
		r.takeAll()
	case answer.Key == "c":
		r.plan.Restore, r.plan.Unsure = append(r.plan.Restore, r.plan.Unsure...), nil
	}
	// Once begun it is finished and logged, whatever the user presses.
	restored, err := Restore(context.WithoutCancel(ctx), r.agent, r.plan.Restore, log)
	if err == nil {
		recorder.Notify(strings.TrimSpace(r.outcome(restored) + " " + restored.Note))
	}
	return err
}

// spareUnsaved leaves alone each file that the user is changing in an editor, whose next save would overwrite it.
func (r *reversal) spareUnsaved() {
	env := r.agent.Env()
	if env.Editor == nil || r.all {
		return
	}
	reasons := map[string]string{}
	isUnsaved := func(change checkpoint.Change) bool {
		inGit := r.agent.Checkpoints().GitFolder(change) != ""
		if inGit || !change.Before.IsFile() || !files.HasUnsaved(env, change.Path) {
			return false
		}
		r.plan.Conflicts, reasons[change.Path] = append(r.plan.Conflicts, change), "it has unsaved changes in the editor"
		return true
	}
	r.plan.Restore = slices.DeleteFunc(r.plan.Restore, isUnsaved)
	r.plan.Unsure = slices.DeleteFunc(r.plan.Unsure, isUnsaved)
	maps.Copy(reasons, r.plan.Reasons)
	r.plan.Reasons = reasons
}

func (r *reversal) takeAll() {
	r.plan.Restore = slices.Concat(r.plan.Restore, r.plan.Unsure, r.plan.Conflicts)
	r.plan.Unsure, r.plan.Conflicts, r.mixes = nil, nil, ""
}

func (r reversal) question() event.Question {
	question := event.Question{Title: r.verb + "?", Body: r.describe(), GrantsNothing: true}
	offer := func(key, label string) {
		question.Choices = append(question.Choices, event.Choice{Key: key, Label: label, Risky: key == "all"})
	}
	if r.mixes != "" {
		question.Reason = r.mixes
		offer("all", "Yes, although that mixes two branches, and replace what someone else changed too")
	} else {
		offer("y", "Yes")
		if len(r.plan.Unsure) > 0 {
			offer("c", "Yes, and what changed while a command ran: none of it is mine")
		}
		if len(r.plan.Conflicts) > 0 {
			offer("all", "Yes, and replace what someone else changed too")
		}
	}
	offer("n", "No")
	return question
}

func (r reversal) describe() string {
	var lines []string
	list := func(label string, items []string) {
		for _, item := range items[:min(len(items), maxListed)] {
			lines = append(lines, label+item)
		}
		if more := len(items) - maxListed; more > 0 {
			lines = append(lines, fmt.Sprintf("%s%d more", label, more))
		}
	}
	var prompts []string
	for _, turn := range r.turns {
		first, _, _ := strings.Cut(strings.TrimSpace(turn.Prompt), "\n")
		prompts = append(prompts, fmt.Sprintf("%.70s", first))
	}
	var deleted, restored []checkpoint.Change
	gone := map[string]bool{}
	for _, change := range r.plan.Restore {
		folder := r.agent.Checkpoints().GitFolder(change)
		switch {
		case gone[folder]:
		case change.After.Exists() || folder != "" && folder != change.Path:
			restored = append(restored, change)
		default:
			deleted, gone[change.Path] = append(deleted, change), true
		}
	}
	list("the turn: ", prompts)
	list("restore ", names(r.agent, restored))
	list("delete ", names(r.agent, deleted))
	list("leave alone, since it changed while a command ran and may be yours: ", names(r.agent, r.plan.Unsure))
	conflicts := map[string][]checkpoint.Change{}
	for _, change := range r.plan.Conflicts {
		reason := cmp.Or(r.plan.Reasons[change.Path], "someone else changed it")
		conflicts[reason] = append(conflicts[reason], change)
	}
	for _, reason := range slices.Sorted(maps.Keys(conflicts)) {
		list("leave alone, since "+reason+": ", names(r.agent, conflicts[reason]))
	}
	list("cannot restore, since its old content was not kept or has expired: ", show(r.agent, r.plan.Lost))
	list("not covered: ", r.record.Uncovered)
	if commit := r.agent.Checkpoints().Pushed(r.record); commit != "" {
		lines = append(lines, "commit "+commit+" has been pushed, and stays on the remote")
	}
	return strings.Join(lines, "\n")
}

// outcome says that it is done only if nothing is left.
func (r reversal) outcome(restored Restored) string {
	left := names(r.agent, slices.Concat(r.plan.Unsure, r.plan.Conflicts))
	left = append(left, show(r.agent, r.plan.Lost)...)
	left = append(left, r.record.Uncovered...)
	switch {
	case len(left) > 0:
		return r.verb + " is partly done. It left " + text.List(left, maxNamedLeft) + "."
	case !restored.Whole:
		return r.verb + " is partly done."
	default:
		return r.verb + " is done."
	}
}

// maxNamedLeft bounds a reminder of what the plan has listed.
const maxNamedLeft = 5
