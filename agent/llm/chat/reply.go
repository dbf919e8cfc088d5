package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type call struct {
	index    *int
	id, name string
	args     []byte
	extra    json.RawMessage
}

type reply struct {
	emit            func(llm.Part)
	exchange        *wire.Exchange
	text, reasoning wire.Streamed
	// reasoningKey says where the reasoning came, if not in reasoning_content, so that it goes back there.
	reasoningKey   string
	reasonsPlainly bool
	details        details
	extra          json.RawMessage
	calls          []*call
	callBytes      int
	refused        bool
	finish         string
	usage          llm.Usage
	// countedAt is the reply's size when its usage came.
	countedAt int
	// told counts the calls that have been emitted.
	told int
}

func (r *reply) Add(chunk *chunk) bool {
	choice := &chunk.Choices[0]
	r.addText(&choice.Delta)
	for _, piece := range choice.Delta.ToolCalls {
		if len(r.calls) <= wire.MaxParts {
			r.addCall(piece)
		}
	}
	if len(choice.Delta.ToolCalls) > 0 {
		r.emitWholeCalls()
	}
	if !wire.IsGarbled(r.finish) {
		r.finish = cmp.Or(choice.FinishReason, r.finish)
	}
	if wire.IsGarbled(choice.NativeReason) {
		r.finish = choice.NativeReason
	}
	if usage := cmp.Or(chunk.Usage, chunk.Groq.Usage, choice.Usage); usage != nil {
		r.usage, r.countedAt = cmp.Or(usage.count(), r.usage), r.Progress().Bytes
	}
	return false // usage follows the finish reason
}

func (r *reply) addText(delta *delta) {
	detailed := r.details.add(delta.ReasoningDetails)
	// Most services repeat the text of the details in a plain field, though not always in the same chunk.
	plain := cmp.Or(delta.ReasoningContent, delta.Reasoning)
	r.reasonsPlainly = r.reasonsPlainly || plain != ""
	if !r.reasonsPlainly {
		plain = detailed
	}
	r.reasoning.Add(llm.PartReasoning, plain, r.emit)
	if delta.Reasoning != "" && delta.ReasoningContent == "" {
		r.reasoningKey = sealedReasoning
	}
	for _, piece := range delta.Content {
		for _, thought := range piece.Thinking {
			r.reasoning.Add(llm.PartReasoning, thought.Text, r.emit)
			r.reasoningKey = sealedThinking
		}
		if piece.Type == "" || strings.HasSuffix(piece.Type, "text") {
			r.text.Add(llm.PartText, piece.Text, r.emit)
		}
	}
	r.text.Add(llm.PartText, delta.Refusal, r.emit)
	r.refused = r.refused || delta.Refusal != ""
	if present(delta.ExtraContent) {
		r.extra = delta.ExtraContent
	}
}

func (r *reply) addCall(piece callDelta) {
	call := r.callFor(piece)
	before := call.size()
	if call.name == "" {
		wire.Draft(piece.Function.Name, "", r.emit)
	}
	wire.Draft("", string(piece.Function.Arguments), r.emit)
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	call.args = append(call.args, piece.Function.Arguments...)
	if present(piece.ExtraContent) {
		call.extra = piece.ExtraContent
	}
	r.callBytes += call.size() - before
}

// maxEarlyArgs bounds the arguments that are scanned again with each piece. Those of a read are far shorter.
const maxEarlyArgs = 4096

// emitWholeCalls goes by the arguments alone, since this API does not say where a call ends.
func (r *reply) emitWholeCalls() {
	for _, call := range r.calls[r.told:] {
		if call.name == "" || len(call.args) > maxEarlyArgs || !call.isWhole() {
			return
		}
		r.told++
		r.emit(llm.Part{Kind: llm.PartCall, ID: call.id, Name: call.name, Args: string(call.args)})
	}
}

func (c *call) isWhole() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.args), []byte("}")) && json.Valid(c.args)
}

func (c *call) size() int { return len(c.id) + len(c.name) + len(c.args) + len(c.extra) }

func (r *reply) Progress() wire.Progress {
	size := r.text.Len() + r.reasoning.Len() + r.details.bytes + len(r.extra) + r.callBytes
	return wire.Progress{Parts: len(r.calls), Bytes: size, Finished: r.finish != ""}
}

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
		return c.isWhole()
	}
}

func (r *reply) Response() (llm.Response, bool) {
	response := llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: r.parts()}, Usage: r.usage}
	reason := r.finish
	if reason == "" && r.endsInOrder() {
		reason = "stop"
	}
	finished := wire.Finish(&response, reason)
	if finished && r.refused {
		response.Stop, response.Reason = llm.StopRefusal, r.text.String()
	}
	return response, finished
}

// endsInOrder serves servers that give no finish reason, such as Snowflake's. [DONE] alone
// would not do, since a gateway may add it to a stream that broke behind it.
func (r *reply) endsInOrder() bool {
	isCut := func(c *call) bool { return len(c.args) > 0 && !json.Valid(c.args) }
	counted := r.usage.Output > 0 && r.countedAt == r.Progress().Bytes
	return r.exchange.Done() && counted && !slices.ContainsFunc(r.calls, isCut)
}

func (r *reply) parts() []llm.Part {
	parts := r.reasoning.AppendTo(nil, llm.PartReasoning)
	if len(r.details.blocks) > 0 {
		sealed := wire.Seal(sealedDetails, r.details.joined())
		parts = []llm.Part{{Kind: llm.PartReasoning, Text: r.reasoning.String(), Opaque: sealed}}
	} else if r.reasoningKey != "" && len(parts) > 0 {
		parts[0].Opaque = wire.Seal(r.reasoningKey, true)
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
	return parts
}
