package render

import (
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	const one = "@@ -1 +1 @@\n"
	for _, c := range []struct {
		name, diff string
		want       string
	}{
		{"numbers", "--- a/f\n+++ b/f\n@@ -9,2 +9,3 @@\n a\n-b\n+c\n+d\n@@ -40 +41 @@ func f\n-e\n+f\n",
			"f\n 9   a\n10 - b\n10 + c\n11 + d\n ┆   func f\n40 - e\n41 + f"},
		{"new file", "--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+a\n", "f (new)\n1 + a"},
		{"rename", "--- f\n+++ g\n", "f → g"},
		{"lines like headers", one + "--- a\n+++ b\n", "1 - -- a\n1 + ++ b"},
		{"wrong counts", one + "-a\n+b\n+c\n", "1 - a\n1 + b\n+c"},
		{"git's new file", "diff --git a/f g b/f g\nnew file mode 100644\n--- /dev/null\n+++ b/f g\t\n@@ -0,0 +1 @@\n+a\n",
			"f g (new)\n1 + a"},
		{"git's empty file and mode", "diff --git a/e b/e\ndeleted file mode 100644\n" +
			"diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nold mode 100644\nnew mode 100755\n", "e (deleted)\né\nexecutable"},
		{"not a diff", "delete\x1b f\n", "delete^[ f"},
		{"empty", "", ""},
		{"long line", one + "-a\n+0123456789 123456789 12345678 rm\n", "1 - a\n1 + 0123456789 123456789 12345\n  ↪ 678 rm"},
		{"line end", one + "-a\r\n+a\n", "1 - a^M\n1 + a"},
		{"CRLF throughout", one + "-a\r\n+b\r\n", "1 - a\n1 + b"},
		{"new CRLF file", "@@ -0,0 +1 @@\n+a\r\n", "1 + a^M"},
		{"last newline", one + "-a\n+a\n\\ No newline at end of file\n", "1 - a\n1 + a\n\\ No newline at end of file"},
		{"trailing space", one + "-a\n+a \t\u00a0\n", "1 - a\n1 + a·→␣"},
		{"tab to spaces", one + "-\ta\n+    a\n", "1 - →   a\n1 +     a"},
		{"inner tab", one + "-abc\td\n+abc d\n", "1 - abc→   d\n1 + abc d"},
		{"tabs alone", one + "-\ta\n+\tb\n", "1 -     a\n1 +     b"},
		{"disguise", one + "-a\n+rm\rls\u202e\n", "1 - a\n1 + rm^Mls<U+202E>"},
	} {
		if got := (Style{Width: 30}).Diff(c.diff); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestDiffColours(t *testing.T) {
	for name, c := range map[string][2]string{
		"syntax and words": {"--- f.go\n+++ f.go\n@@ -1 +1 @@\n-return a + 1\n+return b + 1\n",
			"{7;31}1 -{} {31}return {}{7;31}a{}{31} + 1{}\n{7;32}1 +{} {35}return{} {7;32}b{} + {36}1{}"},
		"a rewrite has no marks": {"@@ -1 +1 @@\n-a\n+b\n", "{7;31}1 -{} {31}a{}\n{7;32}1 +{} {32}b{}"},
	} {
		if got := tagged(Style{Color: true}.DiffUnder("edit f.go", c[0])); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestShortDiffShowsEachChangeInALongLine(t *testing.T) {
	for _, filler := range []string{"and so on ", "x", "日本語", "a,b;"} {
		long := strings.Repeat(filler, 300)
		for _, c := range [][3]string{
			{long + " OLD", long + " NEW", "NEW"},
			{"OLD " + long, "NEW " + long, "NEW"},
			{long + " OLD " + long + " 1 " + long, long + " OLD2 " + long + " NEW " + long, "NEW"},
			{long + " end", long + " NEW end", "NEW"},
			{long + " GONE end", long + " end", "GONE"},
			{long + "OLD" + long, long + "NEW" + long, "NEW"},
		} {
			for _, width := range []int{38, 78} {
				s := Style{Width: width}
				rows, left := s.ShortDiff("", "@@ -1 +1 @@\n-"+c[0]+"\n+"+c[1]+"\n", 24)
				shown := strings.Join(rows, "\n")
				checkWidth(t, s, shown)
				if !strings.Contains(strings.ReplaceAll(shown, "\n  ↪ ", ""), c[2]) || left != 0 || len(rows) > 2*maxLineRows {
					t.Errorf("%s is not in:\n%s", c[2], shown)
				}
			}
		}
	}
}

func TestShortDiffCountsWhatItLeavesOut(t *testing.T) {
	rows, left := Style{}.ShortDiff("", "@@ -1,4 +1,504 @@\n a\n b\n c\n d\n"+strings.Repeat("+e\n", 500), 3)
	if got := strings.Join(rows, "\n"); got != "  3   c\n  4   d\n  5 + e" || left != 499 {
		t.Errorf("%d are left after\n%s", left, got)
	}
}

// FuzzDiff holds that a whole diff fits the window and shows every letter of the added text.
func FuzzDiff(f *testing.F) {
	f.Add("a long line that has to wrap\t\x1b[2J \r\n++ b\n日本語")
	f.Fuzz(func(t *testing.T, text string) {
		s := Style{Color: true, Width: 20}
		checkHarmless(t, s, s.Diff(text))
		half := strings.ReplaceAll(text[:len(text)/2], "\n", "\n-")
		rows, _ := s.ShortDiff("", "@@ -1,99999 +1,99999 @@\n-"+half+"\n+"+strings.ReplaceAll(text, "\n", "\n+"), 9)
		checkHarmless(t, s, strings.Join(rows, "\n"))
		checkWidth(t, s, strings.Join(rows, "\n"))
		shown := s.Diff("@@ -0,0 +1,99999 @@\n+" + strings.ReplaceAll(text, "\n", "\n+"))
		checkHarmless(t, s, shown)
		checkWidth(t, s, shown)
		checkNothingLost(t, text, shown)
	})
}
