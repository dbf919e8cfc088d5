package chat

import (
	"cmp"
	"encoding/json"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// chunk has the fields that go-openai's own type drops.
type chunk struct {
	Choices [1]struct {
		Delta        delta
		FinishReason string `json:"finish_reason"`
		// NativeReason is that of the service behind OpenRouter.
		NativeReason string `json:"native_finish_reason"`
		Usage        *usage // Moonshot's place for it
	}
	Usage *usage
	Groq  struct{ Usage *usage } `json:"x_groq"`
}

type delta struct {
	Content            content
	Refusal, Reasoning string
	ReasoningContent   string          `json:"reasoning_content"`
	ReasoningDetails   []detail        `json:"reasoning_details"`
	ExtraContent       json.RawMessage `json:"extra_content"`
	ToolCalls          []callDelta     `json:"tool_calls"`
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments wire.Arguments
	}
	ExtraContent json.RawMessage `json:"extra_content"`
}

// content is a string or, as Mistral sends it, a list of pieces of text and of thinking.
type content []piece

type piece struct {
	Type     string   `json:"type"`
	Text     string   `json:"text,omitempty"`
	Thinking thinking `json:"thinking,omitempty"`
}

// thinking is a string or a list of texts.
type thinking []textPiece

type textPiece struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (t *thinking) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*t = thinking{{}}
		return json.Unmarshal(data, &(*t)[0].Text)
	}
	return wire.Decode(data, (*[]textPiece)(t))
}

func (c *content) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	case '{':
		*c = content{{}}
		return wire.Decode(data, &(*c)[0])
	default:
		return wire.Decode(data, (*[]piece)(c))
	}
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Read  int `json:"cached_tokens"`
		Write int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	// These are other services' names for the details.
	Cached  int `json:"cached_tokens"`
	Hit     int `json:"prompt_cache_hit_tokens"`
	Created int `json:"cache_creation_input_tokens"`

	Cost        float64
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (u *usage) count() llm.Usage {
	output := max(u.Completion, u.Total-u.Prompt) // Google and xAI count thinking in the total only
	count := wire.Usage(u.Prompt, output, cmp.Or(u.Details.Read, u.Cached, u.Hit), cmp.Or(u.Details.Write, u.Created))
	// With the user's own key, OpenRouter's cost is only its fee. With no more than that, the price list decides.
	switch {
	case !u.OwnKey:
		count.Cost = u.Cost
	case u.CostDetails.Upstream > 0:
		count.Cost = u.Cost + u.CostDetails.Upstream
	}
	return count
}
