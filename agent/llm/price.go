package llm

import "cmp"

// Price is in dollars per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	// Tier is the price of longer requests, or nil if they cost the same.
	Tier *Tier `json:"-"`
}

// Tier prices the whole of a request whose prompt, cached or not, has more than Above tokens.
type Tier struct {
	Above int
	Price Price
}

// For returns the price of a request with so many tokens in its prompt.
func (p Price) For(prompt int) Price {
	for p.Tier != nil && prompt > p.Tier.Above {
		p = p.Tier.Price
	}
	return p
}

// Flat returns the price without its tiers, for pricing a part of a request or a sum of several.
func (p Price) Flat() Price {
	p.Tier = nil
	return p
}

// Cost prices one request in dollars. Cached tokens with no price of their own
// count as input, so that a spending limit errs on the safe side.
func (p Price) Cost(u Usage) float64 {
	p = p.For(u.Prompt())
	return (float64(u.Input)*p.Input + float64(u.Output)*p.Output +
		float64(u.CacheRead)*cmp.Or(p.CacheRead, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input)) / 1e6
}

// MissCost returns how much more a request costs if so many of its tokens, which could have been read
// from the cache, have to be written to it.
func (p Price) MissCost(tokens int) float64 {
	return p.Cost(Usage{CacheWrite: tokens}) - p.Cost(Usage{CacheRead: tokens})
}
