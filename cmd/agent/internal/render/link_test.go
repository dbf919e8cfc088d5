package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLinks(t *testing.T) {
	link := regexp.MustCompile("\x1b]8;;([^\x1b]*)\x1b\\\\")
	long := "https://a.example/" + strings.Repeat("b", 50)
	for text, want := range map[string][]string{
		"see https://a.example/x_(y), or (http://b.example/?q=1).": {"https://a.example/x_(y)", "http://b.example/?q=1"},
		"[docs](https://a.example)":                                {"https://a.example"},
		long:                                                       {long},
		"https://a.example/" + strings.Repeat("b", 600): nil,
		"[run](file:///bin/sh) [or](ssh://host)":        nil,
		"[odd](<https://a.example/a b>)":                nil,
	} {
		shown := Style{Color: true, Links: true, Width: 40}.Markdown(text)
		var got []string
		for _, found := range link.FindAllStringSubmatch(shown, -1) {
			if found[1] != "" {
				got = append(got, found[1])
			}
		}
		if !slices.Equal(slices.Compact(got), want) {
			t.Errorf("%s links to %q", text, got)
		}
		if unlinked := (Style{Color: true, Width: 40}).Markdown(text); link.ReplaceAllString(shown, "") != unlinked {
			t.Errorf("links changed the text: %q", shown)
		}
	}
}
