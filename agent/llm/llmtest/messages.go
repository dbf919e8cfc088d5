package llmtest

import (
	"encoding/json"
	"errors"
	"strings"
)

type messagesBlock struct {
	Type, Text                string
	Signature, Data, ID, Name string
	Thinking                  *string
	Input                     json.RawMessage
	ToolUseID                 string `json:"tool_use_id"`
	IsError                   bool   `json:"is_error"`
	Content                   blocks[messagesBlock]
	CacheControl              *cacheMark `json:"cache_control"`
	Source                    struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}
}

type messagesBody struct {
	MaxTokens *int `json:"max_tokens"`
	System    blocks[messagesBlock]
	Messages  blocks[struct {
		Role    string
		Content blocks[messagesBlock]
	}]
	Tools []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
	}
	Thinking struct {
		Type         string
		BudgetTokens int `json:"budget_tokens"`
	}
	OutputConfig struct{ Effort string } `json:"output_config"`
}

func readMessages(r *Request) error {
	var body messagesBody
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.require(r.Header.Get("Anthropic-Version") != "", "the anthropic-version header is missing")
	if body.MaxTokens == nil {
		return errors.New("max_tokens is missing")
	}
	r.OnlyCaches = *body.MaxTokens == 0
	r.checkThinking(body)
	for _, tool := range body.Tools {
		r.addTool(tool.Name, tool.Description, tool.InputSchema)
	}
	marks := r.checkBlocks(body.System)
	for _, block := range body.System {
		r.addSystem(block.Text)
	}
	for i, message := range body.Messages {
		marks += r.checkBlocks(message.Content)
		r.require(len(message.Content) > 0, "a message has empty content")
		r.require(message.Role == "user" || i > 0 && i < len(body.Messages)-1,
			"the conversation must start and end with a user message")
		switch message.Role {
		case "user":
			r.addUserBlocks(message.Content)
		case "assistant":
			r.addReplyBlocks(message.Content)
		default:
			r.refuse("a message has role %q", message.Role)
		}
	}
	r.checkCacheMarks(marks)
	return nil
}

func (r *Request) checkThinking(body messagesBody) {
	r.checkEffort(body.OutputConfig.Effort, "low", "medium", "high", "xhigh", "max")
	thinking := body.Thinking
	switch thinking.Type {
	case "enabled":
		r.require(1024 <= thinking.BudgetTokens && thinking.BudgetTokens < *body.MaxTokens,
			"budget_tokens must be at least 1024 and less than max_tokens")
		r.require(!strings.HasPrefix(r.Model, "claude-opus-4-8") && !strings.HasPrefix(r.Model, "claude-fable"),
			"thinking.type enabled is not supported for this model")
	case "adaptive":
		r.require(!strings.Contains(r.Model, "-4-5"), "adaptive thinking is not supported on this model")
	case "disabled":
		r.require(!strings.HasPrefix(r.Model, "claude-fable"), "thinking.type disabled is not supported for this model")
	default:
		r.require(thinking.Type == "", "thinking has type %q", thinking.Type)
	}
}

// checkBlocks counts the cache marks.
func (r *Request) checkBlocks(content []messagesBlock) (marks int) {
	for _, block := range content {
		r.require(block.Type != "text" || strings.TrimSpace(block.Text) != "",
			"text content blocks must contain non-whitespace text")
		if block.CacheControl != nil {
			r.require(!strings.HasSuffix(block.Type, "thinking"), "a thinking block has cache_control")
			marks++
		}
		marks += r.checkBlocks(block.Content)
	}
	return marks
}

func (r *Request) addUserBlocks(blocks []messagesBlock) {
	var content []piece
	for _, block := range blocks {
		switch block.Type {
		case "text":
			content = append(content, piece{text: block.Text})
		case "image":
			content = append(content, piece{mediaType: block.Source.MediaType, image: block.Source.Data})
		case "tool_result":
			r.require(len(content) == 0, "tool_result blocks must come first")
			r.require(!block.IsError || len(block.Content) > 0, "content cannot be empty if is_error is true")
			var output []piece
			for _, inner := range block.Content {
				output = append(output, piece{text: inner.Text})
			}
			r.addResult(block.ToolUseID, joinText(output))
		default:
			r.refuse("a user block has type %q", block.Type)
		}
	}
	r.addUser(content)
}

// signThinking binds a block of the newest models to all that has come before it.
func (r *Request) signThinking(thinking string) string {
	if strings.HasSuffix(r.Model, "-5-5") {
		return r.sign(r.prompt.String() + thinking)
	}
	return r.sign(thinking)
}

func (r *Request) addReplyBlocks(blocks []messagesBlock) {
	for i, block := range blocks {
		switch block.Type {
		case "text":
			r.addAssistant(block.Text)
		case "tool_use":
			r.checkName("tool_use id", block.ID, 128)
			r.addCall(block.ID, block.Name, string(block.Input))
		case "thinking":
			r.require(i < len(blocks)-1, "the final block in an assistant message cannot be thinking")
			if block.Thinking == nil || block.Signature != r.signThinking(*block.Thinking) {
				r.refuse("invalid signature in thinking block")
				continue
			}
			r.addReasoning(*block.Thinking)
		case "redacted_thinking":
			r.require(block.Data == r.sign(Redacted), "invalid data in redacted_thinking block")
			r.addReasoning(Redacted)
		default:
			r.refuse("an assistant block has type %q", block.Type)
		}
	}
}

// cachedReply answers a request with max_tokens of 0.
func cachedReply(r *Request, step Step) object {
	input, _ := step.tokens(r)
	usage := merged(object{"input_tokens": 0, "cache_read_input_tokens": input, "output_tokens": 0}, step.Usage)
	return object{"type": "message", "content": []object{}, "stop_reason": "max_tokens", "usage": usage}
}

func messagesReply(r *Request, step Step) []object {
	input, output := step.tokens(r)
	usage := merged(object{"input_tokens": input, "output_tokens": output}, step.Usage)
	start := object{
		"id":      newID("msg"),
		"role":    "assistant",
		"model":   r.Model,
		"content": []object{},
		"usage":   merged(usage, object{"output_tokens": 1}),
	}
	events := []object{{"type": "message_start", "message": start}, {"type": "ping"}}

	index := 0
	add := func(block object, deltaType, field string, pieces []string, last ...object) {
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": block})
		var deltas []object
		for _, piece := range pieces {
			deltas = append(deltas, object{"type": deltaType, field: piece})
		}
		for _, delta := range append(deltas, last...) {
			events = append(events, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": index})
		index++
	}
	if step.Thinking != "" {
		add(object{"type": "thinking", "thinking": "", "signature": ""},
			"thinking_delta", "thinking", step.pieces(step.Thinking),
			object{"type": "signature_delta", "signature": r.signThinking(step.Thinking)})
	}
	if step.has(Redacted) {
		add(object{"type": "redacted_thinking", "data": r.sign(Redacted)}, "", "", nil)
	}
	if step.Text != "" {
		add(object{"type": "text", "text": ""}, "text_delta", "text", step.pieces(step.Text))
	}
	for _, call := range step.Calls {
		add(object{"type": "tool_use", "id": newID("toolu"), "name": call.Name, "input": object{}},
			"input_json_delta", "partial_json", append([]string{""}, step.pieces(call.arguments())...))
	}
	stop := object{"stop_reason": step.finish("end_turn", "tool_use", "max_tokens", "refusal")}
	delta := object{"type": "message_delta", "delta": stop, "usage": object{"output_tokens": usage["output_tokens"]}}
	return append(events, delta, object{"type": "message_stop"})
}
