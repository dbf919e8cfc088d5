package text

import (
	"bytes"
	"encoding/json"
	"io"
)

// JSON encodes a value. One that JSON cannot hold, such as NaN, becomes null.
func JSON[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return raw
}

// ReadableJSON is JSON with <, > and & left as they are, for people and scripts that read it as text.
func ReadableJSON[T any](value T) json.RawMessage {
	var encoded bytes.Buffer
	if err := NewEncoder(&encoded).Encode(value); err != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSpace(encoded.Bytes())
}

// NewEncoder returns a JSON encoder that leaves <, > and & as they are.
func NewEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}
