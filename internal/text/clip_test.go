package text_test

import (
	"math"
	"testing"

	"agentrc/internal/text"
)

func TestShortForms(t *testing.T) {
	for _, c := range [][2]string{
		{text.Count(0, "file"), "0 files"},
		{text.Count(1, "file"), "1 file"},
		{text.List(nil, 2), ""},
		{text.List([]string{"a", "b"}, 2), "a, b"},
		{text.List([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{text.Shorten("héllo", 6), "héllo"},
		{text.Shorten("héllo", 2), "h…"},
		{text.Fit("héllo", 6), "héllo"},
		{text.Fit("héllo!", 6), "hé…"},
		{text.Fit("héllo", 1), "…"},
		{text.OneLine(" a\x00\n b "), "a b"},
		{string(text.ReadableJSON("<&>")), `"<&>"`},
		{string(text.ReadableJSON(math.NaN())), "null"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
