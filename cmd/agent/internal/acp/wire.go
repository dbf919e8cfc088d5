package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/internal/text"
)

const (
	// maxLine is the SDK's limit. A line that reached it would end the connection, and every session.
	maxLine = 10 << 20
	// closeTimeout is how long the last answers may take, and the editor to read them.
	closeTimeout = 2 * time.Second
)

// wire lies between the SDK and the editor's streams, so that neither a line
// that is too long nor an editor that has stopped reading holds the agent up.
type wire struct {
	// received is what the SDK reads.
	received *io.PipeReader
	inbound  *io.PipeWriter
	outbound *io.PipeWriter
	// ended has the reason once either stream ends. It is nil for the end of the input.
	ended   chan error
	written chan struct{}

	unanswered atomic.Int64
	answered   chan struct{}
	// admitted signals that a prompt can now be cancelled.
	admitted chan struct{}
	// awaited holds what to do once the editor has been told a new session's id, by that id.
	awaited sync.Map
}

// envelope tells a request from a notification and an answer.
type envelope struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id"`
	Method  string            `json:"method,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

func newWire(out io.Writer) *wire {
	w := &wire{
		ended:    make(chan error, 2),
		written:  make(chan struct{}),
		answered: make(chan struct{}, 1),
		admitted: make(chan struct{}, 1),
	}
	w.received, w.inbound = io.Pipe()
	var sent *io.PipeReader
	sent, w.outbound = io.Pipe()
	go func() {
		defer close(w.written)
		if _, err := io.Copy(out, sent); err != nil {
			sent.CloseWithError(err)
			w.ended <- fmt.Errorf("the editor has stopped listening: %w", err)
		}
	}()
	return w
}

// receive passes the editor's lines on until they end. The SDK is not told of
// the end, since it would drop the requests that it has yet to answer.
func (w *wire) receive(in io.Reader) {
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			w.pass(line)
		}
		if errors.Is(err, io.EOF) {
			w.ended <- nil
			return
		} else if err != nil {
			w.ended <- err
			return
		}
	}
}

func (w *wire) pass(line []byte) {
	var message envelope
	err := json.Unmarshal(line, &message)
	isRequest := message.Method != "" && message.ID != nil && string(message.ID) != "null"
	switch {
	case errors.As(err, new(*json.SyntaxError)):
		w.refuse(nil, sdk.NewParseError(err.Error()))
	case err != nil || message.Method == "" && message.ID == nil:
		w.refuse(nil, &sdk.RequestError{Code: codeInvalidRequest, Message: "a line must hold one JSON-RPC message"})
	case len(line)+1 < maxLine:
		if isRequest {
			w.unanswered.Add(1)
		}
		// The SDK starts each request on a goroutine, so a cancel could overtake its prompt.
		_, err := w.inbound.Write(append(line, '\n'))
		if err == nil && message.Method == sdk.AgentMethodSessionPrompt {
			select {
			case <-w.admitted:
			case <-time.After(closeTimeout): // the SDK has refused it
			}
		}
	case isRequest:
		text := fmt.Sprintf("the message has %.1f MB, and the limit is %d MB; "+
			"attach less, or name the files and let the agent read them", float64(len(line))/(1<<20), maxLine>>20)
		w.refuse(message.ID, &sdk.RequestError{Code: codeInvalidRequest, Message: text})
	case message.Method == "": // whatever waits for this answer gets an error in its place
		tooLong := &sdk.RequestError{Code: codeInternal, Message: "the editor's answer is too long"}
		_, _ = w.inbound.Write(append(text.JSON(envelope{Version: "2.0", ID: message.ID, Error: tooLong}), '\n'))
	}
}

func (w *wire) refuse(id json.RawMessage, why *sdk.RequestError) {
	_, _ = w.outbound.Write(append(text.JSON(envelope{Version: "2.0", ID: id, Error: why}), '\n'))
}

// Write takes one whole message from the SDK.
func (w *wire) Write(line []byte) (int, error) {
	size, err := w.outbound.Write(line)
	var message struct {
		envelope
		Result struct {
			SessionID sdk.SessionId `json:"sessionId"`
		} `json:"result"`
	}
	// Most messages are updates, which need not be read.
	if bytes.HasPrefix(line, []byte(`{"jsonrpc":"2.0","method"`)) {
		return size, err
	}
	if json.Unmarshal(line, &message) != nil || message.Method != "" {
		return size, err
	}
	if told, found := w.awaited.LoadAndDelete(message.Result.SessionID); found {
		close(told.(chan struct{}))
	}
	w.unanswered.Add(-1)
	signal(w.answered)
	return size, err
}

// told returns a channel that closes once an answer has named a new session.
// An editor drops what it hears of the session before that.
func (w *wire) told(id sdk.SessionId) <-chan struct{} {
	told := make(chan struct{})
	w.awaited.Store(id, told)
	return told
}

// close lets the open requests be answered, for a while. Later writes fail at once.
func (w *wire) close() {
	late := make(chan struct{})
	defer time.AfterFunc(closeTimeout, func() { close(late) }).Stop()
	for waiting := true; waiting && w.unanswered.Load() > 0; {
		select {
		case <-w.answered:
		case <-late:
			waiting = false
		}
	}
	w.outbound.Close()
	w.inbound.Close()
	select {
	case <-w.written:
	case <-late:
	}
}

func signal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
