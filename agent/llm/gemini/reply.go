package gemini

import (
	"cmp"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type event struct {
	Candidates []struct {
		Content                     struct{ Parts []piece }
		FinishReason, FinishMessage string
		SafetyRatings               []rating
	}
	PromptFeedback struct {
		BlockReason, BlockReasonMessage string
		SafetyRatings                   []rating
	}
	UsageMetadata usage
}

// piece is a part as it is streamed.
type piece struct {
	Text, ThoughtSignature string
	Thought                bool
	FunctionCall           *callPiece
}

type callPiece struct {
	ID, Name     string
	Args         wire.Arguments
	PartialArgs  []partialArg
	WillContinue bool
}

type usage struct {
	Prompt     int `json:"promptTokenCount"`
	ToolPrompt int `json:"toolUsePromptTokenCount"`
	Cached     int `json:"cachedContentTokenCount"`
	Candidates int `json:"candidatesTokenCount"`
	Thoughts   int `json:"thoughtsTokenCount"`
}

func (u usage) count() llm.Usage {
	return wire.Usage(u.Prompt+u.ToolPrompt, u.Candidates+u.Thoughts, u.Cached, 0)
}

// block is a run of text or of thoughts, or a call.
type block struct {
	kind      llm.PartKind
	text      wire.Streamed
	signature string
	id, name  string
	// A call has its arguments whole, or in pieces.
	whole  wire.Arguments
	pieces partialArgs
}

type reply struct {
	emit   func(llm.Part)
	tools  []llm.Tool
	blocks []*block
	bytes  int
	// open is the call whose arguments are still arriving.
	open   *block
	ending ending
	usage  usage
}

func (r *reply) Add(e *event) bool {
	if e.UsageMetadata != (usage{}) { // each count is the total so far
		r.usage = e.UsageMetadata
	}
	if feedback := e.PromptFeedback; feedback.BlockReason != "" {
		r.ending = ending{feedback.BlockReason, feedback.BlockReasonMessage, feedback.SafetyRatings, true}
		return true
	}
	if len(e.Candidates) == 0 {
		return false
	}
	candidate := e.Candidates[0]
	for _, piece := range candidate.Content.Parts {
		r.bytes += len(piece.Text) + len(piece.ThoughtSignature)
		switch {
		case len(r.blocks) > wire.MaxParts:
			return true
		case piece.FunctionCall != nil:
			r.addCall(*piece.FunctionCall, piece.ThoughtSignature)
		case piece.Text != "" || piece.ThoughtSignature != "":
			r.addText(piece)
		}
	}
	if candidate.FinishReason != "" {
		r.ending = ending{candidate.FinishReason, candidate.FinishMessage, candidate.SafetyRatings, false}
	}
	return false // the last count may follow the finish reason
}

func (r *reply) Progress() wire.Progress {
	return wire.Progress{Parts: len(r.blocks), Bytes: r.bytes, Finished: r.ending.reason != ""}
}

// addText joins a run of pieces into one part. Its signature comes with the first, or after the last.
func (r *reply) addText(p piece) {
	kind := llm.PartText
	if p.Thought {
		kind = llm.PartReasoning
	}
	if len(r.blocks) == 0 || r.blocks[len(r.blocks)-1].kind != kind {
		r.blocks = append(r.blocks, &block{kind: kind})
	}
	last := r.blocks[len(r.blocks)-1]
	last.text.Add(kind, p.Text, r.emit)
	last.signature = cmp.Or(p.ThoughtSignature, last.signature)
}

func (r *reply) addCall(p callPiece, signature string) {
	if p.Name != "" {
		r.open = &block{kind: llm.PartCall, id: p.ID, name: p.Name, whole: p.Args}
		r.blocks = append(r.blocks, r.open)
		r.bytes += len(p.ID) + len(p.Name) + len(p.Args)
	}
	if r.open == nil {
		return
	}
	r.open.signature = cmp.Or(r.open.signature, signature)
	for _, arg := range p.PartialArgs {
		r.bytes += arg.size()
		if r.bytes <= wire.MaxReplyBytes { // past it the reply is given up
			r.open.pieces.add(arg)
		}
	}
	if !p.WillContinue {
		r.emit(r.part(r.open))
		r.open = nil
	}
}

func (r *reply) Response() (llm.Response, bool) {
	response := llm.Response{Message: llm.Message{Role: llm.Assistant}, Usage: r.usage.count()}
	for _, block := range r.blocks {
		response.Message.Parts = append(response.Message.Parts, r.part(block))
	}
	finished := r.ending.apply(&response)
	garbled := r.open != nil || slices.ContainsFunc(r.blocks, func(b *block) bool { return b.pieces.garbled })
	if response.Stop == llm.StopEnd && garbled {
		response.Reason = "a call that is not whole"
		return response, false
	}
	return response, finished
}

func (r *reply) part(b *block) llm.Part {
	part := llm.Part{Kind: b.kind, Text: b.text.String()}
	if b.signature != "" {
		part.Opaque = wire.Seal(sealedSignature, b.signature)
	}
	switch {
	case b.kind == llm.PartCall:
		part.ID, part.Name = b.id, toolName(b.name, r.tools)
		part.Args = cmp.Or(b.pieces.String(), string(b.whole))
	case b.signature != "" && strings.TrimSpace(part.Text) == "":
		// Blank text is never sent back, but its signature must be.
		part.Kind, part.Text = llm.PartReasoning, ""
	}
	return part
}
