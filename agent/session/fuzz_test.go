package session

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

// Damage anywhere in a log loses no other line, and the events, in any order, still make a conversation.
func FuzzLog(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1/events.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	lines := slices.Collect(bytes.Lines(sample))
	for i, line := range lines {
		f.Add(line, []byte{0, 1, 2, 3, 4, 5, 6, byte(i), 255, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17})
	}
	f.Fuzz(func(t *testing.T, damage, order []byte) {
		var log []byte
		whole := 0
		for _, i := range order[:min(len(order), 60)] {
			if i < 200 {
				log, whole = append(log, lines[int(i)%len(lines)]...), whole+1
			} else {
				log = append(append(log, damage...), '\n')
			}
		}
		var conversation Conversation
		for ev, err := range decode(bytes.NewReader(log), nil) {
			if err == nil {
				whole--
				conversation.Apply(ev.Data)
			}
		}
		if whole > 0 {
			t.Errorf("%d whole lines are lost", whole)
		}
		size := 0
		for _, message := range conversation.Messages {
			size += Bytes(message)
		}
		if size != conversation.bytes {
			t.Errorf("the messages have %d bytes, but %d are counted", size, conversation.bytes)
		}
	})
}
