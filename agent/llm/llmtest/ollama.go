package llmtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

type ollamaMessage struct {
	Role, Content, Thinking string
	Images                  []string
	ToolName                string `json:"tool_name"`
	ToolCallID              string `json:"tool_call_id"`
	ToolCalls               []struct {
		ID       string
		Function struct {
			Name      string
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func readOllama(r *Request) error {
	var body struct {
		Messages  blocks[ollamaMessage]
		Tools     []function
		Think     any
		KeepAlive any `json:"keep_alive"`
		Truncate  *bool
		Options   struct {
			NumCtx int `json:"num_ctx"`
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	known := slices.Contains([]any{nil, true, false, "low", "medium", "high", "max"}, body.Think)
	r.require(known, "invalid think value: %v", body.Think)
	if text, ok := body.KeepAlive.(string); ok {
		_, err := time.ParseDuration(text)
		r.require(err == nil, "keep_alive: %v", err)
	}
	r.overflows = len(r.Body)/4 > cmp.Or(body.Options.NumCtx, 4096)
	r.require(!r.overflows || body.Truncate != nil && !*body.Truncate, "the prompt would be truncated in silence")
	r.addFunctions(body.Tools)
	for _, message := range body.Messages {
		switch message.Role {
		case "system":
			r.addSystem(message.Content)
		case "user":
			r.addUser([]piece{{text: message.Content}})
			for _, image := range message.Images {
				r.addImage("", image)
			}
		case "tool":
			r.require(message.ToolName != "", "a tool message has no tool_name")
			r.addResult(message.ToolCallID, message.Content)
		case "assistant":
			if message.Thinking != "" {
				r.addReasoning(message.Thinking)
			}
			r.addAssistant(message.Content)
			for _, call := range message.ToolCalls {
				r.addCall(call.ID, call.Function.Name, string(call.Function.Arguments))
			}
		default:
			r.refuse("a message has role %q", message.Role)
		}
	}
	return nil
}

func ollamaReply(r *Request, step Step) []object {
	var events []object
	add := func(message, rest object) {
		whole := merged(object{"role": "assistant", "content": ""}, message)
		events = append(events, merged(object{"model": r.Model, "done": false, "message": whole}, rest))
	}
	for _, piece := range step.pieces(step.Thinking) {
		add(object{"thinking": piece}, nil)
	}
	for _, piece := range step.pieces(step.Text) {
		add(object{"content": piece}, nil)
	}
	for _, call := range step.Calls {
		add(object{"tool_calls": []object{{"function": object{"name": call.Name, "arguments": call.parsed()}}}}, nil)
	}
	input, output := step.tokens(r)
	last := object{
		"done":              true,
		"done_reason":       step.finish("stop", "stop", "length", "stop"),
		"prompt_eval_count": input,
		"eval_count":        output,
	}
	add(nil, merged(last, step.Usage))
	return events
}
