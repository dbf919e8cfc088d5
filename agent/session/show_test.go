package session_test

import (
	"slices"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/session"
)

func TestWhatStaysUndoneIsMarked(t *testing.T) {
	// A letter is a turn, a digit an undo, + a redo, and = a compaction.
	for script, want := range map[string]string{
		"ab": "", "ab1": "b", "ab1+": "", "abc11+": "c", "abc2d1": "bcd", "ab1c+": "b", "ab=1": "b", "ab1=+": "", "ab1=": "b", "a9b": "a", "1+a": "",
	} {
		var past session.Past
		for _, step := range script {
			var record event.Record = event.Prompt{Text: string(step)}
			switch {
			case step == '+':
				record = event.Redone{}
			case step == '=':
				record = event.Compacted{Summary: "so far"}
			case step <= '9':
				record = event.Undone{Turns: int(step - '0')}
			}
			past.Events = append(past.Events, event.Event{Data: record})
		}
		got := ""
		for paragraph := range past.Readable() {
			if _, text, undone := strings.Cut(paragraph, "(undone)"); undone {
				got += strings.TrimSpace(text)
			}
		}
		if got != want {
			t.Errorf("%s: %q are marked, want %q", script, got, want)
		}
	}
}

func TestReadableWordsEachRecord(t *testing.T) {
	text := strings.Join(slices.Collect(fixture(t).Readable()), "")
	for _, want := range []string{
		"#3 automatic message\n    fix <a> & \"b\"\n    日本語\n#3 attachment\n    image/png\n", "#5 assistant\n    on it\n#5 call of write_file\n",
		"result of write_file (failed)\n    no\n", "withheld", "reverted", "/undo 2\n", "/redo\n", "goal paused\n    the tests pass\n    one fails",
		"all but the last 2\n    so far", "script\n    /format", "step 3/7.2, sh\n    exit status 1",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
