package ollama

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type envelope struct {
	Messages  json.RawMessage `json:"messages"`
	Model     string          `json:"model"`
	Stream    bool            `json:"stream"`
	Tools     []openai.Tool   `json:"tools,omitempty"`
	Think     json.RawMessage `json:"think,omitempty"`
	KeepAlive string          `json:"keep_alive,omitempty"`
	// Both default to true, with which Ollama silently drops the oldest messages, before the reply and during it.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		NumCtx     int `json:"num_ctx,omitempty"`
		NumPredict int `json:"num_predict,omitempty"`
	} `json:"options"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitempty"`
	Images     [][]byte   `json:"images,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolName   string     `json:"tool_name,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Function function `json:"function"`
}

type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (p *provider) envelope(req llm.Request) envelope {
	e := envelope{Model: req.Model, Stream: true, Tools: p.client.Functions(req.Tools), KeepAlive: p.keepAlive()}
	e.Options.NumCtx, e.Options.NumPredict = cmp.Or(p.client.ContextWindow, req.Known().ContextWindow), p.client.MaxOutput
	switch {
	case req.Effort == "":
	case strings.Contains(req.Model, "gpt-oss"): // it takes a level, and cannot stop thinking
		e.Think = strconv.AppendQuote(nil, llm.NearestEffort(req.Effort, "low", "medium", "high"))
	default:
		e.Think = strconv.AppendBool(nil, req.Effort != "none")
	}
	return e
}

func (p *provider) keepAlive() string {
	if _, err := strconv.Atoi(p.client.KeepAlive); err == nil {
		return p.client.KeepAlive + "s" // OLLAMA_KEEP_ALIVE may be bare seconds, which a request may not
	}
	return p.client.KeepAlive
}

func history(req llm.Request) *wire.History {
	history := wire.NewHistory("messages", req)
	if req.System != "" {
		history.Add(message{Role: "system", Content: req.System})
	}
	for _, m := range req.Messages {
		results, rest := m.SplitResults()
		for _, result := range results {
			history.Add(message{Role: "tool", Content: result.Text, ToolName: result.Name, ToolCallID: result.ID})
		}
		if len(rest) == 0 {
			continue
		}
		out := message{Role: string(m.Role), Content: m.Text()}
		for _, part := range rest {
			switch part.Kind {
			case llm.PartReasoning:
				out.Thinking += part.Text
			case llm.PartImage:
				out.Images = append(out.Images, part.Data)
			case llm.PartCall:
				out.ToolCalls = append(out.ToolCalls, toolCall{part.ID, function{part.Name, json.RawMessage(part.Args)}})
			}
		}
		history.Add(out)
	}
	return history
}
