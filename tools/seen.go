package tools

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/fingerprint"
)

// View is what one call let the model know of a file's content.
type View struct {
	// Path has its links resolved.
	Path  string            `json:"path"`
	Stamp fingerprint.Stamp `json:"stamp"`
	// Spans are the parts of the text that were shown, or that the model wrote.
	Spans []Span `json:"spans,omitempty"`
	// EditOf is the file as it was before an edit. Whoever knew all of that knows all of this.
	EditOf *View `json:"edit_of,omitempty"`
	// Altered is set if the text was masked, cut or rewritten on its way, so that Spans do not count.
	Altered bool `json:"altered,omitempty"`
}

// Span is the bytes of a text from one offset up to another.
type Span struct {
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Last is set if it goes on to the end of the text.
	Last bool `json:"last,omitempty"`
}

// WholeView says that the model knows all of a file.
func WholeView(path string, stamp fingerprint.Stamp) View {
	return View{Path: path, Stamp: stamp, Spans: []Span{{Last: true}}}
}

// AddView records in the result what it lets the model know.
func (r *Result) AddView(view View) {
	if r.Stamps == nil {
		r.Stamps = map[string]fingerprint.Stamp{}
	}
	r.Stamps[view.Path] = view.Stamp
	r.Views = append(r.Views, view)
}

// Restamp takes the files of the result as they are now.
func (r *Result) Restamp() {
	for i, view := range r.Views {
		stamp := fingerprint.StampAt(view.Path)
		r.Views[i].Stamp, r.Stamps[view.Path] = stamp, stamp
	}
}

// Shown is what the model had in its context when it made a call.
type Shown struct {
	// Views are in the order of their calls.
	Views []View
	// Results holds the text of each result, one of which may be a file as cat printed it.
	Results []string
}

// Seen is what the model knows of files, so that nothing else is overwritten. The zero value knows of none.
type Seen struct {
	// Shown, if set, gives what the model has in its context now.
	Shown func() Shown
	// Exempt is set for the user's own script, which may replace what it has not read.
	Exempt bool

	mu sync.Mutex
	// stamps holds the state in which the model last saw each file, whether or not that is still in its context.
	stamps map[string]fingerprint.Stamp
}

// Record takes the stamps of a result that reached the model.
func (s *Seen) Record(stamps map[string]fingerprint.Stamp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stamps == nil {
		s.stamps = map[string]fingerprint.Stamp{}
	}
	maps.Copy(s.stamps, stamps)
}

// Has reports whether the model has seen the file, in any state.
func (s *Seen) Has(path string) bool { return s.Outdated(path, "") } // "" is the stamp of a missing file

// Outdated reports whether the model saw the file in a state other than now.
func (s *Seen) Outdated(path string, now fingerprint.Stamp) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	then, seen := s.stamps[path]
	return seen && then != now
}

// ErrChanged tells the model that a file is no longer as it saw it.
var ErrChanged = errors.New("it has changed since you last read it; read it again, and keep what was added")

// The other reasons why a file may not be replaced. Each says what to do.
var (
	errUnread = errors.New("it already exists, and you have not read it; " +
		"read it with read_file first, or change part of it with edit_file")
	errInPart  = errors.New("you have read only part of it; read the rest first, or change part of it with edit_file")
	errAltered = errors.New("some of it was masked or left out when you read it, and would be lost; " +
		"change it with edit_file")
	errNotInContext = errors.New("its whole text was not before you when you made this call; " +
		"read it with read_file and wait for the result, or change part of it with edit_file")
)

// CheckWhole returns nil if the model knows all of a file, which now has this stamp and content.
func (s *Seen) CheckWhole(path string, now fingerprint.Stamp, content []byte) error {
	var shown Shown
	if s.Shown != nil {
		shown = s.Shown()
	}
	known := knownOf(shown.Views, path, now)
	switch {
	case isWhole(known.Spans), isAmong(shown.Results, content):
		return nil
	case s.Outdated(path, now):
		return ErrChanged
	case len(content) == 0:
		return nil
	case known.Altered:
		return errAltered
	case len(known.Spans) > 0:
		return errInPart
	case s.Has(path):
		return errNotInContext
	default:
		return errUnread
	}
}

// knownOf adds up the views of one state of a file.
func knownOf(views []View, path string, stamp fingerprint.Stamp) View {
	type state struct {
		path  string
		stamp fingerprint.Stamp
	}
	known := map[state]View{}
	for _, view := range views {
		sum := known[state{view.Path, view.Stamp}]
		switch {
		case view.Altered:
			sum.Altered = true
		case view.EditOf == nil:
			sum.Spans = append(sum.Spans, view.Spans...)
		default:
			before := known[state{view.EditOf.Path, view.EditOf.Stamp}]
			sum = View{Altered: before.Altered} // an edit shifts the parts, so only the whole carries over
			if isWhole(before.Spans) {
				sum = WholeView(view.Path, view.Stamp)
			}
		}
		known[state{view.Path, view.Stamp}] = sum
	}
	return known[state{path, stamp}]
}

func isWhole(spans []Span) bool {
	reached := 0
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return a.From - b.From }) {
		if span.From > reached {
			return false
		}
		if span.Last {
			return true
		}
		reached = max(reached, span.To)
	}
	return false
}

// isAmong wants a result that is the content and no more. One that only
// holds it may show the file as it was before someone shortened it.
func isAmong(results []string, content []byte) bool {
	text := strings.TrimSuffix(string(content), "\n")
	return text != "" && slices.ContainsFunc(results, func(result string) bool {
		return strings.TrimSuffix(result, "\n") == text
	})
}
