package memory

import (
	"slices"
	"strings"
	"testing"
)

// Whatever the file holds, a new memory is read back as it was reported, and the others are as before.
func FuzzRemember(f *testing.F) {
	f.Add("loose\r\n# Head\r\n## One\r\n```\r\n## code\r\n", "Two", "## no heading\n\\# x\n~~~\n<!-- updated: x -->")
	f.Add("", "#", "a")
	f.Fuzz(func(t *testing.T, content, title, body string) {
		title, body = oneLine(title), tidy(body)
		before := parse(content)
		if title == "" || body == "" || len(titled(before, title)) > 0 {
			t.Skip()
		}
		changed, done, err := (&memory{limits: limits}).remember(content, title, body)
		if err != nil {
			t.Skip()
		}
		want := slices.Concat(before, []note{{title: title, body: done.body}})
		if got := parse(changed); !strings.HasPrefix(changed, content) ||
			!slices.EqualFunc(got, want, func(a, b note) bool { return a.title == b.title && a.body == b.body }) {
			t.Fatalf("%q is read as\n%+v, not\n%+v", changed, got, want)
		}
	})
}
