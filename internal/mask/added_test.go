package mask_test

import (
	"testing"

	"agentrc/internal/mask"
)

func TestShowAdded(t *testing.T) {
	var m mask.Masker
	m.Add("A", "dummy0001")
	const old, url = "a = dummy0001\n", "https://me:dummy0123456789@host"
	for text, want := range map[string]string{
		"":                            "",
		"plain":                       "plain",
		"dummy0001":                   "[masked:A]",
		"b = dummy0001\n":             "b = [masked:A]\n",
		url + " dummy0001 " + url:     url + " [masked:A] " + url,
		"[masked:B] and dummy0001, 2": "[masked:B] and [masked:A], 2",
	} {
		if got := mask.ShowAdded(old, text, m.Mask(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
