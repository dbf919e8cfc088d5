package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/llm"
)

// Seal makes a part's Opaque from a payload. The key says what it is, so that
// no API is sent another's if a provider's api setting changes.
func Seal(key string, payload any) json.RawMessage {
	data, err := json.Marshal(payload)
	if err != nil {
		return nil
	}
	return fmt.Appendf(nil, `{"%s":%s}`, key, data)
}

// Unseal returns the payload that Seal was given, or nil if it has another key.
func Unseal(key string, opaque json.RawMessage) []byte {
	payload, found := bytes.CutPrefix(opaque, []byte(`{"`+key+`":`))
	if !found {
		return nil
	}
	return bytes.TrimSuffix(payload, []byte("}"))
}

// DataURL writes an image as a URL.
func DataURL(image llm.Part) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// CacheMark asks Anthropic to cache the request up to here.
type CacheMark struct {
	Type string `json:"type"`
}

// SystemIndex stands for the system prompt among the indexes of messages.
const SystemIndex = -1

// CacheMarks returns the marks for the ends of repaired messages, by index. Anthropic takes four, and looks only
// 20 blocks back from each. The last message writes the cache, and the one that ended the previous request reads
// it. The ends of the last two clearings do the same for what a clearing leaves alone. The system prompt's mark
// covers the tools too, and serves other conversations.
func CacheMarks(messages []llm.Message) map[int]*CacheMark {
	const maxMarks = 4
	mark, last := &CacheMark{"ephemeral"}, len(messages)-1
	marks := map[int]*CacheMark{last: mark}
	if last >= 2 {
		marks[last-2] = mark
	}
	for i, message := range slices.Backward(messages) {
		if message.EndsClearing && len(marks) < maxMarks {
			marks[i] = mark
		}
	}
	if len(marks) < maxMarks {
		marks[SystemIndex] = mark
	}
	return marks
}

// Arguments are a call's arguments, whether they were sent as a string or as JSON.
type Arguments string

// UnmarshalJSON implements json.Unmarshaler.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = Arguments(data)
	return nil
}

// Streamed gathers text or reasoning while passing it on.
type Streamed struct{ strings.Builder }

// Add takes the next piece.
func (s *Streamed) Add(kind llm.PartKind, piece string, emit func(llm.Part)) {
	if piece != "" {
		s.WriteString(piece)
		emit(llm.Part{Kind: kind, Text: piece})
	}
}

// Draft passes on a piece of a call that is being written.
func Draft(name, args string, emit func(llm.Part)) {
	if name != "" || args != "" {
		emit(llm.Part{Kind: llm.PartDraft, Name: name, Args: args})
	}
}

// AppendTo adds what was gathered, if anything was, as a part.
func (s *Streamed) AppendTo(parts []llm.Part, kind llm.PartKind) []llm.Part {
	if s.Len() == 0 {
		return parts
	}
	return append(parts, llm.Part{Kind: kind, Text: s.String()})
}

// Usage makes a count from OpenAI's figures, whose prompt includes the cache's.
func Usage(prompt, output, cacheRead, cacheWrite int) llm.Usage {
	if cacheRead == cacheWrite && cacheRead+cacheWrite > prompt { // OpenRouter counts what Gemini has just cached as both
		cacheRead = 0
	}
	return llm.Usage{
		Input:      max(0, prompt-cacheRead-cacheWrite),
		Output:     output,
		CacheRead:  cacheRead,
		CacheWrite: cacheWrite,
	}
}
