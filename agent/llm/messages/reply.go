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
	Type    string
	Index   int
	Message struct {
		// Content and StopReason are filled only if the whole reply was ready at once.
		Content    []content
		StopReason string `json:"stop_reason"`
		Usage      usage
	}
	ContentBlock content `json:"content_block"`
	Delta        struct {
		content
		PartialJSON string      `json:"partial_json"`
		StopReason  string      `json:"stop_reason"`
		StopDetails stopDetails `json:"stop_details"`
	}
	Usage usage
}

type stopDetails struct{ Category, Explanation string }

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
	bytes      int
	stopReason string
	details    stopDetails
	usage      llm.Usage
	// told is the index after the last call that was emitted.
	told int
}

func (r *reply) Add(e *event) bool {
	switch e.Type {
	case "message_start":
		if len(r.blocks) > 0 { // a gateway has begun again, and what was shown is void
			r.stopReason = "the start of another reply"
			return true
		}
		for i, block := range e.Message.Content {
			r.open(i, block)
		}
		r.stopReason = e.Message.StopReason
		r.count(e.Message.Usage)
	case "content_block_start":
		r.open(e.Index, e.ContentBlock)
	case "content_block_delta":
		for _, block := range slices.Backward(r.blocks) {
			if block.index == e.Index {
				r.extend(block, e.Delta.content, e.Delta.PartialJSON)
				break
			}
		}
	case "content_block_stop":
		isStopped := func(b *openBlock) bool { return b.index == e.Index && b.start.Type == "tool_use" }
		if i := slices.IndexFunc(r.blocks, isStopped); i >= 0 && i >= r.told {
			r.told = i + 1
			r.emit(r.blocks[i].part())
		}
	case "message_delta":
		r.stopReason, r.details = cmp.Or(e.Delta.StopReason, r.stopReason), cmp.Or(e.Delta.StopDetails, r.details)
		r.count(e.Usage)
	}
	return e.Type == "message_stop"
}

func (r *reply) Progress() wire.Progress {
	return wire.Progress{Parts: len(r.blocks), Bytes: r.bytes, Finished: r.stopReason != ""}
}

func (r *reply) open(index int, start content) {
	block := &openBlock{index: index, start: start}
	r.blocks = append(r.blocks, block)
	r.bytes += len(start.Type) + len(start.ID) + len(start.Name) + len(start.Data) + len(start.Input)
	wire.Draft(start.Name, "", r.emit)
	r.extend(block, start, "")
}

func (r *reply) extend(block *openBlock, piece content, args string) {
	block.text.Add(llm.PartText, piece.Text, r.emit)
	block.text.Add(llm.PartReasoning, piece.Thinking, r.emit)
	block.signature.WriteString(piece.Signature)
	block.args.WriteString(args)
	wire.Draft("", args, r.emit)
	r.bytes += len(piece.Text) + len(piece.Thinking) + len(piece.Signature) + len(args)
}

// count takes running totals, of which a later event may repeat only some.
func (r *reply) count(u usage) {
	r.usage = llm.Usage{
		Input: cmp.Or(u.Input, r.usage.Input), Output: cmp.Or(u.Output, r.usage.Output),
		CacheRead: cmp.Or(u.CacheRead, r.usage.CacheRead), CacheWrite: cmp.Or(u.CacheWrite, r.usage.CacheWrite),
	}
}

func (r *reply) Response() (llm.Response, bool) {
	response := llm.Response{Message: llm.Message{Role: llm.Assistant}, Usage: r.usage}
	for _, block := range r.blocks {
		if part := block.part(); part.Kind != "" {
			response.Message.Parts = append(response.Message.Parts, part)
		}
	}
	finished := wire.Finish(&response, r.stopReason)
	if response.Stop == llm.StopRefusal {
		response.Reason = cmp.Or(r.details.Explanation, r.details.Category, response.Reason)
	}
	return response, finished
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
