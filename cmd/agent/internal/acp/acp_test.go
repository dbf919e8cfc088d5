package acp

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"agentrc/internal/diff"
)

// Putting each hunk's new text in the place of its old one gives the new file.
func TestHunksHoldTheWholeChange(t *testing.T) {
	tricky := []string{"-- a", "++ b", "@@ -1 +1 @@", `\ x`, "", " ", "[note]"}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		var before, after string
		for i := range 1 + r.IntN(40) {
			line := fmt.Sprintf("line %d.\n", i)
			before, after = before+line, after+line
			switch extra := tricky[r.IntN(len(tricky))] + "\n"; r.IntN(12) {
			case 0:
				before += extra
			case 1:
				after += extra
			}
		}
		if r.IntN(3) == 0 {
			after = strings.TrimSuffix(after, "\n")
		}
		content, _ := diffContent(diff.Unified("f", "f", before, after), false, func(name string) string { return "/" + name })
		got := before
		for _, change := range content {
			if change.Content != nil && change.Content.Content.Text.Text == "In f" { // an added line can look like a second file's name
				continue
			}
			if change.Diff == nil || change.Diff.Path != "/f" {
				t.Fatalf("seed %d: %+v is no diff of the file", seed, change)
			}
			got = strings.Replace(got, *change.Diff.OldText, change.Diff.NewText, 1)
		}
		if got != after {
			t.Fatalf("seed %d: got %q, want %q", seed, got, after)
		}
	}
}

func TestADiffsNotesStay(t *testing.T) {
	content, _ := diffContent("--- a\n+++ b\n[it will be a link]\n--- c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n--- /dev/null\n+++ empty\n--- d\n+++ d\n@@ -1 +1 @@\n-x\n+y\n", false, func(name string) string { return name })
	var got []string
	for _, item := range content {
		if item.Diff != nil {
			got = append(got, fmt.Sprint(item.Diff.Path, " new:", item.Diff.OldText == nil))
		} else {
			got = append(got, item.Content.Content.Text.Text)
		}
	}
	if got, want := strings.Join(got, "|"), `Moves a to b|\[it will be a link]|Deletes c|c new:false|In empty|empty new:true|In d|d new:false`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAStreamShowsOnlyWhatIsNew(t *testing.T) {
	// A | parts two pieces, and a / two tries.
	for tries, want := range map[string]string{
		"ab|cd/a|bcd|e":  "abcde",
		"ab/a/abc":       "abc",
		"ab|cd/ab|xy|z":  "abcd!abxyz",
		"ab/x/xy":        "ab!xy",
		"/ab":            "ab",
		"é|ü/é|ö":        "éü!éö",
		"abc/abcd/ab|cq": "abcd!abcq",
	} {
		var s stream
		got := ""
		for try := range strings.SplitSeq(tries, "/") {
			s.rewind()
			for piece := range strings.SplitSeq(try, "|") {
				fresh, differs := s.add(piece)
				if differs {
					got += "!"
				}
				got += fresh
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", tries, got, want)
		}
	}
}
