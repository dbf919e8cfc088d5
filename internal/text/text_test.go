package text

import (
	"slices"
	"testing"
)

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                  "",
		"é\nb\n":                            "é\nb\n",
		"\xef\xbb\xbfé\r\nb\r\n":            "é\nb\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00": "é\nb",
		"\xfe\xff\x00\xe9\x00\r\x00\n\x00b": "é\nb",
		"\xff\xfe\x3d\xd8\x00\xde":          "😀",
		"\xff\xfea\x00b":                    "a\uFFFD",
		"caf\xe9\r\nau lait":                "caf\uFFFD\nau lait",
		"\xef\xbb\xbf":                      "",
		"a":                                 "a",
	} {
		if got := Decode([]byte(raw)); got != want {
			t.Errorf("Decode(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for typed, want := range map[string][]string{
		" ":                {},
		"a  b\nc":          {"a", "b", "c"},
		`"a b" 'c "d"' ""`: {"a b", `c "d"`, ""},
		`don't "stop it's`: {"don't", `"stop`, "it's"},
	} {
		if got := Words(typed); !slices.Equal(got, want) {
			t.Errorf("Words(%q) = %q, want %q", typed, got, want)
		}
	}
}
