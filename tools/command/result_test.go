package command

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for result, want := range map[string][2]string{
		"a\n[exit status 2]":                     {"a", "exit 2"},
		"[1, 2]\n[exit status 2]":                {"[1, 2]", "exit 2"},
		"[exit status 1]\n[exit status 2]":       {"[exit status 1]", "exit 2"},
		"[1, 2]":                                 {"[1, 2]", ""},
		"[" + Detached{Task: "t1"}.Error() + "]": {"", "in the background as t1"},
		"[no output]":                            {"", ""},
		"[interrupted]":                          {"", "interrupted"},
		"a\n" + UnitNote("timeout", 60000, 60):   {"a", ""},
		"[timed out after 2 s and was ended]":    {"", "timed out after 2 s"},
		"a\n[It was stopped. " + sandboxAdvice + "]\n[exit status 1]": {"a", "exit 1 · the sandbox may have stopped it"},
	} {
		if output, trouble := Split(result); output != want[0] || trouble != want[1] {
			t.Errorf("%q: got %q and %q", result, output, trouble)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a\n[no output]\n[exit status 1]")
	f.Fuzz(func(t *testing.T, result string) {
		if output, _ := Split(result); !strings.HasPrefix(result, output) {
			t.Errorf("%q gave %q", result, output)
		}
	})
}
