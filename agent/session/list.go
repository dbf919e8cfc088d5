package session

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
)

// spotChecks is how many logs beyond those needed are compared with the index.
// Overwriting a log by hand leaves no other trace.
const spotChecks = 50

// Recent returns up to limit of a workspace's conversations, the last used first.
func (s Store) Recent(workspace string, limit int) ([]Summary, error) {
	return s.RecentWhere(workspace, limit, func(Summary) bool { return true })
}

// RecentWhere is Recent for those that match.
func (s Store) RecentWhere(workspace string, limit int, matches func(Summary) bool) ([]Summary, error) {
	here := keyOf(workspace)
	return s.newest(limit,
		func(e entry) bool { return e.workspace == here && e.script == 0 },
		func(summary Summary) bool {
			return summary.Workspace == workspace && summary.Title != "" && matches(summary)
		})
}

// LastRun finds the last run of a workflow that was launched in dir. If run has no arguments, any will do.
func (s Store) LastRun(dir string, run event.Workflow) (Summary, bool, error) {
	script, args, anyArgs := keyOf(dir, run.File), keyOf(run.Args...), len(run.Args) == 0
	found, err := s.newest(1,
		func(e entry) bool { return e.script == script && (anyArgs || e.args == args) },
		func(summary Summary) bool {
			earlier := summary.Workflow
			return earlier != nil && summary.Dir == dir && earlier.File == run.File && (anyArgs || slices.Equal(earlier.Args, run.Args))
		})
	if len(found) == 0 {
		return Summary{}, false, err
	}
	return found[0], true, nil
}

// Where returns up to limit of the sessions that match, the last used first.
// It opens every log, and changes nothing.
func (s Store) Where(limit int, matches func(Summary) bool) ([]Summary, error) {
	all, err := s.scan()
	return first(limit, all, matches), err
}

// All is Where with no limit, and brings the index up to date.
func (s Store) All(matches func(Summary) bool) ([]Summary, error) {
	began := time.Now()
	all, err := s.scan()
	s.reindex(all, began)
	return first(len(all), all, matches), err
}

func first(limit int, all []Summary, matches func(Summary) bool) (found []Summary) {
	for _, summary := range all {
		if len(found) != limit && summary.hasLog() && matches(summary) {
			found = append(found, summary)
		}
	}
	return found
}

// Find returns the one session whose id is, or starts with, prefix. If several
// do, one in workspace is preferred, unless that is empty.
func (s Store) Find(prefix, workspace string) (Summary, error) {
	if err := CheckID(prefix); err != nil {
		return Summary{}, err
	}
	if exact := s.Describe(prefix); exact.hasLog() {
		return exact, nil
	}
	start := []byte(prefix)
	found, err := s.newest(math.MaxInt,
		func(e entry) bool { return bytes.HasPrefix(e.id, start) },
		func(summary Summary) bool { return strings.HasPrefix(summary.ID, prefix) })
	if err != nil {
		return Summary{}, err
	}
	if local := first(len(found), found, func(m Summary) bool { return m.Workspace == workspace }); workspace != "" && len(local) > 0 {
		found = local
	}
	switch len(found) {
	case 0:
		return Summary{}, fmt.Errorf("no session has an id that starts with %q; agent sessions lists them", prefix)
	case 1:
		return found[0], nil
	default:
		return Summary{}, fmt.Errorf("%d sessions have ids that start with %q, such as %s and %s; give more of the id",
			len(found), prefix, found[0].ID, found[1].ID)
	}
}

// newest gives what Where would. likely must hold for the entry of each session that matches.
func (s Store) newest(limit int, likely func(entry) bool, matches func(Summary) bool) ([]Summary, error) {
	if found, trusted := s.lookUp(limit, likely, matches); trusted {
		return found, nil
	}
	all, err := s.All(matches)
	return all[:min(limit, len(all))], err
}

// lookUp gives up as soon as a log contradicts the index.
func (s Store) lookUp(limit int, likely func(entry) bool, matches func(Summary) bool) (found []Summary, trusted bool) {
	began := time.Now()
	all, usable := s.indexed()
	if !usable || limit < 1 {
		return nil, usable
	}
	seen, checked := map[string]bool{}, 0
	// A session that was last used before cutoff cannot be among those found.
	cutoff := int64(math.MinInt64)
	for e := range all.backward() {
		if e.until < cutoff && checked >= spotChecks || e.workspace != 0 && !likely(e) || seen[string(e.id)] {
			continue
		}
		id := string(e.id)
		seen[id] = true
		overwritten := func(used time.Time) bool { return used.UnixNano() > e.until && used.Before(began) }
		if len(found) == limit {
			checked++
			if info, err := os.Stat(s.path(id)); err != nil || info.ModTime().UnixNano() < cutoff && !overwritten(info.ModTime()) {
				continue
			}
		}
		summary := s.Describe(id)
		if !summary.hasLog() {
			continue
		}
		if overwritten(summary.Updated) || e.workspace != 0 && summary.Workspace != "" && e.workspace != keyOf(summary.Workspace) {
			return nil, false
		}
		if matches(summary) {
			at, _ := slices.BinarySearchFunc(found, summary, lastUsedFirst)
			if found = slices.Insert(found, at, summary); len(found) >= limit {
				found, cutoff = found[:limit], found[limit-1].Updated.UnixNano()
			}
		}
	}
	return found, true
}
