package llmtest

import (
	"encoding/json"
	"strings"
)

type responsesPart struct {
	Type, Text, Detail string
	ImageURL           string `json:"image_url"`
	Annotations        []json.RawMessage
}

type responsesTool struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Strict                  *bool
}

type responsesItem struct {
	Type, ID, Role, Status, Phase string
	Name, Arguments               string
	Output                        *string
	CallID                        string `json:"call_id"`
	EncryptedContent              string `json:"encrypted_content"`
	Content, Summary              blocks[responsesPart]
	Tools                         []responsesTool
}

func readResponses(r *Request) error {
	var body struct {
		Instructions    string
		Input           blocks[responsesItem]
		Tools           []responsesTool
		Store           *bool
		Reasoning       struct{ Effort string }
		MaxOutputTokens *int   `json:"max_output_tokens"`
		PromptCacheKey  string `json:"prompt_cache_key"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.checkEffort(body.Reasoning.Effort, openAIEfforts()...)
	r.require(len(body.PromptCacheKey) <= 64, "prompt_cache_key is longer than 64 characters")
	r.require(body.MaxOutputTokens == nil || *body.MaxOutputTokens >= 16, "max_output_tokens is below 16")
	if onChatGPTPlan(r.Header) {
		r.require(body.Store != nil && !*body.Store, "store must be false")
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(r.Body, &fields)
		refused := "tools max_output_tokens metadata previous_response_id " +
			"temperature top_p truncation user prompt_cache_retention"
		for field := range strings.FieldsSeq(refused) {
			r.require(fields[field] == nil, "unsupported parameter: %s", field)
		}
	}
	r.addResponsesTools(body.Tools)
	r.addSystem(body.Instructions)
	for i, item := range body.Input {
		if item.Type == "reasoning" {
			followed := i+1 < len(body.Input) && body.Input[i+1].Role != "user"
			r.require(followed, "a reasoning item was provided without its required following item")
		}
		r.addItem(item)
	}
	return nil
}

func (r *Request) addResponsesTools(tools []responsesTool) {
	for _, tool := range tools {
		r.require(tool.Type == "function", "a tool has type %q", tool.Type)
		r.require(tool.Strict != nil,
			"tool %s does not set strict, so its optional arguments would become required", tool.Name)
		r.addTool(tool.Name, tool.Description, tool.Parameters)
	}
}

func (r *Request) addItem(item responsesItem) {
	var content []piece
	for _, part := range append(item.Content, item.Summary...) {
		r.require(part.Type == "text" || item.Role == "" || (part.Type == "output_text") == (item.Role == "assistant"),
			"a %s message holds %s", item.Role, part.Type)
		if part.Type == "input_image" {
			content = append(content, imageAt(part.ImageURL))
		} else {
			content = append(content, piece{text: part.Text})
		}
	}
	switch item.Type + "/" + item.Role {
	case "message/user", "/user":
		r.addUser(content)
	case "message/assistant":
		r.require(item.ID == "" || strings.HasPrefix(item.ID, "msg"), "message id %q must begin with msg", item.ID)
		r.addAssistant(joinText(content))
	case "additional_tools/developer":
		r.addResponsesTools(item.Tools)
	case "reasoning/":
		r.require(item.EncryptedContent == r.sign(joinText(content)), "the encrypted content could not be verified")
		r.addReasoning(joinText(content))
	case "function_call/":
		r.require(item.ID == "" || strings.HasPrefix(item.ID, "fc"), "function_call id %q must begin with fc", item.ID)
		r.require(item.CallID != "" && len(item.CallID) <= 64, "call_id %q must have 1 to 64 characters", item.CallID)
		r.addCall(item.CallID, item.Name, item.Arguments)
	case "function_call_output/":
		if item.Output == nil {
			r.refuse("a function_call_output has no output")
			return
		}
		r.addResult(item.CallID, *item.Output)
	default:
		r.refuse("an item has type %q and role %q", item.Type, item.Role)
	}
}

func responsesReply(r *Request, step Step) []object {
	head := object{"id": newID("resp"), "object": "response", "model": r.Model, "status": "in_progress", "error": nil}
	events := []object{{"type": "response.created", "response": head}}
	items := []object{}
	add := func(empty, filled object, deltaType, text string) {
		at := object{"output_index": len(items)}
		events = append(events, merged(at, object{"type": "response.output_item.added", "item": empty}))
		for _, piece := range step.pieces(text) {
			delta := object{"type": "response." + deltaType + ".delta", "item_id": empty["id"], "delta": piece}
			events = append(events, merged(at, delta))
		}
		item := merged(empty, filled)
		events = append(events, merged(at, object{"type": "response.output_item.done", "item": item}))
		items = append(items, item)
	}
	if step.Thinking != "" {
		filled := object{"summary": []object{{"type": "summary_text", "text": step.Thinking}}}
		if strings.Contains(string(r.Body), `"reasoning.encrypted_content"`) {
			filled["encrypted_content"] = r.sign(step.Thinking)
		}
		add(object{"id": newID("rs"), "type": "reasoning", "summary": []object{}},
			filled, "reasoning_summary_text", step.Thinking)
	}
	if step.Text != "" {
		phase := step.finish("final_answer", "commentary", "commentary", "final_answer")
		content := object{"type": "output_text", "text": step.Text, "annotations": []object{}}
		add(object{"id": newID("msg"), "type": "message", "role": "assistant", "phase": phase},
			object{"status": "completed", "content": []object{content}}, "output_text", step.Text)
	}
	for _, call := range step.Calls {
		add(object{"id": newID("fc"), "type": "function_call", "call_id": newID("call"), "name": call.Name, "arguments": ""},
			object{"status": "completed", "arguments": call.arguments()}, "function_call_arguments", call.arguments())
	}
	input, output := step.tokens(r)
	usage := merged(object{"input_tokens": input, "output_tokens": output}, step.Usage)
	final := merged(head, object{"status": "completed", "output": items, "usage": usage})
	if reason := step.finish("", "", "max_output_tokens", "content_filter"); reason != "" {
		final["status"], final["incomplete_details"] = "incomplete", object{"reason": reason}
		return append(events, object{"type": "response.incomplete", "response": final})
	}
	return append(events, object{"type": "response.completed", "response": final})
}
