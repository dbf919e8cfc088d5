package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"agentrc/agent/llm"
)

// Listed is one model on a service's list. No standard names its limits, so this is the union of the names in use.
type Listed struct {
	ID      string
	OwnedBy string `json:"owned_by"`
	// Slug and Visibility are a ChatGPT plan's.
	Slug, Visibility string

	LoadedContextLength int  `json:"loaded_context_length"` // LM Studio
	MaxModelLen         int  `json:"max_model_len"`         // vLLM
	MaxInputTokens      int  `json:"max_input_tokens"`      // Anthropic, LiteLLM
	ContextLength       int  `json:"context_length"`        // OpenRouter, Together, Moonshot
	ContextWindow       int  `json:"context_window"`        // Groq, a ChatGPT plan
	MaxContextLength    int  `json:"max_context_length"`    // Mistral
	Meta                slot // llama.cpp

	MaxOutputTokens     int `json:"max_output_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	MaxTokens           int `json:"max_tokens"`
	TopProvider         struct {
		MaxCompletionTokens int `json:"max_completion_tokens"`
	} `json:"top_provider"`

	// Pricing is OpenRouter's, in dollars a token.
	Pricing struct {
		Prompt, Completion string
		CacheRead          string `json:"input_cache_read"`
		CacheWrite         string `json:"input_cache_write"`
	}
}

// slot has the window that llama.cpp gives one conversation.
type slot struct {
	NCtx int `json:"n_ctx"`
}

// Listing is a service's list of models.
type Listing []Listed

// UnmarshalJSON takes a bare list too, as Together sends it, and passes over a field of an unexpected type.
func (l *Listing) UnmarshalJSON(data []byte) error {
	var list struct{ Data, Models []Listed }
	var err error
	if bytes.HasPrefix(data, []byte("[")) {
		err = json.Unmarshal(data, &list.Data)
	} else {
		err = json.Unmarshal(data, &list)
	}
	*l = list.Data
	if list.Data == nil {
		*l = list.Models
	}
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped && len(*l) > 0 {
		return nil
	}
	return err
}

func (m Listed) id() string { return strings.TrimPrefix(cmp.Or(m.ID, m.Slug), "models/") } // Google's prefix

// IDs returns those of the models that the service does not hide.
func (l Listing) IDs() []string {
	var ids []string
	for _, model := range l {
		if model.id() != "" && (model.Slug == "" || model.ID != "" || model.Visibility == "list") {
			ids = append(ids, model.id())
		}
	}
	return ids
}

// Find returns a model's entry, or an empty one. llama.cpp answers with its one model whatever is asked for.
func (l Listing) Find(id string) Listed {
	if len(l) == 1 && l[0].OwnedBy == "llamacpp" {
		return l[0]
	}
	if i := slices.IndexFunc(l, func(m Listed) bool { return m.id() == id }); i >= 0 {
		return l[i]
	}
	return Listed{}
}

// Limits returns the window and the output limit.
func (m Listed) Limits() llm.Info {
	window := cmp.Or(m.Meta.NCtx, m.MaxModelLen, m.MaxInputTokens, m.ContextLength, m.ContextWindow, m.MaxContextLength)
	output := cmp.Or(m.MaxOutputTokens, m.MaxCompletionTokens, m.TopProvider.MaxCompletionTokens, m.MaxTokens)
	return llm.Info{ContextWindow: window, MaxOutput: output}
}

// price is nil unless input and output have one. A router's is negative.
func (m Listed) price() *llm.Price {
	perMillion := func(perToken string) float64 {
		dollars, err := strconv.ParseFloat(perToken+"e6", 64)
		if err != nil {
			return -1
		}
		return dollars
	}
	price := llm.Price{
		Input: perMillion(m.Pricing.Prompt), CacheRead: max(0, perMillion(m.Pricing.CacheRead)),
		Output: perMillion(m.Pricing.Completion), CacheWrite: max(0, perMillion(m.Pricing.CacheWrite)),
	}
	if price.Input < 0 || price.Output < 0 {
		return nil
	}
	price.CacheRead, price.CacheWrite = cmp.Or(price.CacheRead, price.Input), cmp.Or(price.CacheWrite, price.Input)
	return &price
}

// Fetch reads a JSON document, with the key as a bearer token.
func Fetch[T any](ctx context.Context, c *Client, path string) (document T, err error) {
	err = c.List(ctx, func(ctx context.Context, x *Exchange) error {
		x.Authorize("Authorization", "Bearer ")
		return x.Get(ctx, path, &document)
	})
	return document, err
}

// OpenAIModels lists the models of an OpenAI-compatible service.
func (c *Client) OpenAIModels(ctx context.Context) ([]string, error) {
	list, err := Fetch[Listing](ctx, c, "/models")
	return list.IDs(), err
}

// OpenAIDescribe asks such a service about a model. LM Studio, and llama.cpp
// in older versions, tell the window in use only by their own API.
func (c *Client) OpenAIDescribe(ctx context.Context, id string) (llm.Info, error) {
	list, err := Fetch[Listing](ctx, c, "/models")
	model := list.Find(id)
	info := model.Limits()
	if c.Quirks.Bills {
		info.Price = model.price()
	}
	root := &Client{Endpoint: c.Endpoint}
	address, query := c.base()
	root.BaseURL = strings.TrimSuffix(address, "/v1") + "?" + query
	switch {
	case err != nil:
	case model.OwnedBy == "organization_owner" || c.Name == "lmstudio":
		list, err = Fetch[Listing](ctx, root, "/api/v0/models")
		info.ContextWindow = list.Find(id).LoadedContextLength
	case info.ContextWindow == 0 && (model.OwnedBy == "llamacpp" || c.Name == "llamacpp"):
		var properties llamaProperties
		properties, err = Fetch[llamaProperties](ctx, root, "/props")
		info.ContextWindow = properties.Slot.NCtx
	}
	return info, err
}

type llamaProperties struct {
	Slot slot `json:"default_generation_settings"`
}
