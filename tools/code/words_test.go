package code

import (
	"fmt"
	"testing"
)

func TestANameGetsOnlyItsOwnMentions(t *testing.T) {
	defining, mentioning := &outline{}, &outline{}
	for i := range 2000 {
		defining.symbols = append(defining.symbols, symbol{word: wordOf(fmt.Sprint("Name", i))})
		mentioning.words = append(mentioning.words, wordOf(fmt.Sprint("Name", 2*i)), wordOf(fmt.Sprint("other", i)))
	}
	counts := newTally([]*outline{defining, mentioning})
	for i, s := range defining.symbols {
		if got := counts.users(s.word); got != float64(1-i%2) {
			t.Fatalf("Name%d has %v users", i, got)
		}
	}
}
