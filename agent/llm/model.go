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
	// CacheLifetime is how long a prompt stays in the provider's cache after its last use, at least.
	CacheLifetime time.Duration
	// NoReasoning is set for a model that is known not to reason, and NoLevels for one that does but takes no effort.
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
