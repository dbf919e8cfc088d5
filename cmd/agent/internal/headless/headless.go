// Package headless is the front end for scripts: the answer goes to stdout, as text or
// JSON, all else to stderr, and as a rule nobody is asked anything.
package headless

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/agent/subagent"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/mask"
)

// progressWidth bounds a line about a call.
const progressWidth = 160

// UI implements frontend.UI.
type UI struct {
	Stdout, Stderr io.Writer
	// Terminal says that Stdout is one. Anywhere else the answer is passed on unchanged.
	Terminal bool
	// Watched says that Stderr is one, so that someone wants to know what takes so long.
	Watched bool
	// Asker, if set, puts questions to a user. Without one they fail with event.ErrNobody.
	Asker  Asker
	Format Format
	// Abort, if set, ends a run whose events nobody reads any longer.
	Abort func(error)

	host   *host.Host
	schema *subagent.Schema

	mu           sync.Mutex
	unasked      []event.CallEnd
	unaskedEdits event.UnaskedEdits
	writeErr     error
	// held is what plain text would have put on stdout, and value the last answer that fits the schema.
	held   strings.Builder
	value  json.RawMessage
	tally  tally
	output *mask.Writer
	// steps holds the ids of a workflow's steps, which its subagents are named after.
	steps map[string]bool
	// running holds the ids of the calls that are under way, if anyone watches.
	running map[string]bool
}

// Attach names the host whose events follow, before it loads anything.
func (u *UI) Attach(h *host.Host) { u.host = h }

// holdsStdout reports whether stdout is kept for JSON.
func (u *UI) holdsStdout() bool { return u.Format.IsJSON() || u.schema != nil }

// Print writes to stdout.
func (u *UI) Print(text string) {
	if u.Terminal && !u.holdsStdout() {
		text = render.Safe(text)
	}
	_, _ = io.WriteString(u, strings.TrimSuffix(text, "\n")+"\n")
}

// Write writes a script's output to stdout. Err reports its failure too.
func (u *UI) Write(text []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.Format == JSONLines {
		u.streamOutput(text)
	}
	if u.holdsStdout() {
		return u.held.Write(text)
	}
	if err := u.toStdout(text); err != nil {
		return 0, err
	}
	return len(text), nil
}

func (u *UI) toStdout(text []byte) error {
	if u.Terminal {
		text = []byte(render.Safe(render.Uncolored(string(text))))
	}
	_, err := u.Stdout.Write(text)
	if err != nil && u.writeErr == nil {
		u.writeErr = err
		if u.Format == JSONLines && u.Abort != nil {
			u.Abort(err)
		}
	}
	return err
}

// PrintDiff writes a diff that git apply takes.
func (u *UI) PrintDiff(diff string) { u.Print(diff) }

// PrintAnswer implements frontend.UI.
func (u *UI) PrintAnswer(text string) { u.Print(text) }

// Width implements frontend.UI. Output for programs is not wrapped.
func (*UI) Width() int { return 0 }

// Err reports output that could not be written.
func (u *UI) Err() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.writeErr
}

// Emit writes progress to stderr. Replies are not streamed, so a retry shows no text twice.
func (u *UI) Emit(ev event.Event) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.Format.IsJSON() {
		bill := session.BillFor(ev.Data, func(author string, used llm.Usage) bool {
			return u.host.Agent().Model().KnowsCost(author, used)
		})
		u.count(ev, bill)
		if u.Format == JSONLines {
			u.stream(ev, bill)
		}
	}
	if u.Watched && ev.Agent == "" {
		u.showProgress(ev.Data)
	}
	style := render.Style{Width: progressWidth}
	switch data := ev.Data.(type) {
	case event.Reply:
		if text := data.Message.Text(); ev.Agent == "" && text != "" && len(data.Message.Calls()) > 0 {
			fmt.Fprintln(u.Stderr, render.Safe(text))
		}
	case event.CallEnd:
		u.unaskedEdits.Add(data)
		if data.Status == event.Unasked {
			u.unasked = append(u.unasked, data)
		}
		line := transcript.CallLine(style, ev.Agent != "" || data.Parent != "", data)
		if u.steps[ev.Agent] {
			line = "[" + ev.Agent + "] " + strings.TrimSpace(line)
		}
		fmt.Fprintln(u.Stderr, line)
	case event.Step:
		if u.steps == nil {
			u.steps = map[string]bool{}
		}
		u.steps[data.ID] = true
	case event.Retry:
		fmt.Fprintln(u.Stderr, transcript.RetryLine(data))
	case event.Notice:
		fmt.Fprintln(u.Stderr, render.Safe(data.Text))
	}
}

// Replay implements frontend.UI. A script wants only the new answer.
func (*UI) Replay([]event.Event) {}
