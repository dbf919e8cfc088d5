package messages

import (
	"cmp"
	"encoding/json"
	"slices"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/internal/wire"
)

const (
	// The API needs a limit. This one is for a model whose own is unknown.
	defaultMaxTokens = 32_000
	minBudget        = 1024
)

type envelope struct {
	Messages     json.RawMessage `json:"messages"`
	Model        string          `json:"model,omitempty"`
	Version      string          `json:"anthropic_version,omitempty"`
	MaxTokens    int             `json:"max_tokens"`
	Stream       bool            `json:"stream,omitempty"`
	System       []block         `json:"system,omitempty"`
	Tools        []tool          `json:"tools,omitempty"`
	Thinking     thinking        `json:"thinking,omitzero"`
	OutputConfig outputConfig    `json:"output_config,omitzero"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type thinking struct {
	Type         string `json:"type"`
	BudgetTokens int    `json:"budget_tokens,omitempty"`
	Display      string `json:"display,omitempty"`
}

type outputConfig struct {
	Effort string `json:"effort"`
}

type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	Source       *imageSource    `json:"source,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      string          `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	CacheControl *wire.CacheMark `json:"cache_control,omitempty"`
}

type toolUse struct {
	Type  string          `json:"type"`
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (p *provider) envelope(req llm.Request) envelope {
	e := envelope{Model: req.Model, Stream: true, MaxTokens: p.maxTokens(req)}
	if p.client.Quirks.Vertex {
		e.Model, e.Version = "", "vertex-2023-10-16"
	}
	if req.System != "" {
		mark := wire.CacheMarks(req.Messages)[wire.SystemIndex]
		e.System = []block{{Type: "text", Text: req.System, CacheControl: mark}}
	}
	for _, t := range req.Tools {
		e.Tools = append(e.Tools, tool{t.Name, t.Description, p.client.Schema(t)})
	}
	adaptive := catalog.ThinksAdaptively(req.Model)
	if !adaptive {
		req = req.Thinking()
	}
	switch {
	case adaptive:
		// With no effort chosen, each model keeps the level that its maker gave it.
		if req.Effort != "" {
			e.OutputConfig.Effort = llm.NearestEffort(req.FittedEffort(), "low", "medium", "high", "xhigh", "max")
		}
		// Some of these models cannot be told not to think, so "none" is only low effort.
		// Their words between calls come as thinking, and would be lost without its summary.
		if req.FittedEffort() != "none" {
			e.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		}
	case req.FittedEffort() == "":
	case req.Effort == "none" || e.MaxTokens < 2*minBudget || beganWithoutThinking(req):
		e.Thinking.Type = "disabled"
	default:
		// 1,024 tokens for "minimal", doubled for each level, leaving half for the answer.
		budget := minBudget << max(0, slices.Index(llm.Efforts(), req.Effort)-1)
		e.Thinking = thinking{Type: "enabled", BudgetTokens: min(budget, e.MaxTokens/2)}
	}
	return e
}

func (p *provider) maxTokens(req llm.Request) int {
	known := req.Known()
	limit := req.OutputRoom()
	switch {
	case known.MaxOutput == 0:
		limit = min(defaultMaxTokens, cmp.Or(known.ContextWindow/4, defaultMaxTokens))
	case catalog.IsClaude(req.Model): // it stops at the end of its window, and refuses no limit of its own
		limit = known.MaxOutput
	}
	if window := p.client.ContextWindow; window > 0 { // some servers count the limit against the window
		limit = min(limit, max(1, window/4))
	}
	return cmp.Or(p.client.MaxOutput, limit)
}

func history(req llm.Request) *wire.History {
	history := wire.NewHistory("messages", req)
	marks := wire.CacheMarks(req.Messages)
	for i, message := range req.Messages {
		history.AddMessage(message.Role, func() {
			for j, part := range message.Parts {
				var mark *wire.CacheMark
				if j == len(message.Parts)-1 {
					mark = marks[i]
				}
				addBlock(history, part, mark)
			}
		})
	}
	return history
}

func addBlock(history *wire.History, part llm.Part, mark *wire.CacheMark) {
	switch part.Kind {
	case llm.PartText:
		history.Add(block{Type: "text", Text: part.Text, CacheControl: mark})
	case llm.PartImage:
		history.Add(block{Type: "image", Source: &imageSource{"base64", part.MediaType, part.Data}, CacheControl: mark})
	case llm.PartResult:
		history.Add(block{
			Type: "tool_result", ToolUseID: part.ID, Content: part.Text, IsError: part.Failed, CacheControl: mark,
		})
	case llm.PartCall:
		history.Add(toolUse{"tool_use", part.ID, part.Name, json.RawMessage(part.Args)})
	case llm.PartReasoning:
		if signed := wire.Unseal(sealedBlock, part.Opaque); signed != nil {
			history.AddRaw(signed)
		}
	}
}
