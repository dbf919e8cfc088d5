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
		cause := json.Unmarshal([]byte(written), new(Args))
		return nil, fmt.Errorf("they are not valid JSON (%w); send the call again", cause)
	}
	switch strings.TrimSpace(repaired)[0] {
	case '{':
		var args Args
		err := json.Unmarshal([]byte(repaired), &args)
		return args, err
	case '[':
		var list []Args
		err := json.Unmarshal([]byte(repaired), &list)
		if err == nil && len(list) == 1 && list[0] != nil {
			return list[0], nil
		}
	case '"':
		var quoted string
		err := json.Unmarshal([]byte(repaired), &quoted)
		if err == nil && strings.HasPrefix(strings.TrimSpace(quoted), "{") {
			return ParseArgs(quoted)
		}
	case 'n': // null
		return Args{}, nil
	}
	return nil, errors.New("they must be one JSON object")
}

// bareText finds the text that a model sent in place of an object: a JSON string, or a patch.
func bareText(written string) (string, bool) {
	var quoted string
	if json.Unmarshal([]byte(written), &quoted) == nil {
		return quoted, !strings.HasPrefix(strings.TrimSpace(quoted), "{")
	}
	return written, strings.HasPrefix(strings.TrimSpace(written), "*** Begin Patch")
}
