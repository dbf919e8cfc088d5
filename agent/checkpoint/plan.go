package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Plan is how to take changes back. In each change, Before is the path as it
// is now and After is as it will be.
type Plan struct {
	Restore []Change
	// Unsure are the paths that changed while a call ran, and may hold someone else's work.
	Unsure []Change
	// Conflicts are the paths that someone else changed between or after the calls, or has put something in the way of.
	Conflicts []Change
	// Lost are the paths whose old content was not kept, or has been pruned.
	Lost []string
}

// outcome is what becomes of a step of a plan. A greater one is worse.
type outcome uint8

const (
	restore outcome = iota
	unsure
	conflict
	// stay is for a folder that holds what the changes did not put there, and for git's objects.
	stay
	lost
)

type step struct {
	Change
	outcome outcome
}

// Plan works out how to take back changes, given in the order made. It writes nothing.
func (s *Store) Plan(ctx context.Context, changes []Change) (Plan, error) {
	net, theirs := join(changes, s.equal)
	aliases := aliasesIn(net)
	var steps []*step
	byPath := map[string]*step{}
	for _, c := range net {
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		now := s.look(c.Path, c.After, c.Before).State
		if aliases[c.Path] {
			now = State{}
		}
		between, interrupted := theirs[c.Path]
		// What someone else saved, and a later call deleted, is what comes back.
		if interrupted && between.hasContent() && !c.After.Exists() && !now.Exists() {
			c.Before, interrupted = between, false
		}
		if next := s.stepFor(c, now, interrupted); next != nil {
			steps, byPath[c.Path] = append(steps, next), next
		}
	}
	if err := s.checkContents(steps); err != nil {
		return Plan{}, err
	}
	checkHardLinks(steps)
	checkFolders(steps, byPath)
	checkGitFolders(steps, byPath)
	checkFolders(steps, byPath)

	var plan Plan
	for _, step := range steps {
		switch step.outcome {
		case restore:
			plan.Restore = append(plan.Restore, step.Change)
		case unsure:
			plan.Unsure = append(plan.Unsure, step.Change)
		case conflict:
			plan.Conflicts = append(plan.Conflicts, step.Change)
		case lost:
			plan.Lost = append(plan.Lost, step.Path)
		}
	}
	return plan, nil
}

// stepFor judges one path by itself. It returns nil if there is nothing to take back.
func (s *Store) stepFor(c Change, now State, interrupted bool) *step {
	if now.same(c.Before) || c.cancelsOut() && !interrupted {
		return nil
	}
	next := &step{Change: c.between(now, c.Before)}
	asLeft := now.same(c.After) || now.IsFile() && s.sameIndex(c.Path, c.Path, s.objects.path(c.After.id))
	switch {
	case !asLeft && !interrupted && s.equal(c.Path, c.Before, c.After):
		return nil // only someone else has really changed it
	case interrupted || !asLeft || now.kind == other:
		next.outcome = conflict
	case c.Unsure && now.Exists():
		next.outcome = unsure
	}
	return next
}

// checkContents finds the steps whose content is neither saved nor at a path that the plan changes, as after a move.
func (s *Store) checkContents(steps []*step) error {
	inPlace := map[string]bool{}
	for _, step := range steps {
		if step.outcome == restore && step.Before.hasContent() {
			inPlace[step.Before.id] = true
		}
	}
	for _, step := range steps {
		if inPlace[step.After.id] {
			continue
		}
		saved, err := s.has(step.After)
		if err != nil {
			return err
		}
		if !saved {
			step.outcome = lost
		}
	}
	return nil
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
		if outer := byPath[dir]; outer != nil && outer.outcome <= unsure {
			if outer.After.IsFolder() {
				if !outer.Before.IsFolder() {
					step.outcome = max(step.outcome, outer.outcome)
				}
				continue
			}
		} else if kindAt(dir) == folder {
			continue
		}
		step.outcome = max(step.outcome, conflict)
	}
}
