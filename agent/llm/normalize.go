package llm

import (
	"crypto/rand"
	"encoding/json"
	"strings"
)

// normalizeReply makes a wire's reply ready to be logged and acted on.
func normalizeReply(response Response, model Model, history []Message) Response {
	message := &response.Message
	message.Role, message.Author = Assistant, model.Name()

	message.Parts = splitThinking(message.Parts)
	var parts []Part
	var taken map[string]bool
	for i, part := range message.Parts {
		if part.Kind == PartCall {
			if unfinished(part, response.Stop, i == len(message.Parts)-1) {
				response.CutCall = response.Stop == StopLength
				continue
			}
			if taken == nil {
				taken = callIDs(history)
			}
			if !validName(part.ID, maxIDLength) {
				part.GivenID = validUTF8(part.ID)
			}
			for !validName(part.ID, maxIDLength) || taken[part.ID] {
				part.ID = rand.Text()[:9] // the one length that Mistral takes
			}
			taken[part.ID] = true
			if strings.TrimSpace(part.Args) == "" {
				part.Args = "{}"
			}
		}
		parts = append(parts, part)
	}
	message.Parts = parts

	response.Usage = model.priced(response.Usage)
	return response
}

// priced gives usage its cost, unless the service has stated that.
func (m Model) priced(usage Usage) Usage {
	// A negative figure would give back what max_cost has used up.
	usage.Input, usage.Output, usage.Cost = max(0, usage.Input), max(0, usage.Output), max(0, usage.Cost)
	usage.CacheRead, usage.CacheWrite = max(0, usage.CacheRead), max(0, usage.CacheWrite)
	if usage.Cost == 0 && usage != (Usage{}) {
		if price := m.Info().Price; price != nil {
			usage.Cost = price.Cost(usage)
		}
	}
	return usage
}

// unfinished reports whether a call may lack its end. The last one before the
// output limit is never trusted, since some servers close its JSON for it.
func unfinished(call Part, stop Stop, last bool) bool {
	return stop == StopRefusal || stop == StopLength && (last || !json.Valid([]byte(call.Args)))
}

func callIDs(history []Message) map[string]bool {
	ids := make(map[string]bool, len(history)/2)
	for _, message := range history {
		for _, part := range message.Parts {
			if part.Kind == PartCall {
				ids[part.ID] = true
			}
		}
	}
	return ids
}
