package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"agentrc/agent/event"
)

// FormatVersion is the version of the log that this program writes.
const FormatVersion = 1

// decodeKind decodes a whole line, in one pass, if it is of that kind.
func decodeKind(kind string, text []byte) (event.Event, error) {
	switch kind {
	case event.Start{}.Kind():
		return decodeAs[event.Start](text)
	case event.Setup{}.Kind():
		return decodeAs[event.Setup](text)
	case event.Prompt{}.Kind():
		return decodeAs[event.Prompt](text)
	case event.Note{}.Kind():
		return decodeAs[event.Note](text)
	case event.Reply{}.Kind():
		return decodeAs[event.Reply](text)
	case event.CallStart{}.Kind():
		return decodeAs[event.CallStart](text)
	case event.CallEnd{}.Kind():
		return decodeAs[event.CallEnd](text)
	case event.Granted{}.Kind():
		return decodeAs[event.Granted](text)
	case event.Undone{}.Kind():
		return decodeAs[event.Undone](text)
	case event.Redone{}.Kind():
		return decodeAs[event.Redone](text)
	case event.Reverted{}.Kind():
		return decodeAs[event.Reverted](text)
	case event.Spent{}.Kind():
		return decodeAs[event.Spent](text)
	case event.Goal{}.Kind():
		return decodeAs[event.Goal](text)
	case event.Compacted{}.Kind():
		return decodeAs[event.Compacted](text)
	case event.Withheld{}.Kind():
		return decodeAs[event.Withheld](text)
	case event.Began{}.Kind():
		return decodeAs[event.Began](text)
	case event.Workflow{}.Kind():
		return decodeAs[event.Workflow](text)
	case event.Step{}.Kind():
		return decodeAs[event.Step](text)
	default:
		return event.Event{}, errDamaged
	}
}

func decodeAs[R event.Record](text []byte) (event.Event, error) {
	var stored line[*R]
	err := json.Unmarshal(text, &stored)
	if stored.Data == nil || stored.Kind != (*stored.Data).Kind() {
		return event.Event{}, errDamaged
	}
	ev := event.Event{Seq: stored.Seq, Time: stored.Time, Agent: stored.Agent, Data: *stored.Data}
	// A newer format must be refused, and not taken for damage.
	if start, _ := ev.Data.(event.Start); err != nil && start.Version <= FormatVersion {
		return event.Event{}, errDamaged
	}
	return ev, nil
}

// line is the stored form of an event.
type line[Data any] struct {
	Seq   int       `json:"seq"`
	Time  time.Time `json:"time"`
	Kind  string    `json:"kind"`
	Agent string    `json:"agent,omitempty"`
	Data  Data      `json:"data"`
}

func encode(out io.Writer, ev event.Event, record event.Record) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line[event.Record]{ev.Seq, ev.Time, record.Kind(), ev.Agent, record})
}

// errDamaged marks a line that is no event. The lines after it can still be read.
var errDamaged = errors.New("damaged record")

// decode yields one event or one error for each line of a log, or for those that wanted picks.
func decode(in io.Reader, wanted func(line []byte) bool) iter.Seq2[event.Event, error] {
	// Batches grow with what has been read, so that a reader of the first lines pays for no more.
	const growth, maxBatch = 4, 2 << 20
	type decoded struct {
		ev  event.Event
		err error
	}
	return func(yield func(event.Event, error) bool) {
		scanner := bufio.NewScanner(in)
		scanner.Buffer(nil, math.MaxInt)
		var batch []byte
		for read, more := 0, true; more; read += len(batch) {
			batch = batch[:0]
			for more && len(batch) <= min(read/growth, maxBatch) {
				if more = scanner.Scan(); more && (wanted == nil || wanted(scanner.Bytes())) {
					batch = append(append(batch, scanner.Bytes()...), '\n')
				}
			}
			lines := slices.Collect(bytes.Lines(batch))
			all := make([]decoded, len(lines))
			share(len(lines), func(mine iter.Seq[int]) {
				for i := range mine {
					all[i].ev, all[i].err = decodeLine(lines[i])
				}
			})
			for _, one := range all {
				if !yield(one.ev, one.err) {
					return
				}
			}
		}
		if err := scanner.Err(); err != nil {
			yield(event.Event{}, err)
		}
	}
}

func decodeLine(text []byte) (event.Event, error) {
	// After a power cut a run of NULs can stand in for lost bytes, with a whole record behind it.
	if bytes.IndexByte(text, 0) >= 0 {
		text = text[bytes.LastIndexByte(text, 0)+1:]
	}
	if ev, err := decodeKind(kindAsWritten(text), text); err == nil {
		return ev, nil
	}
	var stored struct{ Kind string }
	if json.Unmarshal(text, &stored) != nil {
		return event.Event{}, errDamaged
	}
	return decodeKind(stored.Kind, text)
}

// kindAsWritten finds the kind without decoding, in a line that is as encode wrote it.
func kindAsWritten(text []byte) string {
	if !bytes.HasPrefix(text, []byte(`{"seq":`)) {
		return ""
	}
	_, rest, _ := bytes.Cut(text, []byte(`,"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(kind)
}
