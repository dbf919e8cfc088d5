package checkpoint

import (
	"context"
	"os"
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
	// Reasons says, by path, why a conflict is one although nobody else may have changed it. Each completes "since ...".
	Reasons map[string]string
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
	reason  string
	// unsaved is set if the content of After is to be had only from another step's path, and movesBack on that step.
	unsaved, movesBack bool
	// others are the names in a folder that no step removes.
	others []string
}

// holdBack makes a step's outcome at least as bad as that of one that it goes with.
func (s *step) holdBack(other outcome, reason string) {
	other = min(other, conflict)
	if other > s.outcome {
		s.outcome, s.reason = other, reason
	}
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
	s.checkPruned(steps)
	// One step that is held back may hold back others, by any of the checks.
	for before := -1; before < severity(steps); {
		before = severity(steps)
		checkDatabases(steps, byPath)
		checkHardLinks(steps)
		checkFolders(steps, byPath)
		s.checkGitFolders(steps, byPath)
		checkFolders(steps, byPath)
		checkMoves(steps)
	}

	plan := Plan{Reasons: map[string]string{}}
	for _, step := range steps {
		switch step.outcome {
		case restore:
			plan.Restore = append(plan.Restore, step.Change)
		case unsure:
			plan.Unsure = append(plan.Unsure, step.Change)
		case conflict:
			plan.Conflicts = append(plan.Conflicts, step.Change)
			plan.Reasons[step.Path] = step.reason
		case lost:
			plan.Lost = append(plan.Lost, step.Path)
		}
	}
	return plan, nil
}

func severity(steps []*step) (sum int) {
	for _, step := range steps {
		sum += int(step.outcome)
	}
	return sum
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
