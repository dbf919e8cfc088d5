package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// No page forges a search result's lines, or becomes Markdown that is many times its size.
func FuzzPage(f *testing.F) {
	f.Add(`<a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F">A<b>
2. B</b></a><a class="result__snippet">c &amp; d</a><div class="no-results">`)
	f.Add(`<title>t</title><base href="/x/"><table><tr><td colspan=9 rowspan=9>a|b<td><a href=y>c</table><ol start=9><li><blockquote><pre><code>d
e</code></pre><img src=z alt=f></ol><svg><script>g</script>`)
	f.Add(`{"type":"search","results":[{"title":"a\n2. b","url":"https://a.example/","highlights":["c\nd"]}]}`)
	location := &url.URL{Scheme: "https", Host: "example.com"}
	f.Fuzz(func(t *testing.T, page string) {
		found, _ := listResults(page)
		for _, r := range rows() {
			more, _ := r.read([]byte(page))
			found.Pages = append(found.Pages, more.Pages...)
		}
		list, results := strings.TrimPrefix(found.String(), "No results."), 0
		for line := range strings.Lines(list) {
			if !strings.HasPrefix(line, "   ") {
				if results++; !strings.HasPrefix(line, fmt.Sprintf("%d. ", results)) || results > maxResults {
					t.Fatalf("%q gives the results\n%s", page, list)
				}
			}
		}
		if text, _ := markdown(page, location); len(text) > 200+100*len(page) {
			t.Fatalf("%q gives %d bytes", page, len(text))
		}
	})
}
