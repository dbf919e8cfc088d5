package web

import (
	"compress/gzip"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"agentrc/tools/tooltest"
)

const site = "http://site.example/docs/page"

func TestPagesBecomeMarkdownInTheirCharset(t *testing.T) {
	for _, c := range [][3]string{
		{"text/html", `<title>T</title><script>no()</script><h1>Vec&lt;T&gt; &amp; co</h1><a href="../a b">link</a>`, "Title: T\n\n# Vec<T> & co\n\n[link](http://site.example/a%20b)"},
		{"text/html", "<pre><code class=language-go>if a &lt; b {\n\tc()\n}</code></pre>", "```go\nif a < b {\n\tc()\n}\n```"},
		{"text/html", "<table><tr><th>a<th>b<tr><td>1|2<td>3</table>", "| a | b |\n|---|---|\n| 1\\|2 | 3 |"},
		{"text/html; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/html", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
		{"text/html; charset=iso-8859-1", "\xef\xbb\xbfcafé", "café"},
		{"text/plain", "\xff\xfeh\x00\xe9\x00", "hé"},
		{"text/html", strings.Repeat(" ", 2000) + "café", "café"},
		{"text/html", "<script>app()</script>", "[The page has no text. It may need JavaScript, which is not run.]"},
		{"application/json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		{"application/octet-stream", "package main\n", "package main\n"},
		{"application/zip", "PK\x03\x04\x00", "This is a binary file of type application/zip and 5 bytes. It was not downloaded; use a command such as curl for that."},
		{"text/plain", "", "HTTP 200 OK, with no content"},
	} {
		if got := newInternet(t, serving(c[0], c[1])).fetch(site); got.Text != c[2] || got.Failed {
			t.Errorf("%s %.60q: got %q, want %q", c[0], c[1], got.Text, c[2])
		}
	}
}

func TestAnImageGoesToTheModel(t *testing.T) {
	n := newInternet(t, func(w http.ResponseWriter, _ *http.Request) { _ = png.Encode(w, image.NewGray(image.Rect(0, 0, 2, 2))) })
	if result := n.fetch(site); len(result.Images) != 1 || result.Images[0].MediaType != "image/png" {
		t.Errorf("got %+v", result)
	}
}

func TestStatusesAndHeaders(t *testing.T) {
	n := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", r.Method)
		w.Header().Set("Retry-After", "7")
		if r.Method == http.MethodGet {
			http.Error(w, "slow down", http.StatusTooManyRequests)
		}
	})
	tooltest.Want(t, n.fetch(site), true, "HTTP 429", "Retry-After: 7", "slow down")
	tooltest.Want(t, n.Call("web_fetch", tooltest.Args{"url": site, "method": "head"}), false, "HTTP 200", "ETag: HEAD")
}

func TestLimitsOfSizeAndTime(t *testing.T) {
	endless := newInternet(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for packed, err := gzip.NewWriter(w), error(nil); err == nil; {
			_, err = packed.Write([]byte(strings.Repeat("é\n", 1<<15)))
		}
	})
	if result := endless.fetch(site); !strings.HasPrefix(result.Text, "[Only the first 5 MB") || len(result.Text) > maxBody+100 || strings.Contains(result.Text, "\uFFFD") {
		t.Errorf("got %d bytes: %.100q", len(result.Text), result.Text)
	}
	silent := newInternet(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	tooltest.Want(t, silent.Call("hasty_fetch", tooltest.Args{"url": site}), true, "no complete answer within")
	cut := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "9000")
		serving("text/plain", strings.Repeat("half ", 900))(w, r)
	})
	tooltest.Want(t, cut.fetch(site), true, "broke off")
	tooltest.Want(t, newInternet(t, serving("text/html", strings.Repeat("<div>", 5000)+"deep")).fetch(site), false, "nested too deeply", "deep")
}

func BenchmarkFetch(b *testing.B) {
	section := `<h2>Title</h2><p>Some <b>bold</b> text with <a href="/x">a link</a> and <code>code</code>.</p><ul><li>one<li>two</ul><pre>a &lt; b</pre>`
	for _, sections := range []int{500, 5000} {
		b.Run(fmt.Sprint(sections*len(section)/1000, "kB"), func(b *testing.B) {
			n := newInternet(b, serving("text/html", strings.Repeat(section, sections)))
			for b.Loop() {
				tooltest.Want(b, n.fetch(site), false, "## Title")
			}
		})
	}
}
