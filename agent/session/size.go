package session

import (
	"agentrc/agent/event"
	"agentrc/agent/llm"
)

const (
	// usualBytesPerToken is on the low side for code, so that an estimate errs upwards.
	usualBytesPerToken = 3.5
	// partBytes stands for the wrapping of a part, and imageBytes for what an image costs.
	partBytes, imageBytes = 16, 6000
)

// Bytes measures messages in a way that is close to proportional to their tokens.
func Bytes(messages ...llm.Message) int {
	size := 0
	for _, message := range messages {
		for _, part := range message.Parts {
			size += partBytes + len(part.Text) + len(part.ID) + len(part.Name) + len(part.Args)
			if part.Kind == llm.PartImage {
				size += imageBytes
			}
		}
	}
	return size
}

// SetupBytes measures the system prompt and the tool list in the same way.
func SetupBytes(s *event.Setup) int {
	if s == nil {
		return 0
	}
	size := len(s.Instructions)
	for _, fact := range s.Facts {
		size += len(fact)
	}
	for _, tool := range s.Tools {
		size += partBytes + len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return size
}

// gauge relates the provider's last count to the bytes that it counted.
type gauge struct {
	tokens, bytes int
	bytesPerToken float64
	// cached is the size of that request, if the provider cached any of it.
	cached int
}

// Tokens estimates the size of the next request: the provider's last count, and what has changed since.
func (c *Conversation) Tokens() int {
	return max(0, c.gauge.tokens+int(float64(c.bytes+SetupBytes(c.Setup)-c.gauge.bytes)/c.BytesPerToken()))
}

// Cached returns how many tokens the next request should read from the provider's cache. It is
// zero if the history has been changed, or if there is no sign of a cache.
func (c *Conversation) Cached() int { return c.gauge.cached }

// BytesPerToken is what this model's counts have shown so far.
func (c *Conversation) BytesPerToken() float64 {
	if c.gauge.bytesPerToken == 0 {
		return usualBytesPerToken
	}
	return c.gauge.bytesPerToken
}

func (c *Conversation) calibrate(usage llm.Usage) {
	if tokens := usage.Prompt() + usage.Output; tokens > 0 {
		bytes := c.bytes + SetupBytes(c.Setup)
		c.gauge = gauge{tokens: tokens, bytes: bytes, bytesPerToken: min(max(float64(bytes)/float64(tokens), 0.5), 4.5)}
		if usage.CacheRead+usage.CacheWrite > 0 {
			c.gauge.cached = usage.Prompt()
		}
	}
}

// replaceMessages is for any change but an append. The provider's count no longer applies then.
func (c *Conversation) replaceMessages(messages []llm.Message) {
	c.Messages, c.bytes = messages, Bytes(messages...)
	c.gauge = gauge{bytesPerToken: c.gauge.bytesPerToken}
	c.clearing.end = 0
}
