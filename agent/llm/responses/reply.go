package responses

import (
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
	openai.ResponseOutputItem
	Phase            string `json:"phase"`
	EncryptedContent string `json:"encrypted_content"`
}

func (i *item) UnmarshalJSON(data []byte) error {
	i.raw = append(i.raw, data...)
	return json.Unmarshal(data, &i.itemFields)
}

type reply struct {
	emit            func(llm.Part)
	text, reasoning wire.Streamed
	items           []*item
	last            *event
}

func (r *reply) Add(e *event) bool {
	switch e.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.text.Add(llm.PartText, e.Delta, r.emit)
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		r.reasoning.Add(llm.PartReasoning, e.Delta, r.emit)
	case openai.ResponseStreamEventReasoningSummaryPartAdded:
		if r.reasoning.Len() > 0 {
			r.reasoning.Add(llm.PartReasoning, "\n\n", r.emit)
		}
	case openai.ResponseStreamEventOutputItemDone:
		r.items = append(r.items, e.Item)
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete:
		r.last = e
		// Some servers list the items only as they finish, and some only at the end.
		if len(e.Response.Output) > len(r.items) {
			r.items = e.Response.Output
		}
	}
	return r.last != nil
}

func (r *reply) Parts() int { return len(r.items) }

func (r *reply) Response() (llm.Response, bool) {
	if r.last == nil {
		return llm.Response{}, false
	}
	final := r.last.Response
	response := llm.Response{Message: llm.Message{Role: llm.Assistant}, Stop: llm.StopEnd}
	var cache openai.ResponseInputTokensDetails
	if details := final.Usage.InputTokensDetails; details != nil {
		cache = *details
	}
	tokens := final.Usage
	response.Usage = wire.Usage(tokens.InputTokens, tokens.OutputTokens, cache.CachedTokens, cache.CacheWriteTokens)
	if final.IncompleteDetails.Reason == "content_filter" {
		response.Stop = llm.StopRefusal
	} else if r.last.Type == openai.ResponseStreamEventIncomplete {
		response.Stop = llm.StopLength
	}

	for _, item := range r.items {
		part, refused := item.part()
		if part.Kind != "" {
			response.Message.Parts = append(response.Message.Parts, part)
		}
		if refused {
			response.Stop = llm.StopRefusal
		}
	}
	return response, true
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
		part = llm.Part{Kind: llm.PartCall, ID: i.CallID, Name: i.Name, Args: i.Arguments, Opaque: labelled}
	case "reasoning":
		part = llm.Part{Kind: llm.PartReasoning, Text: strings.Join(texts, "\n\n")}
		// Without either, the item is only a reference to reasoning that the service did not store.
		if i.EncryptedContent != "" || len(i.Content) > 0 {
			part.Opaque = wire.Seal(sealedReasoning, i.raw)
		}
	}
	return part, refused
}
