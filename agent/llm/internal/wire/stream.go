package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"agentrc/agent/llm"
	"agentrc/internal/text"
)

const (
	// maxStreamBytes holds half a million tokens, each in an event of its own.
	maxStreamBytes = 256 << 20
	// MaxReplyBytes is several times what any model can write. It and the limits on
	// an event bound the memory, in which a reply stands several times over.
	MaxReplyBytes  = 8 << 20
	maxEventBytes  = 8 << 20
	maxEventValues = 250_000
	// MaxParts bounds a reply's calls and blocks, among which each event looks for its own.
	MaxParts = 1000
)

// Source gives a stream's events, and then io.EOF.
type Source interface {
	RecvRaw() ([]byte, error)
}

// Reply builds a response from the events of type E.
type Reply[E any] interface {
	// Add reports whether the event is the stream's last.
	Add(event *E) (last bool)
	// Progress is called after each event, so it must be quick.
	Progress() Progress
	// Response reports false unless the service said that the reply was finished. See Finish.
	Response() (llm.Response, bool)
}

// Progress is how far a reply has come. An event that leaves it as it was is a keep-alive.
type Progress struct {
	// Parts counts the calls and blocks.
	Parts int
	// Bytes measures all that the reply keeps: text, reasoning, arguments, ids and signatures.
	Bytes int
	// Finished is set once the service has said why the reply ends, so that only usage may follow.
	Finished bool
}

// brokenError is a fault of the stream itself, as opposed to one that the service reports in it.
type brokenError string

func (e brokenError) Error() string { return string(e) }

// Stream makes one request through open, whose body gets the history, and
// feeds the events to reply. Its error is an *llm.Error, or that of ctx.
func Stream[E any](ctx context.Context, c *Client, stall time.Duration, history *History,
	open func(context.Context, *Exchange) (Source, error), reply Reply[E],
) (llm.Response, error) {
	var response llm.Response
	err := c.exchange(ctx, stall, maxStreamBytes, func(streamCtx context.Context, x *Exchange) error {
		x.history = history
		source, err := open(streamCtx, x)
		if err != nil {
			return err
		}
		response, err = receive(x, source, reply)
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return llm.Response{}, err
	}
	return response, nil
}

// receive reads a whole reply. One that has finished counts, however its stream then ends.
func receive[E any](x *Exchange, source Source, reply Reply[E]) (llm.Response, error) {
	err := feed(x, source, reply)
	_, broken := errors.AsType[brokenError](err)
	reported := llm.KindOf(err) == llm.ErrRequest
	mayCount := (broken || reported) && reply.Progress().Finished && x.room >= 0
	if err != nil && !mayCount {
		return llm.Response{}, err
	}
	response, finished := reply.Response()
	if reported && response.Stop != llm.StopLength { // OpenRouter may report the output limit as an error too
		return llm.Response{}, err
	}
	response.Reason = oneLine(text.Shorten(x.mask(response.Reason), maxErrorBody))
	return response, x.checkEnd(response, finished)
}

// feed passes events to reply until the stream ends.
func feed[E any](x *Exchange, source Source, reply Reply[E]) error {
	var before Progress
	premature := false // some servers put a finish reason in every event
	for last := false; !last; {
		data, err := source.RecvRaw()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		var event E
		if err := Decode(data, &event); err != nil {
			return brokenError("an event of the reply cannot be read: " + err.Error())
		}
		last = reply.Add(&event)
		now := reply.Progress()
		premature = premature || before.Finished && now.Bytes > before.Bytes
		switch {
		case now.Parts > MaxParts:
			return x.fail(llm.ErrOversize, fmt.Sprintf("the reply has more than %d calls and blocks", MaxParts))
		case now.Bytes > MaxReplyBytes:
			return x.fail(llm.ErrOversize, fmt.Sprintf("the reply holds more than %d MiB", MaxReplyBytes>>20))
		case now != before:
			x.watchdog.progressed(now.Finished && !premature)
		}
		before = now
	}
	return nil
}

// Decode reads JSON, passing over any field of an unexpected type: services
// add kinds of event, and reuse the names of fields in them.
func Decode[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}
