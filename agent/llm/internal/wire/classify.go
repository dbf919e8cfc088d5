package wire

import (
	"net/http"
	"slices"
	"strings"

	"agentrc/agent/llm"
)

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// classify decides from a status, which may be zero, and the lower-cased text
// of an error. The status alone misleads: a spent quota comes as 400 or 429,
// Google's bad key as 400, and llama-server's refused image as 500.
func classify(status int, text string) llm.ErrorKind {
	says := func(phrases ...string) bool { return mentions(text, phrases...) }
	switch {
	case IsGarbled(text): // first, since the error quotes the model, which may have said anything
		return llm.ErrTransient
	case status == http.StatusPaymentRequired, says("insufficient_quota", "billing_error", "credit balance",
		"api usage limits", "enforced_spend_limit", "usage_limit_exceeded", "usage_limit_reached",
		"perday", "key limit exceeded",
		"insufficient balance", "exceeded_current_quota", "all available credits"): // Z.ai, Moonshot, xAI
		return llm.ErrQuota
	case status == http.StatusUnauthorized,
		says("authentication_error", "api key not valid", "valid api key", "api_key_invalid", "incorrect api key",
			"no_db_connection"): // LiteLLM, for any key but its own
		return llm.ErrAuth
	case isRateLimit(text) && says("request too large"): // no wait makes room for it
		return llm.ErrOverflow
	case isRateLimit(text), status == http.StatusTooManyRequests && !says("context", "too long"):
		return llm.ErrTransient
	case status == http.StatusRequestEntityTooLarge, saysTooLong(text):
		return llm.ErrOverflow
	case status == http.StatusTooManyRequests:
		return llm.ErrTransient
	case status < http.StatusInternalServerError && isForbidden(text):
		return llm.ErrRefused
	case says("image input", "invalid_image", "failed to load image", "image: unknown format"):
		return llm.ErrImage
	case status == http.StatusNotFound, says("model_not_found", "not a valid model", "invalid model name"):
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

func isRateLimit(text string) bool {
	return mentions(text, "rate limit", "rate_limit", "ratelimit", "throttl", "per min", "too many requests")
}

// isForbidden recognises a content filter.
func isForbidden(text string) bool {
	return mentions(text, "content_filter", "content_policy", "contentpolicy", "content management policy", // Azure
		"content filtering policy", "usage policy", "usage policies", "cyber_policy", "bio_policy", // Anthropic, OpenAI
		"was flagged", "prohibited_content", "content exists risk", "data_inspection_failed", "sensitive content")
}

// heed applies X-Should-Retry, by which OpenAI and Anthropic overrule what a status implies.
// What has a cure other than waiting keeps its kind.
func heed(header http.Header, kind llm.ErrorKind) (heeded llm.ErrorKind, noRetry bool) {
	advice := header.Get("X-Should-Retry")
	if advice == "true" && (kind == llm.ErrRequest || kind == llm.ErrModel || kind == llm.ErrAuth) {
		kind = llm.ErrTransient
	}
	return kind, advice == "false"
}
