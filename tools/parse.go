package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agentrc/internal/text"
)

// ParseArgs reads what a model wrote as the arguments of a call.
func ParseArgs(written string) (Args, error) {
	if strings.TrimSpace(written) == "" {
		return Args{}, nil
	}
	if err := text.CheckJSON([]byte(written), text.MaxValues); err != nil {
		return nil, err
	}
	repaired, ok := text.RepairJSON(written)
	if !ok {
		return nil, fmt.Errorf("they are not valid JSON (%w); send the call again", json.Unmarshal([]byte(written), new(Args)))
	}
	var args Args
	var list []Args
	var quoted string
	switch raw := []byte(repaired); {
	case repaired == "null":
		return Args{}, nil
	case json.Unmarshal(raw, &args) == nil:
		return args, nil
	case json.Unmarshal(raw, &list) == nil && len(list) == 1 && list[0] != nil:
		return list[0], nil
	case json.Unmarshal(raw, &quoted) == nil && strings.HasPrefix(strings.TrimSpace(quoted), "{"):
		return ParseArgs(quoted)
	default:
		return nil, errors.New("they must be one JSON object")
	}
}

// bareText finds the text that a model sent in place of an object: a JSON string, or a patch.
func bareText(written string) (string, bool) {
	var quoted string
	if json.Unmarshal([]byte(written), &quoted) == nil {
		return quoted, !strings.HasPrefix(strings.TrimSpace(quoted), "{")
	}
	return written, strings.HasPrefix(strings.TrimSpace(written), "*** Begin Patch")
}
