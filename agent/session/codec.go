package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"time"

	"agentrc/agent/event"
	"agentrc/internal/text"
)

// FormatVersion is the version of the log that this program writes.
const FormatVersion = 1

// decodeKind decodes a whole line, in one pass, if it is of that kind.
func decodeKind(kind string, raw []byte) (event.Event, error) {
	switch kind {
	case event.Start{}.Kind():
		return decodeAs[event.Start](raw)
	case event.Setup{}.Kind():
		return decodeAs[event.Setup](raw)
	case event.Prompt{}.Kind():
		return decodeAs[event.Prompt](raw)
	case event.Note{}.Kind():
		return decodeAs[event.Note](raw)
	case event.Reply{}.Kind():
		return decodeAs[event.Reply](raw)
	case event.CallStart{}.Kind():
		return decodeAs[event.CallStart](raw)
	case event.CallEnd{}.Kind():
		return decodeCallEnd(raw)
	case event.Granted{}.Kind():
		return decodeAs[event.Granted](raw)
	case event.Undone{}.Kind():
		return decodeAs[event.Undone](raw)
	case event.Redone{}.Kind():
		return decodeAs[event.Redone](raw)
	case event.Changed{}.Kind():
		return decodeAs[event.Changed](raw)
	case event.Reverted{}.Kind():
		return decodeAs[event.Reverted](raw)
	case event.Spent{}.Kind():
		return decodeAs[event.Spent](raw)
	case event.Goal{}.Kind():
		return decodeAs[event.Goal](raw)
	case event.Compacted{}.Kind():
		return decodeAs[event.Compacted](raw)
	case event.Cleared{}.Kind():
		return decodeAs[event.Cleared](raw)
	case event.Withheld{}.Kind():
		return decodeAs[event.Withheld](raw)
	case event.State{}.Kind():
		return decodeAs[event.State](raw)
	case event.Began{}.Kind():
		return decodeAs[event.Began](raw)
	case event.Workflow{}.Kind():
		return decodeAs[event.Workflow](raw)
	case event.Step{}.Kind():
		return decodeAs[event.Step](raw)
	default:
		return event.Event{}, errDamaged
	}
}

func decodeAs[R event.Record](raw []byte) (event.Event, error) {
	var stored line[*R]
	err := json.Unmarshal(raw, &stored)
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
	return text.NewEncoder(out).Encode(line[event.Record]{ev.Seq, ev.Time, record.Kind(), ev.Agent, record})
}

// errDamaged marks a line that is no event. The lines after it can still be read.
var errDamaged = errors.New("damaged record")

// scanLines reads lines of any length.
func scanLines(in io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, math.MaxInt)
	return scanner
}

// decode yields one event or one error for each line of a log, or for those that wanted picks.
func decode(in io.Reader, wanted func(line []byte) bool) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		scanner := scanLines(in)
		for {
			lines := nextBatch(scanner, wanted)
			if len(lines) == 0 {
				break
			}
			events, failures := make([]event.Event, len(lines)), make([]error, len(lines))
			inParallel(len(lines), func(i int) { events[i], failures[i] = decodeLine(lines[i]) })
			for i, ev := range events {
				if !yield(ev, failures[i]) {
					return
				}
			}
		}
		if err := scanner.Err(); err != nil {
			yield(event.Event{}, err)
		}
	}
}

// nextBatch reads the lines that are decoded side by side: about 2 MB of them.
func nextBatch(scanner *bufio.Scanner, wanted func(line []byte) bool) (lines [][]byte) {
	const maxBytes = 2 << 20
	for size := 0; size < maxBytes && scanner.Scan(); {
		if wanted == nil || wanted(scanner.Bytes()) {
			lines = append(lines, bytes.Clone(scanner.Bytes()))
			size += len(scanner.Bytes()) + len("\n")
		}
	}
	return lines
}

func decodeLine(raw []byte) (event.Event, error) {
	// After a power cut a run of NULs can stand in for lost bytes, with a whole record behind it.
	if bytes.IndexByte(raw, 0) >= 0 {
		raw = raw[bytes.LastIndexByte(raw, 0)+1:]
	}
	if ev, err := decodeKind(kindAsWritten(raw), raw); err == nil {
		return ev, nil
	}
	var stored struct{ Kind string }
	if json.Unmarshal(raw, &stored) != nil {
		return event.Event{}, errDamaged
	}
	return decodeKind(stored.Kind, raw)
}

// kindAsWritten guesses the kind of a line that encode wrote, so that it is parsed only once.
// decodeAs checks the guess.
func kindAsWritten(raw []byte) string {
	if !bytes.HasPrefix(raw, []byte(`{"seq":`)) {
		return ""
	}
	_, rest, _ := bytes.Cut(raw, []byte(`,"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(kind)
}
