// Package catalog knows the limits and prices of hosted models, from the data
// that catwalk embeds. Nothing is parsed until a hosted model is looked up.
package catalog

import (
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"agentrc/agent/llm"
)

// source returns catwalk's name for one of our providers, or "".
func source(provider string) catwalk.InferenceProvider {
	switch provider {
	case "openai", "codex":
		return catwalk.InferenceProviderOpenAI
	case "anthropic":
		return catwalk.InferenceProviderAnthropic
	case "openrouter":
		return catwalk.InferenceProviderOpenRouter
	case "google":
		return catwalk.InferenceProviderGemini
	default:
		return ""
	}
}

// all parses every provider, since catwalk exports no way to parse one.
var all = sync.OnceValue(embedded.GetAll)

func modelsOf(provider string) []catwalk.Model {
	id := source(provider)
	if id == "" {
		return nil
	}
	for _, entry := range all() {
		if entry.ID == id {
			return entry.Models
		}
	}
	return nil
}

// Models lists the ids that the catalogue has for a provider.
func Models(provider string) []string {
	var ids []string
	for _, model := range modelsOf(provider) {
		ids = append(ids, model.ID)
	}
	return ids
}

// Lookup returns what is known of a model, or the zero Info.
func Lookup(provider, model string) llm.Info {
	models := modelsOf(provider)
	i := slices.IndexFunc(models, func(m catwalk.Model) bool { return m.ID == model })
	if i < 0 {
		i = slices.IndexFunc(models, func(m catwalk.Model) bool { return isSnapshot(m.ID, model) })
	}
	if i < 0 {
		return llm.Info{}
	}
	entry := models[i]
	info := llm.Info{
		ContextWindow: int(entry.ContextWindow),
		MaxOutput:     int(entry.DefaultMaxTokens),
		NoReasoning:   !entry.CanReason,
		Efforts:       efforts(provider, entry),
	}
	// A ChatGPT plan is not billed by the token, and a router has no one price.
	if provider != "codex" && !strings.HasPrefix(entry.ID, "openrouter/") {
		info.Price = price(entry)
	}
	return info
}

// isSnapshot reports whether id is alias with a date, as claude-haiku-4-5-20251001 is.
func isSnapshot(id, alias string) bool {
	date, found := strings.CutPrefix(id, alias)
	return found && len(date) == len("-20251001") && strings.HasPrefix(date, "-20")
}

// price reads the two cache prices by size. They are meant to be the write and
// the read price, but some entries swap them or repeat another price. Reading
// the cache always costs less than input does, and writing it never does.
func price(entry catwalk.Model) *llm.Price {
	input := entry.CostPer1MIn
	read := input
	for _, cached := range []float64{entry.CostPer1MInCached, entry.CostPer1MOutCached} {
		if 0 < cached && cached < input {
			read = cached
		}
	}
	return &llm.Price{
		Input:      input,
		Output:     entry.CostPer1MOut,
		CacheRead:  read,
		CacheWrite: max(input, entry.CostPer1MInCached),
	}
}

// efforts corrects the catalogue's levels where the provider's own differ.
func efforts(provider string, entry catwalk.Model) []string {
	levels := slices.Clone(entry.ReasoningLevels)
	switch {
	case provider == "openrouter": // it lists three for every model, and maps the rest itself
		return nil
	case strings.HasPrefix(entry.ID, "gpt-5."): // "minimal" ended with GPT-5.1
		return slices.DeleteFunc(levels, func(level string) bool { return level == "minimal" })
	case strings.HasPrefix(entry.ID, "gemini-2.5-flash"):
		return []string{"none", "minimal", "low", "medium", "high"}
	case strings.HasPrefix(entry.ID, "gemini-2.5-pro"):
		return []string{"minimal", "low", "medium", "high"}
	default:
		return levels
	}
}
