package files_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"agentrc/tools/tooltest"
)

func numberedLines(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func preview(t testing.TB, b *tooltest.Bench, tool string, call args) string {
	t.Helper()
	action, err := b.Prepare(tool, call)
	must(t, err)
	diff, err := action.Preview()
	must(t, err)
	return diff
}

func TestTrimmingDoesNotAlterTheDiff(t *testing.T) {
	b := bench(t)
	b.Seen.Exempt = true
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		before := numberedLines("line %d", 1+r.IntN(30))
		from := r.IntN(len(before))
		after := before[:from] + []string{"", "x", "x\n", "\nx\ny"}[r.IntN(4)] + before[min(len(before), from+r.IntN(20)):]
		b.Put("f", before)
		if got, whole := preview(t, b, "write_file", args{"path": "f", "content": after}), udiff.Unified("f", "f", before, after); got != whole {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, whole)
		}
	}
}

func TestManyScatteredChangesShowOnlyThoseLines(t *testing.T) {
	b := bench(t)
	b.Put("f", numberedLines("line %d;", 5000))
	diff := preview(t, b, "edit_file", args{"path": "f", "old_string": "7;", "new_string": "7!", "replace_all": true})
	if removed := strings.Count(diff, "\n-line"); removed != 500 {
		t.Errorf("%d lines are shown as removed, want 500", removed)
	}
}

func TestResultDiffIsBounded(t *testing.T) {
	diff := bench(t).Call("write_file", args{"path": "f", "content": numberedLines("line %d", 50000)}).Diff
	if !strings.HasPrefix(diff, "--- /dev/null\n+++ f\n") || len(diff) > 70000 || !strings.HasSuffix(diff, "more lines of diff]\n") {
		t.Errorf("%d bytes: %.100q", len(diff), diff)
	}
}

func TestAChangeInAHugeLineShowsTheChange(t *testing.T) {
	work, filler := bench(t), strings.Repeat("f(x);", 100_000)
	work.Put("f", "first\n"+filler+"old()"+filler+"\nlast\n")
	diff := work.Call("edit_file", edit("old()", "new()")).Diff
	line := func(call string) string {
		return "[… 499800 unchanged bytes …]" + filler[:200] + call + filler[:198] + "[… 499802 unchanged bytes …]\n"
	}
	if want := "--- f\n+++ f\n@@ -1,3 +1,3 @@\n first\n-" + line("old()") + "+" + line("new()") + " last\n"; diff != want {
		t.Errorf("got %.2000q", diff)
	}
}

func BenchmarkLargeFile(b *testing.B) {
	work := bench(b)
	work.Put("f", numberedLines("\tthis is line %d of a large source file;", 250_000)) // 11 MB
	for name, call := range map[string]args{
		"edit_file once":       edit("line 123456 ", "LINE "),
		"edit_file everywhere": {"path": "f", "old_string": "7 of", "new_string": "7 in", "replace_all": true},
		"write_file":           {"path": "f", "content": numberedLines("all new %d", 250_000)},
	} {
		b.Run("preview "+name, func(b *testing.B) {
			for b.Loop() {
				preview(b, work, strings.Fields(name)[0], call)
			}
		})
	}
	b.Run("near miss", func(b *testing.B) {
		for b.Loop() {
			want(b, work.Call("edit_file", edit("this is line 123456 of a lage source", "x")), true, "123457\t")
		}
	})
	b.Run("read_file", func(b *testing.B) {
		for b.Loop() {
			want(b, work.Call("read_file", args{"path": "f", "offset": 200_000}), false)
		}
	})
}
