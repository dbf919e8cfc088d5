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
)

func (Start) kind() string     { return "start" }
func (Setup) kind() string     { return "setup" }
func (Prompt) kind() string    { return "prompt" }
func (Note) kind() string      { return "note" }
func (Reply) kind() string     { return "reply" }
func (CallStart) kind() string { return "call_start" }
func (CallEnd) kind() string   { return "call_end" }
func (Granted) kind() string   { return "granted" }
func (Undone) kind() string    { return "undone" }
func (Redone) kind() string    { return "redone" }
func (Reverted) kind() string  { return "reverted" }
func (Spent) kind() string     { return "spent" }
func (Goal) kind() string      { return "goal" }
func (Compacted) kind() string { return "compacted" }
func (Withheld) kind() string  { return "withheld" }
func (Began) kind() string     { return "began" }
func (Workflow) kind() string  { return "workflow" }
func (Step) kind() string      { return "step" }

// decodeKind decodes a whole line, in one pass, if it is of that kind.
func decodeKind(kind string, text []byte) (Event, error) {
	switch kind {
	case Start{}.kind():
		return decodeAs[Start](text)
	case Setup{}.kind():
		return decodeAs[Setup](text)
	case Prompt{}.kind():
		return decodeAs[Prompt](text)
	case Note{}.kind():
		return decodeAs[Note](text)
	case Reply{}.kind():
		return decodeAs[Reply](text)
	case CallStart{}.kind():
		return decodeAs[CallStart](text)
	case CallEnd{}.kind():
		return decodeAs[CallEnd](text)
	case Granted{}.kind():
		return decodeAs[Granted](text)
	case Undone{}.kind():
		return decodeAs[Undone](text)
	case Redone{}.kind():
		return decodeAs[Redone](text)
	case Reverted{}.kind():
		return decodeAs[Reverted](text)
	case Spent{}.kind():
		return decodeAs[Spent](text)
	case Goal{}.kind():
		return decodeAs[Goal](text)
	case Compacted{}.kind():
		return decodeAs[Compacted](text)
	case Withheld{}.kind():
		return decodeAs[Withheld](text)
	case Began{}.kind():
		return decodeAs[Began](text)
	case Workflow{}.kind():
		return decodeAs[Workflow](text)
	case Step{}.kind():
		return decodeAs[Step](text)
	default:
		return Event{}, errDamaged
	}
}

func decodeAs[R Record](text []byte) (Event, error) {
	var stored line[*R]
	err := json.Unmarshal(text, &stored)
	if stored.Data == nil || stored.Kind != (*stored.Data).kind() {
		return Event{}, errDamaged
	}
	event := Event{stored.Seq, stored.Time, stored.Agent, *stored.Data}
	// A newer format must be refused, and not taken for damage.
	if start, _ := event.Data.(Start); err != nil && start.Version <= FormatVersion {
		return Event{}, errDamaged
	}
	return event, nil
}

// line is the stored form of an event.
type line[Data any] struct {
	Seq   int       `json:"seq"`
	Time  time.Time `json:"time"`
	Kind  string    `json:"kind"`
	Agent string    `json:"agent,omitempty"`
	Data  Data      `json:"data"`
}

func encode(out io.Writer, event Event, record Record) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line[Record]{event.Seq, event.Time, record.kind(), event.Agent, record})
}

// errDamaged marks a line that is no event. The lines after it can still be read.
var errDamaged = errors.New("damaged record")

// decode yields one event or one error for each line of a log, or for those that wanted picks.
func decode(in io.Reader, wanted func(line []byte) bool) iter.Seq2[Event, error] {
	// Batches grow with what has been read, so that a reader of the first lines pays for no more.
	const growth, maxBatch = 4, 2 << 20
	type decoded struct {
		event Event
		err   error
	}
	return func(yield func(Event, error) bool) {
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
					all[i].event, all[i].err = decodeLine(lines[i])
				}
			})
			for _, one := range all {
				if !yield(one.event, one.err) {
					return
				}
			}
		}
		if err := scanner.Err(); err != nil {
			yield(Event{}, err)
		}
	}
}

func decodeLine(text []byte) (Event, error) {
	// After a power cut a run of NULs can stand in for lost bytes, with a whole record behind it.
	if bytes.IndexByte(text, 0) >= 0 {
		text = text[bytes.LastIndexByte(text, 0)+1:]
	}
	if event, err := decodeKind(kindAsWritten(text), text); err == nil {
		return event, nil
	}
	var stored struct{ Kind string }
	if json.Unmarshal(text, &stored) != nil {
		return Event{}, errDamaged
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
