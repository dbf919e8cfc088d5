package web

import (
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

// hostilePages would each cost the parser or the converter far more than their size, which grows with n.
func hostilePages(n int) map[string]string {
	repeat := func(part string) string { return strings.Repeat(part, n) }
	var unclosed strings.Builder
	for i := range min(n/10, 400) {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	return map[string]string{
		"comments":       repeat("some text<!---->"),
		"reopened":       "<p>" + unclosed.String() + repeat("<p>x"),
		"reopened link":  `<p><a href="/` + strings.Repeat("a", 100) + `">` + repeat("<p>x"),
		"spanning cell":  fmt.Sprintf("<table><tr><td colspan=%d rowspan=%d>x</table>", n, n) + repeat("<p>x"),
		"jagged table":   "<table><tr>" + repeat("<td>x") + repeat("<tr><td>x"),
		"nested quotes":  strings.Repeat("<blockquote>", min(n/10, 400)) + repeat("<p>x"),
		"adjacent bold":  repeat("<b>some text</b>"),
		"adjacent code":  repeat("<code>some text</code>"),
		"empty elements": repeat("some text<code></code>"),
		"deep":           repeat("<div>x"),
	}
}

func convert(t testing.TB, page string) {
	_, err := markdown(page, &url.URL{Scheme: "http", Host: "site.example"})
	testkit.Must(t, err)
}

func TestAHostilePageTakesLinearMemory(t *testing.T) {
	allocated := func(page string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		convert(t, page)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	large := hostilePages(2400)
	for name, page := range hostilePages(600) {
		if less, more := allocated(page), allocated(large[name]); more > 7*less {
			t.Errorf("%s: %d bytes, and %d for a page four times the size", name, less, more)
		}
	}
}

func BenchmarkHostilePage(b *testing.B) {
	for _, n := range []int{4000, 40_000} {
		for name, page := range hostilePages(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					convert(b, page)
				}
			})
		}
	}
}
