package transcript

import (
	"slices"

	"agentrc/agent/event"
)

// Exchanges groups the main agent's messages, replies and finished calls by turn.
func Exchanges(past []event.Event) (exchanges [][]event.Payload) {
	for _, turn := range Turns(past) {
		var exchange []event.Payload
		for _, ev := range turn {
			switch ev.Data.(type) {
			case event.Prompt, event.Reply, event.CallEnd:
				if ev.Agent == "" {
					exchange = append(exchange, ev.Data)
				}
			}
		}
		exchanges = append(exchanges, exchange)
	}
	return exchanges
}

// Turns groups events by turn, without the turns that were undone. Each starts with a Prompt.
func Turns(past []event.Event) [][]event.Event {
	var turns [][]event.Event
	var undone [][][]event.Event
	for _, ev := range past {
		if began, ok := ev.Data.(event.Began); ok {
			ev.Data = event.Prompt{Text: began.Title}
		}
		if prompt, ok := ev.Data.(event.Prompt); ok && !prompt.Steers && ev.Agent == "" {
			turns = append(turns, nil)
		}
		switch data := ev.Data.(type) {
		case event.Undone:
			kept := max(0, len(turns)-max(0, data.Turns))
			undone, turns = append(undone, turns[kept:]), slices.Clip(turns[:kept])
		case event.Redone:
			if last := len(undone) - 1; last >= 0 {
				turns, undone = append(turns, undone[last]...), undone[:last]
			}
		default:
			if last := len(turns) - 1; last >= 0 {
				turns[last] = append(turns[last], ev)
			}
		}
	}
	return turns
}
