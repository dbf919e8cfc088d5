package llmtest

import (
	"cmp"
	"encoding/json"
	"strings"
)

type chatPart struct {
	Type, Text   string
	Thinking     []struct{ Type, Text string }
	ImageURL     struct{ URL string } `json:"image_url"`
	CacheControl *cacheMark           `json:"cache_control"`
}

type chatMessage struct {
	Role             string
	Content          blocks[chatPart]
	ToolCallID       string `json:"tool_call_id"`
	Reasoning        string
	ReasoningContent string `json:"reasoning_content"`
	ReasoningDetails []struct {
		Type, Text, Signature, Format string
		Index                         int
	} `json:"reasoning_details"`
	ToolCalls []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent struct {
			Google struct {
				ThoughtSignature string `json:"thought_signature"`
			}
		} `json:"extra_content"`
	} `json:"tool_calls"`
}

func readChat(r *Request) error {
	var body struct {
		Messages        blocks[chatMessage]
		Tools           []function
		ReasoningEffort string `json:"reasoning_effort"`
		MaxTokens       int    `json:"max_tokens"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.checkEffort(body.ReasoningEffort, openAIEfforts()...)
	r.require(body.MaxTokens == 0 || !strings.HasPrefix(r.Model, "gpt-5"), "max_tokens is not supported with this model")
	r.require(body.Tools == nil || len(body.Tools) > 0, "tools is an empty list")
	r.addFunctions(body.Tools)
	marks := 0
	for _, message := range body.Messages {
		var content []piece
		for _, part := range message.Content {
			if part.CacheControl != nil {
				marks++
			}
			switch part.Type {
			case "image_url":
				r.require(message.Role == "user", "a %s message holds an image", message.Role)
				content = append(content, imageAt(part.ImageURL.URL))
			case "thinking": // Mistral's
				r.require(message.Role == "assistant", "a %s message holds thinking", message.Role)
			default:
				r.require(part.Type == "text", "content has type %q", part.Type)
				content = append(content, piece{text: part.Text})
			}
		}
		r.require(len(content) > 0 || len(message.ToolCalls) > 0, "a %s message has no content", message.Role)
		switch message.Role {
		case "system":
			r.addSystem(joinText(content))
		case "user":
			r.addUser(content)
		case "tool":
			r.addResult(message.ToolCallID, joinText(content))
		case "assistant":
			r.addChatReply(message, joinText(content))
		default:
			r.refuse("a message has role %q", message.Role)
		}
	}
	r.checkCacheMarks(marks)
	return nil
}

func (r *Request) addChatReply(message chatMessage, text string) {
	if reasoning := cmp.Or(message.ReasoningContent, message.Reasoning); reasoning != "" {
		r.addReasoning(reasoning)
	}
	for _, detail := range message.ReasoningDetails {
		r.require(detail.Signature == r.sign(detail.Text), "invalid signature in reasoning_details")
		r.addReasoning(detail.Text)
	}
	r.addAssistant(text)
	for i, call := range message.ToolCalls {
		r.require(call.ID != "" && len(call.ID) <= 40, "tool call id %q must have 1 to 40 characters", call.ID)
		r.require(call.Type == "function", "a tool call has type %q", call.Type)
		signature := call.ExtraContent.Google.ThoughtSignature
		switch signature {
		case "":
			r.require(i > 0 || !strings.HasPrefix(r.Model, "gemini-3"), "function call is missing a thought_signature")
		case "skip_thought_signature_validator":
		default:
			r.require(signature == r.signForGemini(), "corrupted thought signature")
		}
		r.addCall(call.ID, call.Function.Name, call.Function.Arguments)
	}
}

func chatReply(r *Request, step Step) []object {
	var events []object
	head := object{"id": newID("chatcmpl"), "object": "chat.completion.chunk", "created": 0, "model": r.Model}
	add := func(delta object, finish any) {
		choice := object{"index": 0, "delta": delta, "finish_reason": finish}
		events = append(events, merged(head, object{"choices": []object{choice}}))
	}
	add(object{"role": "assistant", "content": ""}, nil)

	detail := object{"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
	for _, piece := range step.pieces(step.Thinking) {
		if step.has(ReasoningDetails) {
			add(object{"reasoning": piece, "reasoning_details": []object{merged(detail, object{"text": piece})}}, nil)
		} else {
			add(object{"reasoning_content": piece}, nil)
		}
	}
	if step.has(ReasoningDetails) {
		add(object{"reasoning_details": []object{merged(detail, object{"signature": r.sign(step.Thinking)})}}, nil)
	}
	for _, piece := range step.pieces(step.Text) {
		add(object{"content": piece}, nil)
	}
	for i, call := range step.Calls {
		at := object{"index": i}
		if step.has(NoIndex) {
			at = nil
		} else if step.has(SameIndex) {
			at["index"] = 0
		}
		first := merged(at, object{"type": "function", "function": object{"name": call.Name, "arguments": ""}})
		if !step.has(NoID) {
			first["id"] = newID("call")
		}
		if step.has(ExtraContent) && i == 0 {
			first["extra_content"] = object{"google": object{"thought_signature": r.signForGemini()}}
		}
		add(object{"tool_calls": []object{first}}, nil)
		for _, piece := range step.pieces(call.arguments()) {
			add(object{"tool_calls": []object{merged(at, object{"function": object{"arguments": piece}})}}, nil)
		}
	}
	add(object{}, step.finish("stop", "tool_calls", "length", "content_filter"))

	var asked struct {
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	if json.Unmarshal(r.Body, &asked) == nil && asked.StreamOptions.IncludeUsage {
		input, output := step.tokens(r)
		usage := merged(object{"prompt_tokens": input, "completion_tokens": output}, step.Usage)
		events = append(events, merged(head, object{"choices": []object{}, "usage": usage}))
	}
	return events
}
