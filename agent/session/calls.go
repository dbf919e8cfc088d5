package session

import (
	"bufio"
	"bytes"
	"math"
	"path/filepath"

	"agentrc/agent/event"
	"agentrc/internal/statefile"
)

// Calls returns what it takes to judge the calls of session id again: its
// replies, its grants and the ends of its calls, without their results. It takes
// no lock and changes nothing, and leaves out a last line that is still being written.
func (s Store) Calls(id string) (Past, error) {
	file, err := s.openLog(id)
	if err != nil {
		return Past{}, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	var past Past
	for number := 1; lines.Scan(); number++ {
		ev, err := decodeForCalls(lines.Bytes())
		if err != nil {
			past.Damaged = append(past.Damaged, number)
		}
		switch record := ev.Data.(type) {
		case event.Start:
			if record.Version > FormatVersion {
				return Past{}, statefile.NewerError(file.Name(), record.Version, FormatVersion)
			}
		case event.Reply, event.Granted, event.CallEnd:
			past.Events = append(past.Events, ev)
		}
	}
	return past, lines.Err()
}

// decodeForCalls passes over most of a log's bytes. It can search for keys as text,
// since within a JSON string their quotes would be escaped.
func decodeForCalls(text []byte) (event.Event, error) {
	kind := kindAsWritten(text)
	if bytes.IndexByte(text, 0) >= 0 {
		kind = ""
	}
	switch kind {
	case event.CallEnd{}.Kind():
		if head, _, found := bytes.Cut(text, []byte(`,"result":{`)); found {
			text = append(bytes.Clone(head), "}}"...)
		}
		return decodeLine(text)
	case "", event.Start{}.Kind(), event.Reply{}.Kind(), event.Granted{}.Kind():
		return decodeLine(text)
	default:
		return event.Event{}, nil
	}
}

// OutputDirFor is Log.OutputDirFor for a session that is not open.
func (s Store) OutputDirFor(summary Summary, path string) string {
	log := Log{dir: filepath.Join(s.Dir, summary.ID), start: summary.Start}
	return log.OutputDirFor(path)
}
