package chat

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
	"agentrc/internal/text"
)

// unsignedCall is what Google says to send with a call that Gemini did not make.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// message is a system, user or tool message.
type message[Content string | []contentPart] struct {
	Role       string  `json:"role"`
	ToolCallID string  `json:"tool_call_id,omitempty"`
	Content    Content `json:"content"`
}

type contentPart struct {
	openai.ChatMessagePart
	CacheControl *wire.CacheMark `json:"cache_control,omitempty"`
}

type assistantMessage struct {
	Role             string          `json:"role"`
	Content          replyContent    `json:"content"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`
	ToolCalls        []toolCall      `json:"tool_calls,omitempty"`
}

// replyContent is what a reply said. Some servers need the field even for a reply that only made calls.
type replyContent struct {
	text, thinking string
	// noNull writes "" for no text. OpenAI's own form is null, and there are servers that refuse either.
	noNull bool
}

func (c replyContent) MarshalJSON() ([]byte, error) {
	switch {
	case c.thinking != "":
		pieces := []piece{{Type: "thinking", Thinking: thinking{{"text", c.thinking}}}}
		if c.text != "" {
			pieces = append(pieces, piece{Type: "text", Text: c.text})
		}
		return text.ReadableJSON(pieces), nil
	case c.text == "" && !c.noNull:
		return []byte("null"), nil
	default:
		return text.ReadableJSON(c.text), nil
	}
}

type toolCall struct {
	openai.ToolCall
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// The keys of a reasoning part's Opaque, each named for the field that it fills.
// With none, the part's text goes back as reasoning_content.
const (
	sealedDetails   = "reasoning_details"
	sealedReasoning = "reasoning"
	sealedThinking  = "thinking" // a piece of the content
	sealedExtra     = "extra_content"
)

func (p *provider) history(req llm.Request, form form) *wire.History {
	history := wire.NewHistory("messages", req)
	var marks map[int]*wire.CacheMark
	if form.marks {
		marks = wire.CacheMarks(req.Messages)
	}
	if req.System != "" {
		system := []llm.Part{llm.TextPart(req.System)}
		addContent(history, openai.ChatMessageRoleSystem, "", system, marks[wire.SystemIndex], form.marks)
	}
	for i, m := range req.Messages {
		if m.Role == llm.Assistant {
			history.Add(p.assistant(m, req.Model, form.noNull))
			continue
		}
		mark := marks[i]
		results, rest := m.SplitResults()
		for j, result := range results {
			if mark != nil && j == len(m.Parts)-1 {
				addContent(history, openai.ChatMessageRoleTool, result.ID, results[j:], mark, true)
			} else {
				history.Add(message[string]{openai.ChatMessageRoleTool, result.ID, result.Text})
			}
		}
		if len(rest) > 0 {
			addContent(history, openai.ChatMessageRoleUser, "", rest, mark, form.marks)
		}
	}
	return history
}

// addContent writes plain text as a string, which every server takes, unless a
// list is asked for.
func addContent(history *wire.History, role, callID string, parts []llm.Part, mark *wire.CacheMark, list bool) {
	if !list && !slices.ContainsFunc(parts, func(part llm.Part) bool { return part.Kind == llm.PartImage }) {
		history.Add(message[string]{role, callID, llm.Message{Parts: parts}.Text()})
		return
	}
	content := make([]contentPart, len(parts))
	lastText := -1 // OpenRouter takes a mark on text only
	for i, part := range parts {
		if part.Kind == llm.PartImage {
			content[i].Type = openai.ChatMessagePartTypeImageURL
			content[i].ImageURL = &openai.ChatMessageImageURL{URL: wire.DataURL(part)}
		} else {
			content[i].Type, content[i].Text = openai.ChatMessagePartTypeText, part.Text
			lastText = i
		}
	}
	if lastText >= 0 {
		content[lastText].CacheControl = mark
	}
	history.Add(message[[]contentPart]{role, callID, content})
}

func (p *provider) assistant(m llm.Message, model string, noNull bool) *assistantMessage {
	out := &assistantMessage{Role: openai.ChatMessageRoleAssistant}
	out.Content = replyContent{text: m.Text(), noNull: noNull}
	for _, part := range m.Parts {
		switch {
		case part.Kind == llm.PartCall:
			out.ToolCalls = append(out.ToolCalls, toolCall{
				openai.ToolCall{
					ID:       part.ID,
					Type:     openai.ToolTypeFunction,
					Function: openai.FunctionCall{Name: part.Name, Arguments: part.Args},
				},
				wire.Unseal(sealedExtra, part.Opaque),
			})
		case part.Kind != llm.PartReasoning:
		case len(part.Opaque) == 0:
			out.ReasoningContent = new(part.Text)
		case wire.Unseal(sealedReasoning, part.Opaque) != nil:
			out.Reasoning = part.Text
		case wire.Unseal(sealedThinking, part.Opaque) != nil:
			out.Content.thinking = part.Text
		case wire.Unseal(sealedDetails, part.Opaque) != nil:
			out.ReasoningDetails = wire.Unseal(sealedDetails, part.Opaque)
		default:
			out.ExtraContent = wire.Unseal(sealedExtra, part.Opaque)
		}
	}
	if p.client.Quirks.NeedsReasoning && out.ReasoningContent == nil {
		out.ReasoningContent = new("")
	}
	// From Gemini 3 on, the first call of a reply must be signed.
	if p.google && !strings.Contains(model, "gemini-2") && len(out.ToolCalls) > 0 && out.ToolCalls[0].ExtraContent == nil {
		out.ToolCalls[0].ExtraContent = json.RawMessage(unsignedCall)
	}
	return out
}
