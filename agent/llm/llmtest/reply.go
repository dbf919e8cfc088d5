package llmtest

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

// object is a JSON object in a reply.
type object = map[string]any

func merged(objects ...object) object {
	all := object{}
	for _, o := range objects {
		maps.Copy(all, o)
	}
	return all
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// sign makes a signature that holds only for this API, model and text.
func (r *Request) sign(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(r.API+"\n"+r.Model+"\n"+text)))
}

// frames puts events in the form in which they travel.
func frames(api string, step Step, events []object) []string {
	if step.Error != nil {
		events = append(events[:len(events)/2], streamError(api, step))
	}
	var frames []string
	for _, event := range events {
		switch api {
		case Ollama:
			frames = append(frames, encode(event)+"\n")
		case Chat, Gemini:
			frames = append(frames, "data: "+encode(event)+"\n\n")
		default:
			frames = append(frames, fmt.Sprintf("event: %s\ndata: %s\n\n", event["type"], encode(event)))
		}
	}
	if api == Chat && !step.has(NoDone) {
		frames = append(frames, "data: [DONE]\n\n")
	}
	for i := range frames {
		if step.has(Comments) && api != Ollama {
			frames[i] = ": keep-alive\n\n" + frames[i]
		}
		if step.has(CRLF) {
			frames[i] = strings.ReplaceAll(frames[i], "\n", "\r\n")
		}
	}
	return frames
}

func streamError(api string, step Step) object {
	body := errorBody(api, step)
	switch api {
	case Responses:
		return object{"type": "response.failed", "response": merged(body, object{"status": "failed"})}
	case Chat: // as OpenRouter sends it, with the error not the first key
		return merged(body, object{"choices": []object{{"delta": object{}, "finish_reason": "error"}}})
	default:
		return body
	}
}

func errorBody(api string, step Step) object {
	detail := object{"type": errorType(step.Status), "message": cmp.Or(http.StatusText(step.Status), "Overloaded")}
	switch given := step.Error.(type) {
	case string:
		detail["message"] = given
	case object:
		if given["error"] != nil {
			return given
		}
		maps.Copy(detail, given)
	}
	switch api {
	case Ollama:
		return object{"error": detail["message"]}
	case Gemini:
		delete(detail, "type")
		return object{"error": merged(object{"code": step.Status}, detail)}
	case Messages:
		return object{"type": "error", "error": detail}
	default:
		return object{"error": merged(object{"param": nil, "code": nil}, detail)}
	}
}

func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusNotFound:
		return "not_found_error"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status/100 == 4:
		return "invalid_request_error"
	default:
		return "api_error"
	}
}
