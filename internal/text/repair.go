package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// RepairJSON mends the slips in a model's JSON that have only one reading: a code
// fence round it, line breaks and tabs within strings, trailing commas, and closing
// brackets to spare. It never supplies a missing end, since the rest may be lost too.
func RepairJSON(written string) (repaired string, ok bool) {
	written = strings.TrimSpace(written)
	if json.Valid([]byte(written)) {
		return written, true
	}
	if fenced, found := strings.CutPrefix(written, "```"); found {
		written = strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```")
	}
	value, rest := escapeControls(written)
	if strings.Trim(rest, "}] \t\r\n") != "" || CheckJSON(value, MaxValues) != nil {
		return "", false
	}
	standard, err := hujson.Standardize(value)
	if err != nil || !json.Valid(standard) {
		return "", false
	}
	return string(bytes.TrimSpace(standard)), true
}

// escapeControls copies up to the end of the first object or array.
func escapeControls(written string) (value []byte, rest string) {
	depth, inString, escaped := 0, false, false
	for i, char := range []byte(written) {
		if inString && !escaped && char < ' ' {
			value = fmt.Appendf(value, `\u%04x`, char)
			continue
		}
		value = append(value, char)
		switch {
		case escaped:
			escaped = false
		case char == '"':
			inString = !inString
		case inString:
			escaped = char == '\\'
		case char == '{' || char == '[':
			depth++
		case char == '}' || char == ']':
			depth--
			if depth == 0 {
				return value, written[i+1:]
			}
		}
	}
	return value, ""
}
