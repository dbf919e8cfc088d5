package text

import "encoding/json"

// JSON encodes a value. One that JSON cannot hold, such as NaN, becomes null.
func JSON[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return raw
}
