package messages

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// sealedBlock is the key of a reasoning part's Opaque, which holds the whole block.
const sealedBlock = "thinking_block"

type event struct {
	Type         string
	Index        int
	Message      struct{ Usage usage }
	ContentBlock content `json:"content_block"`
	Delta        struct {
		content
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	}
	Usage usage
}

type content struct {
	Type, ID, Name                  string
	Text, Thinking, Signature, Data string
	Input                           json.RawMessage
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

type thinkingBlock struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking"`
	Signature string `json:"signature"`
}

type redactedBlock struct {
	Type string `json:"type"`
	Data string `json:"data"`
}

type openBlock struct {
	index           int
	start           content
	text            wire.Streamed
	args, signature strings.Builder
}

type reply struct {
	emit       func(llm.Part)
	blocks     []*openBlock
	stopReason string
	usage      llm.Usage
}

func (r *reply) Add(e *event) bool {
	switch e.Type {
	case "message_start":
		r.count(e.Message.Usage)
	case "content_block_start":
		block := &openBlock{index: e.Index, start: e.ContentBlock}
		r.blocks = append(r.blocks, block)
		r.extend(block, e.ContentBlock)
	case "content_block_delta":
		if i := slices.IndexFunc(r.blocks, func(b *openBlock) bool { return b.index == e.Index }); i >= 0 {
			r.extend(r.blocks[i], e.Delta.content)
			r.blocks[i].args.WriteString(e.Delta.PartialJSON)
		}
	case "message_delta":
		r.stopReason = cmp.Or(e.Delta.StopReason, r.stopReason)
		r.count(e.Usage)
	}
	return e.Type == "message_stop"
}

func (r *reply) Parts() int { return len(r.blocks) }

func (r *reply) extend(block *openBlock, piece content) {
	block.text.Add(llm.PartText, piece.Text, r.emit)
	block.text.Add(llm.PartReasoning, piece.Thinking, r.emit)
	block.signature.WriteString(piece.Signature)
}

// count takes running totals, of which a later event may repeat only some.
func (r *reply) count(u usage) {
	r.usage = llm.Usage{
		Input: cmp.Or(u.Input, r.usage.Input), Output: cmp.Or(u.Output, r.usage.Output),
		CacheRead: cmp.Or(u.CacheRead, r.usage.CacheRead), CacheWrite: cmp.Or(u.CacheWrite, r.usage.CacheWrite),
	}
}

func (r *reply) Response() (llm.Response, bool) {
	response := llm.Response{Message: llm.Message{Role: llm.Assistant}, Stop: llm.StopEnd, Usage: r.usage}
	switch r.stopReason {
	case "max_tokens", "model_context_window_exceeded":
		response.Stop = llm.StopLength
	case "refusal":
		response.Stop = llm.StopRefusal
	}
	for _, block := range r.blocks {
		if part := block.part(); part.Kind != "" {
			response.Message.Parts = append(response.Message.Parts, part)
		}
	}
	return response, r.stopReason != ""
}

// part returns the zero Part for a kind of block that was not asked for.
func (b *openBlock) part() llm.Part {
	text := b.text.String()
	kind := b.start.Type
	switch kind {
	case "text":
		return llm.TextPart(text)
	case "tool_use":
		args := cmp.Or(b.args.String(), string(b.start.Input))
		return llm.Part{Kind: llm.PartCall, ID: b.start.ID, Name: b.start.Name, Args: args}
	case "thinking":
		sealed := wire.Seal(sealedBlock, thinkingBlock{kind, text, b.signature.String()})
		return llm.Part{Kind: llm.PartReasoning, Text: text, Opaque: sealed}
	case "redacted_thinking":
		return llm.Part{Kind: llm.PartReasoning, Opaque: wire.Seal(sealedBlock, redactedBlock{kind, b.start.Data})}
	default:
		return llm.Part{}
	}
}
