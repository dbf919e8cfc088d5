package editor

import (
	"testing"

	"agentrc/agent/event"
)

func TestEnterAloneTakesNoRiskyChoice(t *testing.T) {
	c := newChooser(Decision{Choices: []event.Choice{{Key: "all", Risky: true}, {Key: "n"}}})
	if key := c.Choices[c.index(c.selected, 0)].Key; key != "n" || c.shortcut(0) != "a" {
		t.Errorf("%s is selected, and the first choice has the key %s", key, c.shortcut(0))
	}
}
