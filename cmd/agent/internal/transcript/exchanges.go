package transcript

import (
	"slices"

	"agentrc/agent/session"
)

// Exchanges groups the main agent's events by turn, without the turns that were undone.
func Exchanges(past []session.Event) [][]session.Payload {
	var exchanges [][]session.Payload
	var undone [][][]session.Payload
	for _, event := range past {
		if began, ok := event.Data.(session.Began); ok {
			event.Data = session.Prompt{Text: began.Title}
		}
		if prompt, ok := event.Data.(session.Prompt); ok && !prompt.Steers && event.Agent == "" {
			exchanges = append(exchanges, nil)
		}
		switch data := event.Data.(type) {
		case session.Prompt, session.Reply, session.CallEnd:
			if last := len(exchanges) - 1; last >= 0 && event.Agent == "" {
				exchanges[last] = append(exchanges[last], data)
			}
		case session.Undone:
			kept := max(0, len(exchanges)-max(0, data.Turns))
			undone, exchanges = append(undone, exchanges[kept:]), slices.Clip(exchanges[:kept])
		case session.Redone:
			if last := len(undone) - 1; last >= 0 {
				exchanges, undone = append(exchanges, undone[last]...), undone[:last]
			}
		}
	}
	return exchanges
}
