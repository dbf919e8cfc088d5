package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// event keeps items raw, since go-openai's own type drops encrypted reasoning.
type event struct {
	Type     openai.ResponseStreamEventType
	Delta    string
	Item     *item
	Response struct {
		Status            string
		Output            []*item
		Usage             openai.ResponseUsage
		IncompleteDetails openai.ResponseIncompleteDetails `json:"incomplete_details"`
	}
}

type item struct {
	raw json.RawMessage
	itemFields
}

type itemFields struct {
	ID, Type, Name, Phase string
	CallID                string `json:"call_id"`
	Arguments             wire.Arguments
	Summary, Content      []struct{ Text, Refusal string }
	EncryptedContent      string `json:"encrypted_content"`
}

func (i *item) UnmarshalJSON(data []byte) error {
	i.raw = append(i.raw, data...)
	return wire.Decode(data, &i.itemFields)
}

type reply struct {
	emit            func(llm.Part)
	text, reasoning wire.Streamed
	items           []*item
	last            *event
	// The items repeat the deltas, so the two are measured apart.
	deltaBytes, itemBytes int
}

func (r *reply) Add(e *event) bool {
	r.deltaBytes += len(e.Delta)
	switch e.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.text.Add(llm.PartText, e.Delta, r.emit)
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		r.reasoning.Add(llm.PartReasoning, e.Delta, r.emit)
	case openai.ResponseStreamEventReasoningSummaryPartAdded:
		if r.reasoning.Len() > 0 {
			r.reasoning.Add(llm.PartReasoning, "\n\n", r.emit)
			r.deltaBytes += len("\n\n")
		}
	case openai.ResponseStreamEventOutputItemAdded:
		if e.Item != nil {
			wire.Draft(e.Item.Name, "", r.emit)
		}
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		wire.Draft("", e.Delta, r.emit)
	case openai.ResponseStreamEventOutputItemDone:
		if e.Item != nil {
			r.items, r.itemBytes = append(r.items, e.Item), r.itemBytes+len(e.Item.raw)
			if call, _ := e.Item.part(); call.Kind == llm.PartCall {
				r.emit(call)
			}
		}
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		r.last = e
		// Some servers list the items only as they finish, and some only at the end.
		if len(e.Response.Output) > len(r.items) {
			r.items = e.Response.Output
		}
	}
	return r.last != nil
}

func usageOf(tokens openai.ResponseUsage) llm.Usage {
	var cache openai.ResponseInputTokensDetails
	if details := tokens.InputTokensDetails; details != nil {
		cache = *details
	}
	return wire.Usage(tokens.InputTokens, tokens.OutputTokens, cache.CachedTokens, cache.CacheWriteTokens)
}

func (r *reply) Progress() wire.Progress {
	return wire.Progress{Parts: len(r.items), Bytes: max(r.deltaBytes, r.itemBytes), Finished: r.last != nil}
}

func (r *reply) Response() (llm.Response, bool) {
	if r.last == nil {
		return llm.Response{}, false
	}
	final := r.last.Response
	response := llm.Response{Message: llm.Message{Role: llm.Assistant}}
	response.Usage = usageOf(final.Usage)

	var refusal string
	for _, item := range r.items {
		part, refused := item.part()
		if part.Kind != "" {
			response.Message.Parts = append(response.Message.Parts, part)
		}
		if refused {
			refusal = part.Text
		}
	}
	if response.Message.Text() == "" { // no item repeats what was streamed
		response.Message.Parts = r.text.AppendTo(response.Message.Parts, llm.PartText)
	}
	finished := wire.Finish(&response, r.last.reason())
	if finished && refusal != "" {
		response.Stop, response.Reason = llm.StopRefusal, refusal
	}
	return response, finished
}

// reason says why the reply ended, given its last event.
func (e *event) reason() string {
	status := strings.TrimPrefix(string(e.Type), "response.")
	if status == "completed" && e.Response.Status != "in_progress" {
		status = cmp.Or(e.Response.Status, status) // some servers end every reply with that event
	}
	if status == "incomplete" {
		status = "max_output_tokens"
	}
	return cmp.Or(e.Response.IncompleteDetails.Reason, status)
}

// part returns the zero Part for a kind of item that was not asked for.
func (i *item) part() (part llm.Part, refused bool) {
	if i == nil {
		return part, false
	}
	var texts []string
	for _, summary := range i.Summary {
		texts = append(texts, summary.Text)
	}
	for _, content := range i.Content {
		texts = append(texts, content.Text+content.Refusal)
		refused = refused || content.Refusal != ""
	}
	labelled := wire.Seal(sealedLabels, labels{i.ID, i.Phase})
	switch i.Type {
	case "message":
		part = llm.Part{Kind: llm.PartText, Text: strings.Join(texts, ""), Opaque: labelled}
	case "function_call":
		part = llm.Part{Kind: llm.PartCall, ID: i.CallID, Name: i.Name, Args: string(i.Arguments), Opaque: labelled}
	case "reasoning":
		part = llm.Part{Kind: llm.PartReasoning, Text: strings.Join(texts, "\n\n")}
		// Without either, the item is only a reference to reasoning that the service did not store.
		if i.EncryptedContent != "" || len(i.Content) > 0 {
			part.Opaque = wire.Seal(sealedReasoning, i.raw)
		}
	}
	return part, refused
}
