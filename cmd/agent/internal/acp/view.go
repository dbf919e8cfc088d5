package acp

import (
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/paths"
)

// flushDelay is how long streamed text and output wait for more.
const flushDelay = 25 * time.Millisecond

// view turns a session's events into the editor's updates.
type view struct {
	dirs   paths.Dirs
	client client
	// mask hides secrets in what the gate has not masked, since a client may log all that it gets.
	mask func(string) string
	// kindOf gives the kind of a tool, as editors name it.
	kindOf func(tool string) sdk.ToolKind

	mu    sync.Mutex
	out   outbox
	timer *time.Timer
	calls calls
	// drafts are the calls of the reply under way.
	drafts []*draft
	// activities holds what each agent is busy with, the innermost last.
	activities map[string][]sdk.ToolCallId
	// reply holds the streams of the reply under way, by voice.
	reply [2]stream
	// lateNotices holds the notices that came within a reply, which they must not split.
	lateNotices []string
	// quoting is set if the last text was a notice.
	quoting bool
	// cutOff is set if the last reply reached the limit of tokens.
	cutOff bool
}

func newView(editor *sdk.Connection, client client) *view {
	// acpx keeps up without pings, and would show each as an error.
	out := outbox{editor: editor, noPings: client.name == "acpx"}
	activities := map[string][]sdk.ToolCallId{}
	return &view{out: out, client: client, calls: newCalls(), mask: strings.Clone, activities: activities}
}

// change lets draw add updates, and sees to it that they are sent soon.
func (v *view) change(draw func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	draw()
	if v.timer == nil {
		v.timer = time.AfterFunc(flushDelay, v.flush)
	}
}

func (v *view) flush() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.timer != nil {
		v.timer.Stop()
		v.timer = nil
	}
	v.out.sendText()
	v.sendOutput()
}

func (v *view) update(update sdk.SessionUpdate) { v.change(func() { v.out.send(update) }) }

// discard drops what is held back.
func (v *view) discard() {
	v.change(func() { v.out = outbox{editor: v.out.editor, noPings: v.out.noPings} })
}

// release sends what was held back, now that the editor knows the session.
func (v *view) release(id sdk.SessionId) {
	v.change(func() {
		v.out.session = id
		for _, update := range v.out.held {
			v.out.transmit(update)
		}
		v.out.held = nil
		v.out.sendText()
	})
}

// Emit implements frontend.UI.
func (t *thread) Emit(ev event.Event) {
	t.change(func() { t.apply(ev) })
	switch ev.Data.(type) {
	case event.CallStart, event.CallEnd: // an answer or a plan may have changed the mode
		t.sendSettings()
	}
}

func (v *view) apply(ev event.Event) {
	main := ev.Agent == ""
	switch data := ev.Data.(type) {
	case event.Delta:
		if main {
			v.stream(data)
		}
	case event.Reply:
		v.calls.expect(ev.Agent, data.Message.Calls())
		if main {
			v.settleDrafts(data)
			v.endReply(data.Stop)
		} else {
			v.showStep(ev.Agent, data)
		}
	case event.Draft:
		if main {
			v.showDraft(data)
		}
	case event.Activity:
		v.showActivity(ev.Agent, data)
	case event.Retry:
		// It is sent as a thought, so that it does not split the answer.
		v.out.paragraph(thought)
		v.out.write(thought, plain(v.mask(transcript.RetryLine(data)))+"\n\n")
		if main {
			v.settleDrafts(event.Reply{})
			v.reply[speech].rewind()
			v.reply[thought].rewind()
		}
	case event.CallStart:
		v.startCall(ev.Agent, data)
	case event.Output:
		v.addOutput(ev.Agent, data)
	case event.CallEnd:
		v.endCall(ev.Agent, data)
	case event.Notice:
		v.notice(data)
	}
}

func (v *view) stream(delta event.Delta) {
	voice := speech
	if delta.Reasoning {
		voice = thought
	}
	s := &v.reply[voice]
	if s.shown.Len() == 0 {
		v.out.paragraph(voice)
	}
	fresh, differs := s.add(delta.Text)
	if differs {
		v.restart(voice)
	}
	v.out.write(voice, fresh)
	v.quoting = false
}

// restart tells the reader that the text above is void, since the protocol cannot take it back.
func (v *view) restart(voice voice) {
	if voice == speech {
		v.out.write(speech, "\n\n> That reply broke off. It begins again:\n\n")
	}
}

func (v *view) endReply(stop llm.Stop) {
	// A retry may have ended with less text than was already shown.
	if s := &v.reply[speech]; s.received < s.shown.Len() && stop == llm.StopEnd && s.received > 0 {
		v.restart(speech)
		v.out.write(speech, s.shown.String()[:s.received])
	}
	v.reply, v.cutOff = [2]stream{}, stop == llm.StopLength
	for _, text := range v.lateNotices {
		v.quote(text)
	}
	v.lateNotices = nil
}

func (v *view) wasCutOff() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.cutOff
}

// endJob closes what a job has left open, and sends everything.
func (v *view) endJob() {
	v.change(func() {
		v.endReply("")
		v.settleDrafts(event.Reply{})
		v.abandonCalls()
	})
	v.flush()
}

// beginJob drops the pending paragraph break, since the user's message already separates two replies.
// The break after a notice is kept, or the reply would join its quotation.
func (v *view) beginJob() {
	v.change(func() {
		if !v.quoting {
			v.out.unended = nil
		}
	})
}

func (v *view) notify(text string, warning bool) {
	v.change(func() { v.notice(event.Notice{Text: text, Warning: warning}) })
}

func (v *view) notice(notice event.Notice) {
	notice.Text = v.mask(notice.Text)
	switch {
	case strings.TrimSpace(notice.Text) == "":
	case notice.Warning && v.client.hasNotices:
		warning := sdk.SessionUpdateNotice{Severity: sdk.NoticeSeverityWarning, Title: render.Safe(clip(notice.Text))}
		v.out.send(sdk.SessionUpdate{Notice: &warning})
	case v.reply[speech].shown.Len() > 0:
		v.lateNotices = append(v.lateNotices, notice.Text)
	default:
		v.quote(notice.Text)
	}
}

// quote sets the agent's own words off from the model's.
func (v *view) quote(text string) {
	if v.quoting && v.out.unended != nil && *v.out.unended == speech {
		v.out.write(speech, "  \n")
	} else {
		v.out.paragraph(speech)
	}
	v.out.write(speech, "> "+strings.ReplaceAll(plain(strings.TrimSpace(text)), "\n", "  \n> "))
	v.quoting = true
}

// PrintAnswer implements frontend.UI.
func (v *view) PrintAnswer(text string) {
	v.change(func() {
		v.out.paragraph(speech)
		v.out.write(speech, v.mask(text))
		v.quoting = false
	})
}

// Print implements frontend.UI.
func (v *view) Print(text string) { v.PrintAnswer(fenced("", render.Safe(text))) }

// PrintDiff implements frontend.UI.
func (v *view) PrintDiff(diff string) { v.PrintAnswer(fenced("diff", render.Safe(diff))) }

// Width implements frontend.UI.
func (*view) Width() int { return 0 }

// stream is text that has been shown as it came, and may come again after a retry.
type stream struct {
	shown strings.Builder
	// received is how much of shown the present try has given.
	received int
}

func (s *stream) rewind() { s.received = 0 }

// add returns what there is to show of a piece. If the try differs from what
// was shown, that is the try from its start.
func (s *stream) add(piece string) (fresh string, differs bool) {
	shown := s.shown.String()
	repeated := min(len(piece), len(shown)-s.received)
	fresh = piece[repeated:]
	differs = piece[:repeated] != shown[s.received:s.received+repeated]
	if differs {
		fresh = shown[:s.received] + piece
		s.shown.Reset()
	}
	s.shown.WriteString(fresh)
	s.received += len(piece)
	return fresh, differs
}
