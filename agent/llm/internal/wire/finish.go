package wire

import (
	"strings"

	"agentrc/agent/llm"
)

// Finish sets Stop and Reason from a service's word for why the reply ended, once Message is complete. It
// reports false for a word that is not known to mean an end, a limit or a refusal: the others, such as
// "network_error" or "insufficient_system_resource", mean that the reply broke off.
// One list serves all APIs, since gateways pass on the words of the service behind them.
func Finish(response *llm.Response, reason string) bool {
	response.Reason = reason
	word, _, _ := strings.Cut(strings.ToLower(reason), ":") // Google adds a detail
	switch {
	case IsGarbled(reason):
		return false
	case word == "tool_calls", word == "tool_call", word == "tool_use", word == "function_call":
		if len(response.Message.Calls()) == 0 {
			response.Reason += ", but no call came"
			return false
		}
		response.Stop = llm.StopEnd
	default:
		response.Stop = stopFor(word)
	}
	return response.Stop != ""
}

func stopFor(word string) llm.Stop {
	switch word {
	case "stop", "end_turn", "stop_sequence", "end", "eos", "eos_token", "complete", "completed":
		return llm.StopEnd
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "continuation":
		return llm.StopLength
	case "refusal", "content_filter", "content_filtered", "guardrail_intervened", "sensitive",
		"safety", "image_safety", "recitation", "prohibited_content", "blocklist", "spii", "language", "escalation",
		"image_prohibited_content", "image_recitation", "model_armor", "pup_limited_disabled":
		return llm.StopRefusal
	default:
		return ""
	}
}

// IsGarbled reports whether a finish reason or an error says that the service could not
// parse the model's call. The model usually does better next time.
func IsGarbled(said string) bool {
	return mentions(strings.ToLower(said), "malformed_function_call", "malformed_tool_use", // Google, Bedrock
		"tool_use_failed", "output_parse_failed", "error parsing tool call") // Groq, Ollama
}

// checkEnd returns an error for a reply that must not be used.
func (x *Exchange) checkEnd(response llm.Response, finished bool) error {
	// Some servers take a prompt that fills the window, and then have no room for a word.
	noRoom := response.Usage.Output == 0 && response.Usage.Prompt() > 0 || strings.HasPrefix(response.Reason, "model_")
	switch {
	case !finished && response.Reason == "":
		return x.fail(llm.ErrTransient, "the reply was cut off")
	case !finished:
		return x.fail(llm.ErrTransient, "the reply was cut off: it ended with "+response.Reason)
	case response.Stop == llm.StopLength && len(response.Message.Parts) == 0 && noRoom:
		return x.fail(llm.ErrOverflow, "the conversation leaves no room for a reply")
	default:
		return nil
	}
}
