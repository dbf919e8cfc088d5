package transcript

import "testing"

func TestDiffCount(t *testing.T) {
	const file = "--- a\n+++ a\n@@ -1,2 +1,3 @@\n same\n-old\n+new\n+more\n"
	for diff, want := range map[string]string{
		file:                                "+2 -1",
		file + file:                         "+4 -2",
		file + "[900 more lines of diff]\n": "at least +2 -1",
	} {
		if got := diffCount(diff); got != want {
			t.Errorf("got %s, want %s for:\n%s", got, want, diff)
		}
	}
}
