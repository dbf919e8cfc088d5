package ollama

import (
	"cmp"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type event struct {
	Message struct {
		Content, Thinking string
		ToolCalls         []struct {
			ID       string
			Function struct {
				Name      string
				Arguments wire.Arguments
			}
		} `json:"tool_calls"`
	}
	Done       bool
	DoneReason string `json:"done_reason"`
	Prompt     int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

type reply struct {
	emit            func(llm.Part)
	text, reasoning wire.Streamed
	calls           []llm.Part
	callBytes       int
	last            event
}

func (r *reply) Add(e *event) bool {
	r.reasoning.Add(llm.PartReasoning, e.Message.Thinking, r.emit)
	r.text.Add(llm.PartText, e.Message.Content, r.emit)
	for _, call := range e.Message.ToolCalls {
		r.calls = append(r.calls, llm.Part{
			Kind: llm.PartCall, ID: call.ID, Name: call.Function.Name, Args: string(call.Function.Arguments),
		})
		r.emit(r.calls[len(r.calls)-1])
		r.callBytes += len(call.ID) + len(call.Function.Name) + len(call.Function.Arguments)
	}
	r.last = *e
	return e.Done
}

func (r *reply) Progress() wire.Progress {
	size := r.text.Len() + r.reasoning.Len() + r.callBytes
	return wire.Progress{Parts: len(r.calls), Bytes: size, Finished: r.last.Done}
}

func (r *reply) Response() (llm.Response, bool) {
	parts := r.text.AppendTo(r.reasoning.AppendTo(nil, llm.PartReasoning), llm.PartText)
	response := llm.Response{
		Message: llm.Message{Role: llm.Assistant, Parts: append(parts, r.calls...)},
		Usage:   llm.Usage{Input: r.last.Prompt, Output: r.last.Output},
	}
	if !r.last.Done {
		return response, false
	}
	finished := wire.Finish(&response, cmp.Or(r.last.DoneReason, "stop")) // old versions give none
	return response, finished
}
