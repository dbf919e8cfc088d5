package session

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"agentrc/agent/event"
)

func TestTheLineFilterPassesEveryLineThatHoldsAWord(t *testing.T) {
	for seed := range uint64(20_000) {
		r := rand.New(rand.NewPCG(seed, 0))
		random := func(letters []rune, most int) (text string) {
			for range 1 + r.IntN(most) {
				text += string(letters[r.IntN(len(letters))])
			}
			return text
		}
		text, word := random([]rune("nNtzZяЯ日<\x1b\\\n\t\""), 12), random([]rune("ntzя日<\x1b\\"), 3)
		var line bytes.Buffer
		if err := encode(&line, event.Event{}, event.Prompt{Text: text}); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.ToLower(text), word) && !NewQuery(word).lineFilter()(line.Bytes()) {
			t.Fatalf("seed %d: %q is not found in %q", seed, word, text)
		}
	}
}
