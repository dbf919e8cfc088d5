package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"agentrc/tools/proc"
	"agentrc/tools/tooltest"
)

// withoutRg leaves the matching to Go.
func withoutRg(b *tooltest.Bench) *tooltest.Bench {
	b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH="})
	return b
}

func TestGrepSeesWhatTheWalkAllows(t *testing.T) {
	b := project(t)
	must(t, syscall.Mkfifo(b.Abs("src/pipe"), 0o644))
	b.Put("src/binary", "needle\x00")
	for _, c := range [][3]string{
		{"", "", ".github/ci.yml a.go keep.log src/c.go src/c_test.go src/deep/d.ts [Left out as secret or off limits: 2.]"},
		{"src", "*.go", "src/c.go src/c_test.go "},
		{"src", "!*_test.go", "src/c.go src/deep/d.ts "},
		{"", "src/deep/", "src/deep/d.ts "},
		{".env", "", ".env "},
		{"alias", "", "alias "},
		{"b.log", "", "b.log "},
		{"src/binary", "", "[src/binary is a binary file; search it with a command such as strings or grep -a.]"},
		{"src/pipe", "", "src/pipe is a named pipe, not a regular file"},
	} {
		if got := b.Call("grep", args{"pattern": "needle", "path": c[0], "glob": c[1]}); strings.ReplaceAll(got.Text, ":1:needle\n", " ") != c[2] {
			t.Errorf("%q: got %q", c, got.Text)
		}
	}
}

func TestGrepMatchesLines(t *testing.T) {
	b := withoutRg(tooltest.New(t, Tools()...))
	long := strings.Repeat("a", windowSize)
	for _, c := range [][3]string{
		{"one\r\ntwo\r\n", "o$", "f:2:two\n"},
		{"\xef\xbb\xbfone", "^one", "f:1:one\n"},
		{"\xff\xfea\x00\n\x00\xe9\x00", "é", "f:2:é\n"},
		{"caf\xe9 x", "x", "f:1:caf\uFFFD x\n"},
		{"Été\nHELLO", "(?i)éTÉ|hello", "f:1:Été\nf:2:HELLO\n"},
		{"aB\nAb\nAB", "A(?i:b)", "f:2:Ab\nf:3:AB\n"},
		{"\u212aelvin\nclas\u017f", "(?i)kelvin|class", "f:1:\u212aelvin\nf:2:clas\u017f\n"},
		{"a\n\nb\n", "^$", "f:2:\n"},
		{"a\nb\n", `a\sb`, "[No matches.]"},
		{"-x", "-x", "f:1:-x\n"},
		{long + long + "needle" + long + "\nneedle", "needle", "f:1:…" + long[:100] + "needle" + long[:194] + "…\nf:2:needle\n"},
		{long[3:] + "needle", "needle$", "f:1:…" + long[:100] + "needle\n"},
		{"b" + long + "b", `^a|a$|\ba`, "[No matches.]"},
		{long + long, "a", "f:1:" + long[:300] + "…\n"},
	} {
		b.Put("f", c[0])
		if got := b.Call("grep", args{"pattern": c[1]}); got.Text != c[2] {
			t.Errorf("%q in %.40q: got %q", c[1], c[0], got.Text)
		}
	}
	for pattern, reason := range map[string]string{"f(": "missing closing )", "(?=a)": "RE2", `a\nb`: "one line at a time", "": "empty"} {
		want(t, b.Call("grep", args{"pattern": pattern}), true, reason)
	}
}

func TestGrepGivesTheFirstMatchesInOrder(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	wanted := ""
	for i := range 400 {
		name := fmt.Sprintf("%0100d", i)
		if b.Put(name, "x\n"+strings.Repeat("filler\n", 200)); i < 200 {
			wanted += name + ":1:x\n"
		}
	}
	wanted += "[Only the first 200 matches are shown; narrow the search.]"
	for range 2 {
		if got := b.Call("grep", args{"pattern": "x"}).Text; got != wanted {
			t.Errorf("got %q", got)
		}
		withoutRg(b)
	}
}

func TestGrepHugeFilesInFlatMemory(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.Put("log", strings.Repeat(strings.Repeat("x", 99)+"\n", 1_000_000)+"needle\n")
	b.Put("line", strings.Repeat("x", 50_000_000)+"needle")
	for range 2 {
		tooltest.WantFlatMemory(t, func() {
			want(t, b.Call("grep", args{"pattern": "needle"}), false, "line:1:…xxx", "xneedle\nlog:1000001:needle\n")
			want(t, b.Call("grep", args{"pattern": "x", "path": "log"}), false, "Only the first 200")
		})
		withoutRg(b)
	}
}

func TestBrokenRgCostsNoMatches(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.Put("f", strings.Repeat("filler\n", smallBatch)+"needle")
	b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH=" + b.Home})
	defer b.Launcher.Close()
	for _, script := range []string{"exit 2", "echo nonsense", "kill -9 $$"} {
		must(t, os.Chmod(b.Put("~/rg", "#!/bin/sh\n"+script), 0o755))
		want(t, b.Call("grep", args{"pattern": "needle"}), false, ":needle\n")
	}
}

func TestCancelledSearchIsNotAnEmptyResult(t *testing.T) {
	b := project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"grep", "list_files"} {
		action, err := b.Prepare(name, args{"pattern": "absent"})
		must(t, err)
		if _, err := action.Run(ctx, b.Permit); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCluesLoseNoLine(t *testing.T) {
	b := withoutRg(tooltest.New(t, Tools()...))
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(count int, pieces ...string) (text string) {
		for range 1 + random.IntN(count) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 500 {
		content, expression := pick(60, "e", "e", "Z", "z", "q", "\n", "\r\n"), pick(1, "", "", "(?i)")+pick(4, "e", "Z", "eZ", "(q|Ze)", "z*", "^", "$")
		wanted, number := "", 0
		for line := range strings.Lines(content) {
			if number, line = number+1, strings.TrimRight(line, "\r\n"); regexp.MustCompile(expression).MatchString(line) {
				wanted += fmt.Sprintf("f:%d:%s\n", number, line)
			}
		}
		b.Put("f", content)
		if got := b.Call("grep", args{"pattern": expression}).Text; got != cmp.Or(wanted, "[No matches.]") {
			t.Fatalf("%q in %q: got %q, want %q", expression, content, got, wanted)
		}
	}
}

func TestLowerASCIIChangesOnlyCapitals(t *testing.T) {
	var text, wanted []byte
	for i := range 256 * 9 {
		b := byte(i / 9)
		if text = append(text, b); 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		if wanted = append(wanted, b); string(lowerASCII(nil, text)) != string(wanted) {
			t.Fatalf("byte %d of %q", i, text)
		}
	}
}
