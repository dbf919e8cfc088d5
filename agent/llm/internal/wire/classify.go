package wire

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrc/agent/llm"
)

// classify decides from a status, which may be zero, and the lower-cased text
// of an error. The status alone misleads: a spent quota comes as 400 or 429,
// Google's bad key as 400, and llama-server's refused image as 500.
func classify(status int, text string) llm.ErrorKind {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	switch {
	case status == http.StatusPaymentRequired, says("insufficient_quota", "billing_error", "credit balance",
		"api usage limits", "enforced_spend_limit", "usage_limit_exceeded", "usage_limit_reached",
		"perday", "key limit exceeded"):
		return llm.ErrQuota
	case status == http.StatusUnauthorized,
		says("authentication_error", "api key not valid", "valid api key", "api_key_invalid"):
		return llm.ErrAuth
	case status == http.StatusRequestEntityTooLarge, says("prompt is too long", "exceed context limit", // Anthropic
		"context_length_exceeded", "maximum context length", "request too large for", // OpenAI, OpenRouter, vLLM
		"exceeds the context", "exceed_context_size", "context size has been exceeded", // Ollama, llama-server
		"exceeds the maximum number of tokens", "maximum prompt length", // Google, xAI
		"reduce the length of the messages", "than the context length"): // Groq, LM Studio
		return llm.ErrOverflow
	case status == http.StatusTooManyRequests:
		return llm.ErrTransient
	case says("image input", "invalid_image", "failed to load image", "image: unknown format"):
		return llm.ErrImage
	case status == http.StatusNotFound, says("model_not_found", "not a valid model"):
		return llm.ErrModel
	case status == http.StatusForbidden:
		return llm.ErrAuth
	case status == http.StatusRequestTimeout, status == http.StatusConflict,
		status >= 500 && status != http.StatusNotImplemented:
		return llm.ErrTransient
	case says("signature", "encrypted", "thinking` block", "thinking block",
		"'reasoning'", "reasoning item", "reasoning_content", "reasoning_details"):
		return llm.ErrReasoning
	case status == 0 && !says("invalid_request", "invalid_prompt"):
		return llm.ErrTransient
	default:
		return llm.ErrRequest
	}
}

// retryAfter reads how long a service asks us to wait. Google says it in the body.
func retryAfter(header http.Header, body []byte) time.Duration {
	if wait := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	if wait := parseWait(header.Get("Retry-After"), time.Second); wait > 0 {
		return wait
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		now, err := http.ParseTime(header.Get("Date")) // the service's clock, where ours may be off
		if err != nil {
			now = time.Now()
		}
		return max(0, until.Sub(now))
	}
	var google struct{ Details []struct{ RetryDelay string } }
	_ = json.Unmarshal(body, &google)
	for _, detail := range google.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil {
			return wait
		}
	}
	return 0
}

func parseWait(number string, unit time.Duration) time.Duration {
	const year = 365 * 24 * time.Hour // far short of an overflow
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(year)))
	}
	return 0
}
