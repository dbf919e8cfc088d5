// Package undo takes turns back, in the files and in the conversation.
package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
// With all, it replaces what someone else changed too.
func Undo(ctx context.Context, a Agent, count int, all bool) error {
	return takeBack(ctx, reversal{agent: a, verb: "Undo", all: all}, count)
}

func takeBack(ctx context.Context, undo reversal, count int) error {
	turns, err := lastTurns(ctx, undo.agent, count)
	if err != nil {
		return err
	}
	undo.turns, undo.record = turns, session.Combined(turns)
	return undo.run(ctx, func(done []checkpoint.Change) event.Record {
		return event.Undone{Turns: count, Changes: done}
	})
}

func lastTurns(ctx context.Context, a Agent, count int) ([]session.Turn, error) {
	// A call that was killed may have changed a file.
	if err := a.Gate().AnswerOpenCalls(ctx); err != nil {
		return nil, err
	}
	turns := a.Recorder().Conversation().Turns
	if len(turns) == 0 {
		return nil, fmt.Errorf("%w to undo", ErrNothing)
	}
	if count > len(turns) {
		return nil, fmt.Errorf("%w that far back: this session has %d turns", ErrNothing, len(turns))
	}
	return turns[len(turns)-count:], nil
}

// Redo takes back the last undo.
func Redo(ctx context.Context, a Agent, all bool) error {
	if err := a.Gate().RecordBackground(false); err != nil {
		return err
	}
	conversation := a.Recorder().Conversation()
	undone, turns, possible := conversation.Redoable()
	if !possible {
		return fmt.Errorf("%w to redo", ErrNothing)
	}
	work := session.Combined(turns)
	record := checkpoint.Record{Changes: undone.Changes, From: work.To, To: work.From}
	redo := reversal{agent: a, verb: "Redo", all: all, turns: turns, record: record}
	return redo.run(ctx, func(done []checkpoint.Change) event.Record {
		return event.Redone{Changes: done}
	})
}

// RecordFunc makes the log's record of the changes that were carried out.
type RecordFunc func(done []checkpoint.Change) event.Record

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
		shown[i] = text.OneLine(a.Env().Show(path))
	}
	return shown
}

// names shows the changes' paths, with one line for several in a git folder.
func names(a Agent, changes []checkpoint.Change) []string {
	inFolder := map[string]int{}
	for _, change := range changes {
		inFolder[a.Checkpoints().GitFolder(change)]++
	}
	shown := show(a, PathsOf(changes))
	for i, change := range changes {
		if folder := a.Checkpoints().GitFolder(change); folder != "" && inFolder[folder] > 1 {
			shown[i] = text.OneLine(a.Env().Show(folder)) + " (git's index, refs and stash)"
		}
	}
	return slices.Compact(shown)
}

// ListChanges is ListPaths for the paths of some changes.
func ListChanges(a Agent, changes []checkpoint.Change) string {
	return text.List(names(a, changes), maxListed)
}

// ListPaths names paths within a sentence, as the user knows them.
func ListPaths(a Agent, paths []string) string { return text.List(show(a, paths), maxListed) }

// Restored is what Restore did.
type Restored struct {
	Changes []checkpoint.Change
	// Note says where the replaced files are kept, and what was skipped.
	Note string
	// Whole is set if none was skipped.
	Whole bool
}

// Restore applies planned changes, logs the record that log makes of them, and keeps
// what they replace where the user can read it.
func Restore(ctx context.Context, a Agent, planned []checkpoint.Change, log RecordFunc) (Restored, error) {
	if len(planned) == 0 {
		return Restored{Whole: true}, a.Recorder().Record(log(nil))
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
	restored, donePaths := Restored{Changes: done, Note: note}, PathsOf(done)
	slices.Sort(donePaths)
	skipped := slices.DeleteFunc(PathsOf(planned), func(path string) bool {
		_, found := slices.BinarySearch(donePaths, path)
		return found
	})
	restored.Whole = len(skipped) == 0
	if !restored.Whole {
		restored.Note += " Left as they are: " + ListPaths(a, skipped) + "."
	}
	return restored, errors.Join(err, keepErr)
}
