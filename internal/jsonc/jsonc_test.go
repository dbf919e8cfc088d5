package jsonc_test

import (
	"strings"
	"testing"

	"agentrc/internal/jsonc"
)

func TestParse(t *testing.T) {
	for content, want := range map[string]string{
		"":                         "{}",
		"// nothing yet":           "{}",
		"{\"a\": [1,], } // last":  `{"a":[1]}`,
		"{\r\n\"a\" 1}":            "f is not valid JSON: line 2, column 5",
		"{\n\"a\": {":              "f is not valid JSON: line 2",
		"[1, 2, 3, 4, 5, 6, 7, 8]": "f: the JSON holds more than 8 values",
	} {
		var got string
		if doc, err := jsonc.Parse("f", []byte(content), 8); err != nil {
			got = err.Error()
		} else {
			got = string(jsonc.Plain(doc.Root))
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}
