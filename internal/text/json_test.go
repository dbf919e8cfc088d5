package text

import (
	"errors"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func measure(value hujson.Value) (depth, values int) {
	var inner []hujson.Value
	switch composite := value.Value.(type) {
	case *hujson.Array:
		inner = composite.Elements
	case *hujson.Object:
		for _, member := range composite.Members {
			inner = append(inner, member.Value)
		}
	default:
		return 0, 1
	}
	for _, item := range inner {
		itemDepth, itemValues := measure(item)
		depth, values = max(depth, itemDepth), values+itemValues
	}
	return depth + 1, values + 1
}

// Neither strings nor comments make the check count otherwise than the parser does.
func FuzzCheckJSON(f *testing.F) {
	f.Add(`{"a[\"\\": [1, {}, /* ]] " */ [[]],], // "[[` + "\n" + `"/*": /*/ [ */ "]"}`)
	f.Add(`"a"`)
	f.Fuzz(func(t *testing.T, text string) {
		tooDeep := errors.Is(CheckJSON([]byte(text), MaxValues), ErrTooDeep)
		tree, err := hujson.Parse([]byte(text))
		if err != nil || tooDeep {
			return
		}
		depth, values := measure(tree)
		nested := strings.Repeat("[", max(0, MaxNesting-depth)) + text
		if err := CheckJSON([]byte(nested), MaxValues); err != nil || CheckJSON([]byte("["+nested), MaxValues) == nil {
			t.Errorf("%q is not taken to be %d deep: %v", text, depth, err)
		}
		// An empty container or a last comma counts as one more.
		if CheckJSON([]byte(text), values-1) == nil || CheckJSON([]byte(text), 2*values) != nil {
			t.Errorf("%q is not taken to hold about %d values", text, values)
		}
	})
}
