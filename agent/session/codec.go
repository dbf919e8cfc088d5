package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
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

func decodeRecord(kind string, data []byte) (Record, error) {
	switch kind {
	case Start{}.kind():
		return decodeStart(data)
	case Setup{}.kind():
		return decodeAs[Setup](data)
	case Prompt{}.kind():
		return decodeAs[Prompt](data)
	case Note{}.kind():
		return decodeAs[Note](data)
	case Reply{}.kind():
		return decodeAs[Reply](data)
	case CallStart{}.kind():
		return decodeAs[CallStart](data)
	case CallEnd{}.kind():
		return decodeAs[CallEnd](data)
	case Granted{}.kind():
		return decodeAs[Granted](data)
	case Undone{}.kind():
		return decodeAs[Undone](data)
	case Redone{}.kind():
		return decodeAs[Redone](data)
	case Reverted{}.kind():
		return decodeAs[Reverted](data)
	case Spent{}.kind():
		return decodeAs[Spent](data)
	case Goal{}.kind():
		return decodeAs[Goal](data)
	case Compacted{}.kind():
		return decodeAs[Compacted](data)
	case Withheld{}.kind():
		return decodeAs[Withheld](data)
	case Began{}.kind():
		return decodeAs[Began](data)
	case Workflow{}.kind():
		return decodeAs[Workflow](data)
	case Step{}.kind():
		return decodeAs[Step](data)
	default:
		return nil, fmt.Errorf("unknown kind %q", kind)
	}
}

func decodeAs[R Record](data []byte) (Record, error) {
	var record R
	err := json.Unmarshal(data, &record)
	return record, err
}

// decodeStart takes what it can of a newer format, which must be refused and not taken for damage.
func decodeStart(data []byte) (Record, error) {
	record, err := decodeAs[Start](data)
	if record.(Start).Version > FormatVersion {
		return record, nil
	}
	return record, err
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

// decode yields one event or one error for each line of a log.
func decode(in io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		reader := bufio.NewReader(in)
		for {
			text, err := reader.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Event{}, err)
				return
			}
			if len(text) == 0 || !yield(decodeLine(text)) {
				return
			}
		}
	}
}

func decodeLine(text []byte) (Event, error) {
	// After a power cut a run of NULs can stand in for lost bytes, with a whole record behind it.
	text = text[bytes.LastIndexByte(text, 0)+1:]
	var stored line[json.RawMessage]
	if err := json.Unmarshal(text, &stored); err != nil {
		return Event{}, errDamaged
	}
	record, err := decodeRecord(stored.Kind, stored.Data)
	if err != nil {
		return Event{}, errDamaged
	}
	return Event{stored.Seq, stored.Time, stored.Agent, record}, nil
}
