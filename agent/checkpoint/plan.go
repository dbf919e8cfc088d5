package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Plan is how to take changes back. In each change, Before is the path as it
// is now and After is as it will be.
type Plan struct {
	Restore []Change
	// Conflicts are the paths that someone else changed between or after the calls, or has put something in the way of.
	Conflicts []Change
	// Lost are the paths whose old content has been pruned.
	Lost []string
}

// outcome is what becomes of a step of a plan. A greater one is worse.
type outcome uint8

const (
	restore outcome = iota
	conflict
	// stay is for a folder that holds what the changes did not put there.
	stay
	lost
)

type step struct {
	Change
	outcome outcome
}

// Plan works out how to take back changes, given in the order made. It writes nothing.
func (s *Store) Plan(ctx context.Context, changes []Change) (Plan, error) {
	net, interrupted := join(changes)
	aliases := aliasesIn(net)
	var steps []*step
	byPath := map[string]*step{}
	for _, c := range net {
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		now := s.peek(c.Path)
		if aliases[c.Path] {
			now = State{}
		}
		if now.same(c.Before) || c.cancelsOut() && !interrupted[c.Path] {
			continue
		}
		next := &step{Change: Change{c.Path, now, c.Before}}
		if _, err := s.Content(c.Before); errors.Is(err, errLost) {
			next.outcome = lost
		} else if err != nil {
			return Plan{}, err
		} else if interrupted[c.Path] || !now.same(c.After) || now.kind == other {
			next.outcome = conflict
		}
		steps, byPath[c.Path] = append(steps, next), next
	}
	checkHardLinks(steps)
	checkFolders(steps, byPath)

	var plan Plan
	for _, step := range steps {
		switch step.outcome {
		case restore:
			plan.Restore = append(plan.Restore, step.Change)
		case conflict:
			plan.Conflicts = append(plan.Conflicts, step.Change)
		case lost:
			plan.Lost = append(plan.Lost, step.Path)
		}
	}
	return plan, nil
}

// aliasesIn finds the old names of what was renamed only in case. On a file system that ignores
// case, the old name seems to exist already, and undo would delete the only copy by its new name.
func aliasesIn(net []Change) map[string]bool {
	created := map[string]string{}
	for _, c := range net {
		if !c.Before.Exists() && c.After.Exists() {
			created[strings.ToLower(c.Path)] = c.Path
		}
	}
	aliases := map[string]bool{}
	for _, c := range net {
		if twin, ok := created[strings.ToLower(c.Path)]; ok && !c.After.Exists() {
			old, _ := os.Lstat(c.Path)
			renamed, _ := os.Lstat(twin)
			aliases[c.Path] = os.SameFile(old, renamed)
		}
	}
	return aliases
}

// inPlace reports whether a change rewrites a file under all of its several names.
func (c Change) inPlace() bool { return c.Before.inode != 0 && c.Before.inode == c.After.inode }

// checkHardLinks makes a hard-linked file a conflict unless all its names are to be restored to the same state.
func checkHardLinks(steps []*step) {
	first, disputed := map[uint64]*step{}, map[uint64]bool{}
	for _, step := range steps {
		if inode := step.Before.inode; step.inPlace() {
			if first[inode] == nil {
				first[inode] = step
			}
			disputed[inode] = disputed[inode] || step.outcome != restore || step.After != first[inode].After
		}
	}
	for _, step := range steps {
		if step.inPlace() && disputed[step.Before.inode] {
			step.outcome = max(step.outcome, conflict)
		}
	}
}

// checkFolders holds back the removal of a folder that will not be empty, and
// the making of anything in a folder that will not be there.
func checkFolders(steps []*step, byPath map[string]*step) {
	for _, step := range slices.Backward(steps) {
		if !step.Before.IsFolder() || step.After.IsFolder() {
			continue
		}
		held, _ := os.ReadDir(step.Path)
		for _, entry := range held {
			if inner := byPath[filepath.Join(step.Path, entry.Name())]; inner != nil && !inner.After.Exists() {
				step.outcome = max(step.outcome, inner.outcome)
			} else {
				step.outcome = max(step.outcome, stay)
			}
		}
		if step.outcome == stay && step.After.Exists() {
			step.outcome = conflict
		}
	}
	for _, step := range steps {
		if step.Before.Exists() {
			continue
		}
		dir := filepath.Dir(step.Path)
		if outer := byPath[dir]; outer != nil && outer.outcome == restore {
			if outer.After.IsFolder() {
				continue
			}
		} else if kindAt(dir) == folder {
			continue
		}
		step.outcome = max(step.outcome, conflict)
	}
}
