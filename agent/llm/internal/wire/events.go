package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"

	"agentrc/agent/llm"
	"agentrc/internal/text"
)

// events reads a stream with one JSON event on a line: server-sent events, or
// Ollama's bare lines. An event that reports an error comes out as that error.
type events struct {
	x     *Exchange
	lines *bufio.Scanner
	seen  bool
	// stray holds the lines since the last event. Google ends a stream with an error in that way.
	stray  []byte
	unread bytes.Buffer
}

func newEvents(x *Exchange) *events {
	lines := bufio.NewScanner(x)
	lines.Buffer(nil, maxEventBytes)
	return &events{x: x, lines: lines}
}

// RecvRaw returns the next event, which is valid until the next call.
func (e *events) RecvRaw() ([]byte, error) {
	for e.lines.Scan() {
		line := bytes.TrimSpace(e.lines.Bytes())
		data, isEvent := bytes.CutPrefix(line, []byte("data:"))
		if e.x.client.API == llm.APIOllama {
			isEvent = bytes.HasPrefix(line, []byte("{"))
		}
		data = bytes.TrimSpace(data)
		switch {
		case !isEvent:
			if len(e.stray) < maxErrorBody && !isFraming(line) {
				e.stray = append(e.stray, text.Head(line, maxErrorBody)...)
			}
		case string(data) == "[DONE]":
			e.x.done = true
			return nil, io.EOF
		case bytes.HasPrefix(data, []byte("{")), bytes.HasPrefix(data, []byte("[{")): // other data is a keep-alive
			e.seen, e.stray = true, nil
			return data, e.check(data)
		}
	}
	switch {
	case e.lines.Err() == bufio.ErrTooLong: //nolint:errorlint // never wrapped
		return nil, e.x.fail(llm.ErrOversize, fmt.Sprintf("an event of the reply is larger than %d MiB", maxEventBytes>>20))
	case e.lines.Err() != nil:
		// Not wrapped, so that it is never taken for the end of the stream.
		return nil, brokenError("the reply was cut off: " + e.lines.Err().Error())
	case reportsError(e.stray):
		return nil, e.x.refusal(0, http.Header{}, e.stray)
	case e.seen || len(e.stray) == 0:
		return nil, io.EOF
	default:
		return nil, e.x.fail(llm.ErrUnreachable, "the answer is not a stream of events: "+string(e.stray))
	}
}

// check returns an error for an event that reports one, or that is too large to decode.
func (e *events) check(event []byte) error {
	if err := text.CheckJSON(event, maxEventValues); err != nil {
		return e.x.fail(llm.ErrOversize, "an event of the reply cannot be read: "+err.Error())
	}
	if reportsError(event) {
		return e.x.refusal(0, nil, event)
	}
	return nil
}

func isFraming(line []byte) bool {
	field, _, _ := bytes.Cut(line, []byte(":"))
	switch string(field) {
	case "", "event", "data", "id", "retry":
		return true
	default:
		return false
	}
}

// Read gives the events as plain data lines, for go-openai.
func (e *events) Read(p []byte) (int, error) {
	if e.unread.Len() == 0 {
		data, err := e.RecvRaw()
		if err != nil {
			return 0, err
		}
		// The library takes an event that opens with this key for an error, even a null one.
		if rest, found := bytes.CutPrefix(data, []byte(`{"error"`)); found {
			data = append([]byte(`{ "error"`), rest...)
		}
		e.unread.Grow(len(data) + len("data: \n"))
		e.unread.WriteString("data: ")
		e.unread.Write(data)
		e.unread.WriteByte('\n')
	}
	return e.unread.Read(p)
}
