package gemini

import (
	"encoding/json"
	"testing"
)

func TestWithVersion(t *testing.T) {
	for address, want := range map[string]string{
		"http://proxy":                      "http://proxy/v1beta",
		"http://proxy/v1/team/google?k=1":   "http://proxy/v1/team/google/v1beta?k=1",
		"http://proxy/v1alpha":              "http://proxy/v1alpha",
		"http://proxy/v1/publishers/google": "http://proxy/v1/publishers/google",
	} {
		if got := withVersion(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestModelPath(t *testing.T) {
	for id, want := range map[string]string{"models/gemini": "/models/gemini", "../a?b": "/models/..%2Fa%3Fb"} {
		if got := modelPath(id); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

// Values at any paths give JSON.
func FuzzPartialArgs(f *testing.F) {
	f.Add("$.a[0].b", "$.a[1]", "text")
	f.Add("$['a']", `$["a"].b`, "\xff")
	f.Fuzz(func(t *testing.T, first, second, text string) {
		var args partialArgs
		args.add(partialArg{JSONPath: first, StringValue: &text})
		args.add(partialArg{JSONPath: second, NumberValue: []byte("1")})
		if !json.Valid([]byte(args.String())) {
			t.Errorf("%q and %q give %s", first, second, args.String())
		}
	})
}
