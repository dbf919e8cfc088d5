package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// chunk has the fields that go-openai's own type drops.
type chunk struct {
	Choices []struct {
		Delta struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string          `json:"reasoning_content"`
			ReasoningDetails            []detail        `json:"reasoning_details"`
			ExtraContent                json.RawMessage `json:"extra_content"`
			ToolCalls                   []callDelta     `json:"tool_calls"`
		}
		FinishReason openai.FinishReason `json:"finish_reason"`
	}
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Details    struct {
			Read  int `json:"cached_tokens"`
			Write int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		Cost json.RawMessage
	}
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments wire.Arguments
	}
	ExtraContent json.RawMessage `json:"extra_content"`
}

type call struct {
	index    *int
	id, name string
	args     []byte
	extra    json.RawMessage
}

type reply struct {
	emit            func(llm.Part)
	text, reasoning wire.Streamed
	// bareReasoning is set if the server names the field reasoning, not reasoning_content.
	bareReasoning bool
	details       details
	extra         json.RawMessage
	calls         []*call
	refused       bool
	finish        openai.FinishReason
	usage         llm.Usage
}

func (r *reply) Add(chunk *chunk) bool {
	if u := chunk.Usage; u != nil {
		// Google counts thinking in the total only.
		r.usage = wire.Usage(u.Prompt, max(u.Completion, u.Total-u.Prompt), u.Details.Read, u.Details.Write)
		_ = json.Unmarshal(u.Cost, &r.usage.Cost) // absent, or no number, on most servers
	}
	if len(chunk.Choices) == 0 {
		return false
	}
	delta := chunk.Choices[0].Delta
	r.reasoning.Add(llm.PartReasoning, cmp.Or(delta.ReasoningContent, delta.Reasoning), r.emit)
	r.bareReasoning = r.bareReasoning || delta.Reasoning != "" && delta.ReasoningContent == ""
	r.details.add(delta.ReasoningDetails)
	r.text.Add(llm.PartText, delta.Content+delta.Refusal, r.emit)
	r.refused = r.refused || delta.Refusal != ""
	if present(delta.ExtraContent) {
		r.extra = delta.ExtraContent
	}
	for _, piece := range delta.ToolCalls {
		if r.Parts() > wire.MaxParts {
			break
		}
		call := r.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.args = append(call.args, piece.Function.Arguments...)
		if present(piece.ExtraContent) {
			call.extra = piece.ExtraContent
		}
	}
	r.finish = cmp.Or(chunk.Choices[0].FinishReason, r.finish)
	return false // usage follows the finish reason
}

func (r *reply) Parts() int { return len(r.calls) }

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// callFor finds the call that a piece belongs to, or starts one. Servers leave
// out the index, use one index for all calls, leave out the id, or repeat the
// id and name in every piece.
func (r *reply) callFor(piece callDelta) *call {
	var latest *call
	for _, known := range slices.Backward(r.calls) {
		if piece.Index != nil && known.index != nil && *piece.Index != *known.index {
			continue
		}
		if piece.ID != "" && piece.ID == known.id {
			latest = known
			break
		}
		latest = cmp.Or(latest, known)
	}
	if latest == nil || latest.isBefore(piece) {
		latest = &call{index: piece.Index}
		r.calls = append(r.calls, latest)
	}
	return latest
}

// isBefore reports whether piece starts a new call rather than continuing this one.
func (c *call) isBefore(piece callDelta) bool {
	name := piece.Function.Name
	switch {
	case name == "" || c.name == "":
		return false
	case name != c.name || piece.ID != "" && c.id != "" && piece.ID != c.id:
		return true
	case piece.ID != "" && strings.TrimSpace(string(piece.Function.Arguments)) == "":
		return false
	default:
		return bytes.HasSuffix(bytes.TrimSpace(c.args), []byte("}")) && json.Valid(c.args)
	}
}

func (r *reply) Response() (llm.Response, bool) {
	response := llm.Response{Stop: llm.StopEnd, Usage: r.usage}
	switch {
	// Gemini gives up on a call that it has garbled, and usually does better next time.
	case r.finish == "", r.finish == "error", strings.Contains(string(r.finish), "MALFORMED_FUNCTION_CALL"):
		return response, false
	case r.finish == openai.FinishReasonLength:
		response.Stop = llm.StopLength
	case r.refused, strings.HasPrefix(string(r.finish), string(openai.FinishReasonContentFilter)):
		response.Stop = llm.StopRefusal
	}

	parts := r.reasoning.AppendTo(nil, llm.PartReasoning)
	if len(r.details) > 0 {
		sealed := wire.Seal(sealedDetails, r.details.joined())
		parts = []llm.Part{{Kind: llm.PartReasoning, Text: r.reasoning.String(), Opaque: sealed}}
	} else if r.bareReasoning {
		parts[0].Opaque = wire.Seal(sealedReasoning, true)
	}
	if r.extra != nil {
		parts = append(parts, llm.Part{Kind: llm.PartReasoning, Opaque: wire.Seal(sealedExtra, r.extra)})
	}
	parts = r.text.AppendTo(parts, llm.PartText)
	for _, call := range r.calls {
		part := llm.Part{Kind: llm.PartCall, ID: call.id, Name: call.name, Args: string(call.args)}
		if call.extra != nil {
			part.Opaque = wire.Seal(sealedExtra, call.extra)
		}
		if part.Name+part.Args != "" { // some servers pad the list with empty entries
			parts = append(parts, part)
		}
	}
	response.Message = llm.Message{Role: llm.Assistant, Parts: parts}
	return response, true
}
