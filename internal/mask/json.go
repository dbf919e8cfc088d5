package mask

import (
	"bytes"
	"encoding/json"
)

// JSON masks the strings of a valid JSON text, however they are escaped, and leaves it valid.
func (m *Masker) JSON(valid json.RawMessage) json.RawMessage {
	var masked json.RawMessage
	for rest := []byte(valid); ; {
		start := bytes.IndexByte(rest, '"')
		if start < 0 {
			return append(masked, rest...)
		}
		end := start + 1
		for ; rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		literal := rest[start : end+1]
		var text string
		_ = json.Unmarshal(literal, &text)
		if safe := m.Mask(text); safe != text {
			literal, _ = json.Marshal(safe)
		}
		masked, rest = append(append(masked, rest[:start]...), literal...), rest[end+1:]
	}
}

// Arguments masks what a model wrote as the arguments of a call. If that is no
// JSON object, object is an empty one and the text comes back as invalid.
func (m *Masker) Arguments(text string) (object json.RawMessage, invalid string) {
	if raw := bytes.TrimSpace([]byte(text)); json.Valid(raw) && raw[0] == '{' {
		return m.JSON(raw), ""
	}
	return json.RawMessage("{}"), m.Mask(text)
}
