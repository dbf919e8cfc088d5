package session

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrc/agent/event"
)

// batchSize is how many logs are opened side by side before it is checked whether enough have matched.
const batchSize = 64

// Recent returns up to limit of a workspace's conversations, the last used first.
func (s Store) Recent(workspace string, limit int) ([]Summary, error) {
	return s.RecentWhere(workspace, limit, func(Summary) bool { return true })
}

// RecentWhere is Recent for those that match.
func (s Store) RecentWhere(workspace string, limit int, matches func(Summary) bool) ([]Summary, error) {
	belongs := BelongsTo(workspace)
	return s.Where(limit, func(summary Summary) bool {
		return belongs(summary) && summary.Title != "" && matches(summary)
	})
}

// LastRun finds the last run of a workflow that was launched in dir. If run has no arguments, any will do.
func (s Store) LastRun(dir string, run event.Workflow) (Summary, bool, error) {
	found, err := s.Where(1, func(summary Summary) bool {
		earlier := summary.Workflow
		if earlier == nil || summary.Dir != dir || earlier.File != run.File {
			return false
		}
		return len(run.Args) == 0 || slices.Equal(earlier.Args, run.Args)
	})
	if len(found) == 0 {
		return Summary{}, false, err
	}
	return found[0], true, nil
}

// Where returns up to limit of the sessions that match, the last used first.
// It opens the logs in that order, and stops when it has enough.
func (s Store) Where(limit int, matches func(Summary) bool) ([]Summary, error) {
	ids, err := s.folders()
	if err != nil {
		return nil, err
	}
	var found []Summary
	for batch := range slices.Chunk(s.byLastUse(ids), batchSize) {
		found = append(found, matching(s.describeAll(batch), matches)...)
		if len(found) >= limit {
			return found[:limit], nil
		}
	}
	return found, nil
}

// LogPath is where the log of a session lies.
func (s Store) LogPath(id string) string { return s.path(id) }

// All is Where with no limit.
func (s Store) All(matches func(Summary) bool) ([]Summary, error) {
	all, err := s.scan()
	return matching(all, matches), err
}

// byLastUse sorts ids, the last used first, without opening their logs.
func (s Store) byLastUse(ids []string) []string {
	summaries := make([]Summary, len(ids))
	inParallel(len(ids), func(i int) {
		summaries[i].ID = ids[i]
		if info, err := os.Stat(s.path(ids[i])); err == nil {
			summaries[i].Updated = info.ModTime()
		}
	})
	slices.SortFunc(summaries, lastUsedFirst)
	sorted := make([]string, len(ids))
	for i, summary := range summaries {
		sorted[i] = summary.ID
	}
	return sorted
}

// matching returns those that have a log and match.
func matching(all []Summary, matches func(Summary) bool) (found []Summary) {
	for _, summary := range all {
		if summary.hasLog() && matches(summary) {
			found = append(found, summary)
		}
	}
	return found
}

// Find returns the one session whose id is, or starts with, prefix, or else whose name it is.
// If several fit, one in workspace is preferred, unless that is empty.
func (s Store) Find(prefix, workspace string) (Summary, error) {
	if CheckID(prefix) != nil {
		return s.findNamed(prefix, workspace)
	}
	if exact := s.Describe(prefix); exact.hasLog() {
		return exact, nil
	}
	ids, err := s.folders()
	if err != nil {
		return Summary{}, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	found := preferLocal(matching(s.describeAll(ids), Summary.hasLog), workspace)
	switch len(found) {
	case 0:
		return s.findNamed(prefix, workspace)
	case 1:
		return found[0], nil
	default:
		return Summary{}, fmt.Errorf("%d sessions have ids that start with %q, such as %s and %s; give more of the id",
			len(found), prefix, found[0].ID, found[1].ID)
	}
}

// preferLocal returns the sessions of a workspace, or all of them if it has none.
func preferLocal(found []Summary, workspace string) []Summary {
	if local := matching(found, BelongsTo(workspace)); workspace != "" && len(local) > 0 {
		return local
	}
	return found
}
