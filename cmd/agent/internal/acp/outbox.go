package acp

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	// maxChunk keeps a message under maxLine, although JSON may spell a byte with six.
	maxChunk = 256 << 10
	// A burst is that many updates within burstTime.
	burst     = 500
	burstTime = 3 * time.Second
)

// voice says whose text a chunk is.
type voice int

const (
	speech voice = iota
	thought
	user
)

func (v voice) chunk(content sdk.ContentBlock) sdk.SessionUpdate {
	switch v {
	case thought:
		return sdk.UpdateAgentThought(content)
	case user:
		return sdk.UpdateUserMessage(content)
	default:
		return sdk.UpdateAgentMessage(content)
	}
}

// outbox sends one session's updates in order. It joins pieces of text and paces
// bursts, since a client on the same SDK hangs up once it is 1,024 notifications behind.
type outbox struct {
	editor *sdk.Connection
	// session is empty, and updates are held, until the editor knows the session.
	session sdk.SessionId
	held    []sdk.SessionUpdate

	voice voice
	text  strings.Builder
	// unended is the voice of the last update if that was text within a paragraph.
	unended *voice

	// unpaced counts the updates since paced. noPings turns pacing off.
	unpaced int
	paced   time.Time
	noPings bool
}

func (o *outbox) write(v voice, text string) {
	if text == "" {
		return
	}
	if v != o.voice {
		o.sendText()
	}
	o.voice, o.unended = v, &v
	o.text.WriteString(text)
	if o.text.Len() >= maxChunk {
		o.sendText()
	}
}

// paragraph keeps what comes next apart from the text before it, which an editor would join it to.
func (o *outbox) paragraph(v voice) {
	if o.unended != nil && *o.unended == v {
		o.write(v, "\n\n")
	}
	o.unended = nil
}

func (o *outbox) sendText() {
	for text := o.text.String(); text != ""; {
		size := min(len(text), maxChunk)
		for size < len(text) && size > maxChunk-utf8.UTFMax && !utf8.RuneStart(text[size]) {
			size--
		}
		o.transmit(o.voice.chunk(sdk.TextBlock(text[:size])))
		text = text[size:]
	}
	o.text.Reset()
}

func (o *outbox) send(update sdk.SessionUpdate) {
	o.sendText()
	o.transmit(update)
}

func (o *outbox) transmit(update sdk.SessionUpdate) {
	if o.session == "" {
		o.held = append(o.held, update)
		return
	}
	notification := sdk.SessionNotification{SessionId: o.session, Update: update}
	// An editor that has left ends the run, through the wire.
	_ = o.editor.SendNotification(context.Background(), sdk.ClientMethodSessionUpdate, notification)
	o.pace()
}

// pace lets the editor catch up after a burst, such as a replay. The SDK's client answers a
// request, if only with "no such method", once it has dealt with what came before.
func (o *outbox) pace() {
	if o.unpaced == 0 {
		o.paced = time.Now()
	}
	o.unpaced++
	if o.unpaced < burst || o.noPings {
		return
	}
	if time.Since(o.paced) < burstTime {
		ctx, cancel := context.WithTimeout(context.Background(), burstTime)
		defer cancel()
		_ = o.editor.SendRequestNoResult(ctx, "_agent/ping", struct{}{})
		o.noPings = ctx.Err() != nil
	}
	o.unpaced = 0
}
