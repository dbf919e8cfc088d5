package headless

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/mask"
	"agentrc/internal/paths"
)

// Format is the value of --output.
type Format string

// The formats.
const (
	Text      Format = "text"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
)

// Formats names them all.
func Formats() []string { return []string{string(Text), string(JSON), string(JSONLines)} }

// IsJSON reports whether stdout holds JSON and nothing else.
func (f Format) IsJSON() bool { return f == JSON || f == JSONLines }

// The ways in which a run ends, beside those of a turn.
const (
	Misused    event.Stop = "usage"
	Unapproved event.Stop = "unapproved"
	Exited     event.Stop = "exit"
)

// Ending is how a run ended.
type Ending struct {
	Status int
	Stop   event.Stop
	// Reason is empty if the status is 0.
	Reason string
}

// result is the last thing printed. Programs rely on its fields: see docs/scripting.md.
type result struct {
	// Type tells it from the events of jsonl.
	Type    string          `json:"type,omitempty"`
	OK      bool            `json:"ok"`
	Answer  string          `json:"answer"`
	Value   json.RawMessage `json:"value"`
	Stop    event.Stop      `json:"stop"`
	Error   *string         `json:"error"`
	Session *string         `json:"session"`
	Steps   int             `json:"steps"`
	Changed []string        `json:"changed"`
	Denied  []denial        `json:"denied"`
	Usage   usage           `json:"usage"`
}

type denial struct {
	Tool    string           `json:"tool"`
	Subject string           `json:"subject"`
	Status  event.CallStatus `json:"status"`
	Reason  string           `json:"reason"`
}

type usage struct {
	Input      int      `json:"input"`
	Output     int      `json:"output"`
	CacheRead  int      `json:"cache_read"`
	CacheWrite int      `json:"cache_write"`
	Cost       *float64 `json:"cost"`
}

func usageOf(bill session.Bill) usage {
	return usage{bill.Input, bill.Output, bill.CacheRead, bill.CacheWrite, bill.Dollars()}
}

// tally adds up the events of this run. A resumed session's past is not among them.
type tally struct {
	steps   int
	bill    session.Bill
	changes []checkpoint.Change
	denied  []denial
	// session is the id of the last one that was written to.
	session string
}

func (u *UI) count(ev event.Event, bill session.Bill) {
	t := &u.tally
	t.bill = t.bill.Plus(bill)
	switch data := ev.Data.(type) {
	case event.Reply:
		t.steps++
	case event.CallEnd:
		t.changes = append(t.changes, data.Changes...)
		if data.Status == event.Denied || data.Status == event.Declined || data.Status == event.Unasked {
			t.denied = append(t.denied, denial{u.mask(data.Name), u.mask(data.Subject), data.Status, u.mask(data.Result.Text)})
		}
	case event.Changed:
		t.changes = append(t.changes, data.Changes...)
	case event.Reverted:
		t.changes = append(t.changes, data.Changes...)
	case event.Undone:
		t.changes = append(t.changes, data.Changes...)
	case event.Redone:
		t.changes = append(t.changes, data.Changes...)
	}
}

// changed lists the files that differ in the end, as a program in the launch folder would open them.
func (u *UI) changed(changes []checkpoint.Change) []string {
	names := []string{}
	isFile := func(state checkpoint.State) bool { return state.Exists() && !state.IsFolder() }
	for _, change := range checkpoint.Shown(changes) {
		if !isFile(change.Before) && !isFile(change.After) {
			continue
		}
		path, dirs := change.Path, u.host.Dirs
		if relative, err := filepath.Rel(dirs.Dir, path); err == nil && paths.Within(dirs.Workspace, path) {
			path = relative
		}
		names = append(names, u.mask(path))
	}
	return names
}

// Finish prints the result, if the format has one. The host must have been closed.
func (u *UI) Finish(ending Ending) {
	if !u.Format.IsJSON() {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.flushOutput()
	last := result{
		OK:      ending.Status == 0,
		Answer:  u.mask(strings.TrimSuffix(u.held.String(), "\n")),
		Stop:    ending.Stop,
		Steps:   u.tally.steps,
		Changed: u.changed(u.tally.changes),
		Denied:  append([]denial{}, u.tally.denied...),
		Usage:   usageOf(u.tally.bill),
	}
	if u.Format == JSONLines {
		last.Type = "result"
	}
	if last.OK && u.value != nil {
		last.Value = u.secrets().JSON(u.value)
	} else if !last.OK {
		last.Error = new(u.mask(ending.Reason))
	}
	if u.host != nil && u.host.Agent() != nil && u.host.Session().Log().Saved() {
		last.Session = new(u.host.Session().Log().ID())
	}
	writeLine(u, last)
}

// writeLine writes one line of JSON, at once.
func writeLine[T any](u *UI, value T) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		u.writeErr = err
		return
	}
	_ = u.toStdout(line.Bytes()) // Err reports it
}

func (u *UI) secrets() *mask.Masker {
	if u.host == nil {
		return &mask.Masker{}
	}
	return u.host.Secrets()
}

func (u *UI) mask(text string) string { return u.secrets().Mask(text) }
