package session

import (
	"bufio"
	"path/filepath"

	"agentrc/agent/event"
	"agentrc/internal/statefile"
	"agentrc/tools"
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
	lines := scanLines(file)
	// With atEOF always false, a last line that has no newline yet is left out.
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	var past Past
	for number := 1; lines.Scan(); number++ {
		ev, err := decodeLine(lines.Bytes())
		if err != nil {
			past.Damaged = append(past.Damaged, number)
		}
		switch record := ev.Data.(type) {
		case event.Start:
			if record.Version > FormatVersion {
				return Past{}, statefile.NewerError(file.Name(), record.Version, FormatVersion)
			}
		case event.Reply, event.Granted:
			past.Events = append(past.Events, ev)
		case event.CallEnd:
			record.Result = tools.Result{}
			ev.Data = record
			past.Events = append(past.Events, ev)
		}
	}
	return past, lines.Err()
}

// OutputDirFor is Log.OutputDirFor for a session that is not open.
func (s Store) OutputDirFor(summary Summary, path string) string {
	log := Log{dir: filepath.Join(s.Dir, summary.ID), start: summary.Start}
	return log.OutputDirFor(path)
}
