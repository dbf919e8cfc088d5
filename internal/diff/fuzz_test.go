package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// patched applies a unified diff strictly by its line numbers.
func patched(t *testing.T, before, unified string) string {
	old, next := slices.Collect(strings.Lines(before)), 0
	lines := slices.Collect(strings.Lines(unified))
	var out strings.Builder
	for i := 2; i < len(lines); i++ {
		mark, text := lines[i][0], lines[i][1:]
		if i+1 < len(lines) && lines[i+1][0] == '\\' {
			text = strings.TrimSuffix(text, "\n")
		}
		if mark == '@' {
			first, count := 0, 1
			_, _ = fmt.Sscanf(text, "@ -%d,%d", &first, &count) // a count of 1 is left out
			for ; next < first-min(count, 1); next++ {
				out.WriteString(old[next])
			}
		}
		if mark == ' ' || mark == '-' {
			if next == len(old) || old[next] != text {
				t.Fatalf("line %d of %q is not as the diff says:\n%s", next+1, before, unified)
			}
			next++
		}
		if mark == ' ' || mark == '+' {
			out.WriteString(text)
		}
	}
	return out.String() + strings.Join(old[next:], "")
}

func FuzzUnified(f *testing.F) {
	f.Add("1\n2\n3\n4\n5\n", "a\nb\n", "b\n@@ -1 @@\nc", "6\n7\n8\n9\n10")
	f.Add("", "", "a\r\n", "")
	f.Fuzz(func(t *testing.T, head, removed, added, tail string) {
		before, after := head+removed+tail, head+added+tail
		unified := Unified("a", "b", before, after)
		if got := patched(t, before, unified); got != after {
			t.Fatalf("%q and\n%sgive %q, not %q", before, unified, got, after)
		}
	})
}
