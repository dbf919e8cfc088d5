// Package undo takes turns back, in the files and in the conversation.
package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/session"
	"agentrc/internal/text"
	"agentrc/tools"
)

// Agent is what this package needs of an agent.
type Agent interface {
	Env() *tools.Env
	Recorder() *session.Recorder
	Gate() *gate.Gate
	Checkpoints() *checkpoint.Store
}

// ErrNothing means that there is nothing to undo or to redo.
var ErrNothing = errors.New("there is nothing")

// maxListed bounds each list of paths that the user is shown.
const maxListed = 30

// Undo takes back the last count turns, if the user agrees or nobody can be asked.
func Undo(ctx context.Context, a Agent, count int) error {
	// A call that was killed may have changed a file.
	if err := a.Gate().AnswerOpenCalls(ctx); err != nil {
		return err
	}
	turns := a.Recorder().Conversation().Turns
	if len(turns) == 0 {
		return fmt.Errorf("%w to undo", ErrNothing)
	}
	if count > len(turns) {
		return fmt.Errorf("%w that far back: this session has %d turns", ErrNothing, len(turns))
	}
	turns = turns[len(turns)-count:]
	return reverse(ctx, a, "Undo", turns, session.Combined(turns), func(done []checkpoint.Change) event.Record {
		return event.Undone{Turns: count, Changes: done}
	})
}

// Redo takes back the last undo.
func Redo(ctx context.Context, a Agent) error {
	conversation := a.Recorder().Conversation()
	undone, turns, possible := conversation.Redoable()
	if !possible {
		return fmt.Errorf("%w to redo", ErrNothing)
	}
	changes := checkpoint.Record{Changes: undone.Changes}
	return reverse(ctx, a, "Redo", turns, changes, func(done []checkpoint.Change) event.Record {
		return event.Redone{Changes: done}
	})
}

// RecordFunc makes the log's record of the changes that were carried out.
type RecordFunc func(done []checkpoint.Change) event.Record

// reverse shows the user what taking back the record's changes would do, and does it if they agree.
func reverse(
	ctx context.Context, a Agent, verb string, turns []session.Turn, record checkpoint.Record, log RecordFunc,
) error {
	plan, err := a.Checkpoints().Plan(ctx, record.Changes)
	if err != nil {
		return err
	}
	choices := []event.Choice{{Key: "y", Label: "yes"}}
	if len(plan.Conflicts) > 0 {
		choices = append(choices, event.Choice{Key: "all", Label: "yes, and replace what someone else changed too"})
	}
	question := event.Question{
		Title:         verb + "?",
		Body:          describe(a, turns, plan, record.Uncovered),
		Choices:       append(choices, event.Choice{Key: "n", Label: "no"}),
		GrantsNothing: true,
	}
	answer, err := a.Recorder().UI.Ask(ctx, question)
	switch {
	case errors.Is(err, event.ErrNobody):
		a.Recorder().Notify(question.Body)
	case err != nil || answer.Key == "n":
		return err
	case answer.Key == "all":
		plan.Restore = append(plan.Restore, plan.Conflicts...)
	}
	// Once begun it is finished and logged, whatever the user presses.
	restored, err := Restore(context.WithoutCancel(ctx), a, plan.Restore, log)
	if err == nil {
		a.Recorder().Notify(strings.TrimSpace(verb + " is done. " + restored.Note))
	}
	return err
}

func describe(a Agent, turns []session.Turn, plan checkpoint.Plan, uncovered []string) string {
	var lines []string
	list := func(label string, items []string) {
		for _, item := range items[:min(len(items), maxListed)] {
			lines = append(lines, label+item)
		}
		if more := len(items) - maxListed; more > 0 {
			lines = append(lines, fmt.Sprintf("%s%d more", label, more))
		}
	}
	var prompts, deleted, restored []string
	for _, turn := range turns {
		first, _, _ := strings.Cut(strings.TrimSpace(turn.Prompt), "\n")
		prompts = append(prompts, fmt.Sprintf("%.70s", first))
	}
	for _, change := range plan.Restore {
		if change.After.Exists() {
			restored = append(restored, change.Path)
		} else {
			deleted = append(deleted, change.Path)
		}
	}
	list("the turn: ", prompts)
	list("restore ", show(a, restored))
	list("delete ", show(a, deleted))
	list("leave alone, since someone else changed it: ", show(a, PathsOf(plan.Conflicts)))
	list("cannot restore, since its old content has expired: ", show(a, plan.Lost))
	list("not covered: ", uncovered)
	return strings.Join(lines, "\n")
}

// PathsOf returns the path of each change.
func PathsOf(changes []checkpoint.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

func show(a Agent, paths []string) []string {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = a.Env().Show(path)
	}
	return shown
}

// ListPaths names paths within a sentence, as the user knows them.
func ListPaths(a Agent, paths []string) string { return text.List(show(a, paths), maxListed) }

// Restored is what Restore did.
type Restored struct {
	Changes []checkpoint.Change
	// Note says where the replaced files are kept, and what was skipped.
	Note string
}

// Restore applies planned changes, logs the record that log makes of them, and keeps
// what they replace: a save made while a command ran cannot be told from the command's own.
func Restore(ctx context.Context, a Agent, planned []checkpoint.Change, log RecordFunc) (Restored, error) {
	if len(planned) == 0 {
		return Restored{}, a.Recorder().Record(log(nil))
	}
	var note string
	var keepErr error
	receipt := a.Recorder().Log().Receipt()
	done, err := a.Checkpoints().Apply(ctx, planned, receipt, func(done []checkpoint.Change) error {
		if len(done) > 0 {
			note, keepErr = keep(ctx, a, done)
		}
		return a.Recorder().Record(log(done))
	})
	if len(done) == 0 && err != nil {
		return Restored{}, err
	}
	restored, donePaths := Restored{done, note}, PathsOf(done)
	slices.Sort(donePaths)
	skipped := slices.DeleteFunc(PathsOf(planned), func(path string) bool {
		_, found := slices.BinarySearch(donePaths, path)
		return found
	})
	if len(skipped) > 0 {
		restored.Note += " Left as they are: " + ListPaths(a, skipped) + "."
	}
	return restored, errors.Join(err, keepErr)
}
