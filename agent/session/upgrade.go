package session

import (
	"slices"
	"strings"

	"agentrc/agent/event"
)

// oldMovedHead is all that said so in the logs from before the field moved_head. It must stay as they have it.
const oldMovedHead = "commits and other moves of git's HEAD"

// decodeCallEnd fills in the fields that older logs lack.
func decodeCallEnd(raw []byte) (event.Event, error) {
	ev, err := decodeAs[event.CallEnd](raw)
	end, _ := ev.Data.(event.CallEnd)
	if slices.ContainsFunc(end.Uncovered, func(phrase string) bool { return strings.HasPrefix(phrase, oldMovedHead) }) {
		end.MovedHead = true
		ev.Data = end
	}
	return ev, err
}
