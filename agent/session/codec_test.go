package session

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/event"
)

func TestALongLogIsDecodedInOrder(t *testing.T) {
	const lines = 3000
	var log bytes.Buffer
	damaged := func(number int) bool { return number%97 == 0 }
	for number := 1; number <= lines; number++ {
		if err := encode(&log, event.Event{Seq: number}, event.Prompt{Text: fmt.Sprint(number, strings.Repeat("x", number%300))}); err != nil {
			t.Fatal(err)
		}
		if damaged(number) {
			log.Truncate(log.Len() - len("}\n"))
			log.WriteString("\n")
		}
	}
	number := 0
	for ev, err := range decode(&log, nil) {
		number++
		prompt, _ := ev.Data.(event.Prompt)
		if errors.Is(err, errDamaged) != damaged(number) || err == nil && strings.TrimRight(prompt.Text, "x") != fmt.Sprint(number) {
			t.Fatalf("line %d gave %v, %v", number, ev, err)
		}
	}
	if number != lines {
		t.Errorf("%d lines, want %d", number, lines)
	}
}
