package transcript

import (
	"slices"

	"agentrc/agent/event"
)

// Exchanges groups the main agent's events by turn, without the turns that were undone.
func Exchanges(past []event.Event) [][]event.Payload {
	var exchanges [][]event.Payload
	var undone [][][]event.Payload
	for _, ev := range past {
		if began, ok := ev.Data.(event.Began); ok {
			ev.Data = event.Prompt{Text: began.Title}
		}
		if prompt, ok := ev.Data.(event.Prompt); ok && !prompt.Steers && ev.Agent == "" {
			exchanges = append(exchanges, nil)
		}
		switch data := ev.Data.(type) {
		case event.Prompt, event.Reply, event.CallEnd:
			if last := len(exchanges) - 1; last >= 0 && ev.Agent == "" {
				exchanges[last] = append(exchanges[last], data)
			}
		case event.Undone:
			kept := max(0, len(exchanges)-max(0, data.Turns))
			undone, exchanges = append(undone, exchanges[kept:]), slices.Clip(exchanges[:kept])
		case event.Redone:
			if last := len(undone) - 1; last >= 0 {
				exchanges, undone = append(exchanges, undone[last]...), undone[:last]
			}
		}
	}
	return exchanges
}
