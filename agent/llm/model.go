package llm

import (
	"slices"
	"time"
)

// Model is one model of one provider, ready for requests.
type Model struct {
	ProviderName, ID string
	Provider         Provider
	// Info is never nil. What it gives may change once the provider has told its limits.
	Info func() Info
}

// Name returns PROVIDER/MODEL.
func (m Model) Name() string { return m.ProviderName + "/" + m.ID }

// Info is what is known of a model. Zero values mean unknown.
type Info struct {
	ContextWindow, MaxOutput int
	Price                    *Price
	// SearchFee is what the provider charges for one web search, in dollars, if its bill does not tell.
	SearchFee float64
	// Metered is set if requests are known to be billed by the token. A gateway may have a flat plan behind it.
	Metered bool
	// CacheLifetime is how long a prompt stays in the provider's cache after its last use, at least.
	CacheLifetime time.Duration
	// NoReasoning is set for a model that is known not to reason. NoLevels is set for
	// one that only has a switch, whose "on" is the level medium.
	NoReasoning, NoLevels bool
	// Efforts are the levels that the model takes, weakest first.
	Efforts []string
	// Like names the model from which these facts are taken, if this one is unknown.
	Like string
}

// Efforts lists the levels of reasoning effort, weakest first.
func Efforts() []string {
	return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
}

// NearestEffort returns the weakest of levels that is at least as strong as
// effort, or else the strongest. With no levels it returns effort.
func NearestEffort(effort string, levels ...string) string {
	order := Efforts()
	for i, level := range levels {
		if slices.Index(order, level) >= slices.Index(order, effort) || i == len(levels)-1 {
			return level
		}
	}
	return effort
}

// Known returns what is known of the request's model.
func (r Request) Known() Info {
	if r.Info == nil {
		return Info{}
	}
	return r.Info()
}

// FittedEffort returns the request's effort as its model takes it, which is
// empty for a model that takes none.
func (r Request) FittedEffort() string {
	if r.Effort == "" {
		return ""
	}
	info := r.Known()
	if info.NoReasoning || info.NoLevels {
		return ""
	}
	return NearestEffort(r.Effort, info.Efforts...)
}

// Thinking returns the request with a middling effort, if none is chosen and the model is known
// to reason. Left to themselves, some such models do not.
func (r Request) Thinking() Request {
	if r.Effort == "" && len(r.Known().Efforts) > 0 {
		r.Effort = "medium"
	}
	return r
}

// maxOutput is the most that a request asks room for. Some models name their whole window as their limit.
const maxOutput = 128_000

// OutputRoom returns the output limit to ask for, or zero if the model's is unknown. Many servers count it
// against the window, so it shrinks as the conversation grows, to the tenth that compaction leaves free.
func (r Request) OutputRoom() int {
	info := r.Known()
	room := min(info.MaxOutput, maxOutput)
	if window := info.ContextWindow; window > 0 {
		room = min(room, max(window/10, window-r.mostTokens()))
	}
	return room
}

// mostTokens errs on the high side of the prompt's size.
func (r Request) mostTokens() int {
	const bytesPerToken, imageBytes, framingBytes = 2, 10_000, 32
	size := len(r.System)
	for _, tool := range r.Tools {
		size += len(tool.Description) + len(tool.Schema) + framingBytes
	}
	for _, message := range r.Messages {
		for _, part := range message.Parts {
			size += len(part.Text) + len(part.Args) + min(len(part.Data), imageBytes) + framingBytes
		}
	}
	return size / bytesPerToken
}
