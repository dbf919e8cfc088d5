package headless

import (
	"encoding/json"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/session"
)

// The types of this file are the lines of --output jsonl. Programs rely on them (see
// docs/scripting.md), so they stand apart from the log's: a field may be added, but not changed.

type header struct {
	Type string `json:"type"`
	Time string `json:"time"`
	// Agent is empty for the main agent.
	Agent string `json:"agent"`
}

func headerOf(kind, agent string) header {
	return header{kind, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), agent}
}

type sessionEvent struct {
	header
	Session string `json:"session"`
}

type textEvent struct {
	header
	Text string `json:"text"`
}

type replyEvent struct {
	header
	Model     string      `json:"model"`
	Text      string      `json:"text"`
	Reasoning string      `json:"reasoning"`
	Calls     []askedCall `json:"calls"`
	Usage     usage       `json:"usage"`
}

type askedCall struct {
	ID      string          `json:"id"`
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args"`
	Invalid string          `json:"invalid_args,omitempty"`
}

type callEvent struct {
	header
	ID      string `json:"id"`
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
	Parent  string `json:"parent"`
}

type callEndEvent struct {
	callEvent
	Status  event.CallStatus `json:"status"`
	OK      bool             `json:"ok"`
	Result  string           `json:"result"`
	Changed []string         `json:"changed"`
}

type retryEvent struct {
	header
	Error string  `json:"error"`
	Delay float64 `json:"delay"`
	Model string  `json:"model"`
}

// stream writes an event's line, if it has one. The pieces of a reply have none, since a secret could span two.
func (u *UI) stream(ev event.Event, bill session.Bill) {
	if ev.Seq > 0 {
		u.announceSession()
	}
	text := func(kind, text string) { writeLine(u, textEvent{headerOf(kind, ev.Agent), u.mask(text)}) }
	call := func(kind string, call event.Call) callEvent {
		return callEvent{headerOf(kind, ev.Agent), call.ID, u.mask(call.Name), u.mask(call.Subject), call.Parent}
	}
	switch data := ev.Data.(type) {
	case event.Prompt:
		text("prompt", data.Text)
	case event.Reply:
		message := data.Message
		reply := replyEvent{
			header:    headerOf("reply", ev.Agent),
			Model:     message.Author,
			Text:      u.mask(message.Text()),
			Reasoning: u.mask(message.Reasoning()),
			Calls:     []askedCall{},
			Usage:     usageOf(bill),
		}
		for _, part := range message.Calls() {
			args, invalid := u.secrets().Arguments(part.Args)
			reply.Calls = append(reply.Calls, askedCall{part.ID, u.mask(part.Name), args, invalid})
		}
		writeLine(u, reply)
	case event.CallStart:
		writeLine(u, call("call_start", data.Call))
	case event.CallEnd:
		writeLine(u, callEndEvent{
			callEvent: call("call_end", data.Call),
			Status:    data.Status,
			OK:        !data.Result.Failed,
			Result:    u.mask(data.Result.Text),
			Changed:   u.changed(data.Changes),
		})
	case event.Compacted:
		text("compacted", data.Summary)
	case event.Retry:
		writeLine(u, retryEvent{headerOf("retry", ev.Agent), u.mask(data.Err.Error()), data.Delay.Seconds(), data.Next})
	case event.Notice:
		if data.Warning {
			text("warning", data.Text)
		} else {
			text("notice", data.Text)
		}
	}
}

// announceSession lets a program resume the session even if this run is killed.
func (u *UI) announceSession() {
	if id := u.host.Session().Log().ID(); id != u.tally.session {
		u.tally.session = id
		writeLine(u, sessionEvent{headerOf("session", ""), id})
	}
}

// streamOutput passes on what a script or a command prints, in whole lines, so that no secret is cut in two.
func (u *UI) streamOutput(text []byte) {
	if u.output == nil {
		u.output = u.secrets().Writer(outputEvents{u})
	}
	_, _ = u.output.Write(text) // Err reports it
}

func (u *UI) flushOutput() {
	if u.output != nil {
		_ = u.output.Flush()
	}
}

type outputEvents struct{ ui *UI }

func (o outputEvents) Write(lines []byte) (int, error) {
	if len(lines) > 0 {
		writeLine(o.ui, textEvent{headerOf("output", ""), o.ui.mask(string(lines))})
	}
	return len(lines), nil
}
