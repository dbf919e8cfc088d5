// Package clearing decides when old calls and results should give way to a list of them. The list itself is
// part of the conversation, in package session.
package clearing

import (
	"cmp"
	"slices"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/session"
)

const (
	// keptSteps is how many of the last replies that made calls stay, with all that follows them.
	keptSteps = 10
	// Nothing is cleared from a context of under minContext tokens, nor for a gain of under minGain.
	minContext, minGain = 30_000, 4_000
	// Below largeContext, a turn's reasoning is worth more than what a clearing saves.
	largeContext = 100_000
	// roomShare of the window is enough to put off a compaction.
	roomShare = 0.2
	// rereadShare of what is cleared is assumed to be needed again.
	rereadShare = 0.25
	// lineBytes is about what a list takes for a call.
	lineBytes = 80
	// usualWriteRatio is what Anthropic charges for writing the cache over reading it, for most of its models.
	usualWriteRatio = 12.5
)

// Request is what matters of the request that is about to be sent.
type Request struct {
	// Model is PROVIDER/MODEL.
	Model  string
	Info   llm.Info
	Window int
	// Full is set if the conversation would otherwise be compacted.
	Full bool
	// Idle is the time since the last request.
	Idle time.Duration
}

// Plan returns the clearing that should precede the request, if one should.
func Plan(c *session.Conversation, request Request) (event.Cleared, bool) {
	tokens, to := c.Tokens(), keptFrom(c.Messages)
	if request.Full {
		record := recordFor(c, 0, to)
		if float64(record.Tokens) >= roomShare*float64(request.Window) {
			return record, true
		}
	}
	if tokens < minContext || tokens < largeContext && losesReasoning(c, request.Model) {
		return event.Cleared{}, false
	}
	from := 0
	if !isCold(c, request) {
		from = min(c.ClearedUpTo(), to)
		if !pays(c, from, to, writeRatio(request.Info.Price, tokens)) {
			return event.Cleared{}, false
		}
	}
	record := recordFor(c, from, to)
	return record, record.Tokens >= minGain
}

func recordFor(c *session.Conversation, from, to int) event.Cleared {
	record := event.Cleared{Kept: len(c.Messages) - to, Span: to - from}
	record.Tokens = c.WouldClear(record)
	return record
}

// keptFrom returns the index of the first message that is too recent to clear.
func keptFrom(messages []llm.Message) int {
	steps := 0
	for i, message := range slices.Backward(messages) {
		if len(message.Calls()) > 0 {
			steps++
		}
		if steps == keptSteps {
			return i
		}
	}
	return 0
}

// losesReasoning reports whether a clearing would cost the model what it has thought in this turn. Newer Claude
// models take no thinking that follows a change, and those with a budget stop once the turn's first is gone.
func losesReasoning(c *session.Conversation, model string) bool {
	if !llm.BindsReasoning(model) && (!catalog.IsClaude(model) || catalog.ThinksAdaptively(model)) {
		return false
	}
	return slices.ContainsFunc(c.Messages[c.TurnStart():], func(message llm.Message) bool {
		return slices.ContainsFunc(message.Parts, func(part llm.Part) bool { return part.Kind == llm.PartReasoning })
	})
}

// isCold reports whether the provider has no cache to lose.
func isCold(c *session.Conversation, request Request) bool {
	lifetime := request.Info.CacheLifetime
	return c.Author != request.Model || lifetime > 0 && request.Idle > lifetime
}

// writeRatio returns the price of writing a token to the cache, in reads of one. A model whose cache has no
// known price gets the usual ratio: a flat plan has a quota, and a local model takes time over what is not cached.
func writeRatio(price *llm.Price, tokens int) float64 {
	if price == nil || price.CacheRead == 0 || price.CacheRead >= price.Input {
		return usualWriteRatio
	}
	tier := price.For(tokens)
	return cmp.Or(tier.CacheWrite, tier.Input) / cmp.Or(tier.CacheRead, price.CacheRead)
}

// pays reports whether the steps in Messages[from:to] have cost as much to carry, since they became old, as
// clearing them would: all that follows is written to the cache anew, and some of them are read again. Nobody
// knows how long a session will go on. By this rule a clearing has paid for itself once the session has gone
// on for as long as those steps were carried.
func pays(c *session.Conversation, from, to int, writeRatio float64) bool {
	gain, carried := 0, 0
	steps := c.Clearable(from, to)
	for i := from; i < to; i++ {
		if len(steps) > 0 && steps[0].From == i {
			gain += gainOf(steps[0])
			steps = steps[1:]
		}
		if c.Messages[i].Role == llm.Assistant {
			carried += gain
		}
	}
	rewritten := session.Bytes(c.Messages[from:c.Unanswered()]...) - gain
	return float64(carried) >= (writeRatio-1)*float64(rewritten)+writeRatio*rereadShare*float64(gain)
}

// gainOf estimates the bytes that clearing a step saves.
func gainOf(step session.Step) int {
	reply := step.Messages[0]
	return session.Bytes(step.Messages...) - len(reply.Text()) - lineBytes*len(reply.Calls())
}
