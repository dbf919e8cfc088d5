package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"agentrc/internal/proc"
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
	long := strings.Repeat("a", 4*bufferSize)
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
	for range 2 {
		tooltest.WantFlatMemory(t, func() {
			want(t, b.Call("grep", args{"pattern": "needle"}), false, "log:1000001:needle\n")
			want(t, b.Call("grep", args{"pattern": "x", "path": "log"}), false, "Only the first 200")
		})
		withoutRg(b)
	}
}

func TestALineThatIsTooLongIsNotTakenForNoMatch(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	must(t, os.Truncate(b.Put("f", strings.Repeat("-", bufferSize)), maxLine+1))
	want(t, b.Call("grep", args{"pattern": "x"}), false, "Could not be read: 1.")
}

func TestBrokenRgCostsNoMatches(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.Put("f", strings.Repeat("filler\n", 10)+"needle")
	b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH=" + b.Home})
	defer b.Launcher.Close()
	for _, script := range []string{"exit 2", "echo nonsense", "kill -9 $$"} {
		must(t, os.Chmod(b.Put("~/rg", "#!/bin/sh\n"+script), 0o755))
		want(t, b.Call("grep", args{"pattern": "(?i)needle"}), false, ":needle\n")
	}
}

func TestCancelledSearchIsNotAnEmptyResult(t *testing.T) {
	b := project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"grep", "list_files"} {
		action, err := b.Prepare(name, args{"pattern": "absent"})
		must(t, err)
		if _, err := action.Run(ctx, b.ExecCtx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGrepForms(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.Put("a", "1\nx\n3\nx\n5\n6\nx\n8\n9\n10\nx\n")
	b.Put("b", "x\n2\n3\n")
	b.Put("c", "none\n")
	const cut = "[Only the first 1 matches are shown; narrow the search.]"
	for range 2 {
		for wanted, given := range map[string]args{
			"a-1-1 a:2:x a-3-3 a:4:x a-5-5 a-6-6 a:7:x a-8-8 -- a-10-10 a:11:x -- b:1:x b-2-2 ": {"context": 1},

			"b:1:x b-2-2 b-3-3 ":       {"context": 1 << 40, "path": "b"},
			"a-1-1 a:2:x a-3-3 " + cut: {"context": 1, "limit": 1},
			"a b ":                     {"files_only": true, "context": 2},
			"a " + cut:                 {"files_only": true, "limit": 1},
			"a:4 b:1 ":                 {"count": true},
		} {
			given["pattern"] = "x"
			if got := strings.ReplaceAll(b.Call("grep", given).Text, "\n", " "); got != wanted {
				t.Errorf("%v: got %q, want %q", given, got, wanted)
			}
		}
		withoutRg(b)
	}
}

func TestContextLeavesRoomForItsMatch(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	filler := strings.Repeat(strings.Repeat("-", 200)+"\n", 1000)
	b.Put("f", filler+"x\n"+filler)
	got := b.Call("grep", args{"pattern": "x", "context": 1000})
	want(t, got, false, "f:1001:x\n", "Only the first")
	if len(got.Text) > b.OutputLimit {
		t.Errorf("got %d bytes", len(got.Text))
	}
}

func TestRefusedPatternShowsTheRightCall(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	for given, right := range map[string]string{
		"foo(":           `foo\(`,
		"(?i)a.*b(|c\\(": `(?i)a.*b\(|c\(`,
		"a[0":            `a\[0`,
		"c++":            `c\+\+`,
		"*.go":           `.*.go`,
		"foo(?!bar)":     "foo",
		`(?<=a(b))c\d`:   `c\d`,
		`(\w+) \1`:       `(\w+) .*`,
		`a\`:             `a\\`,
	} {
		want(t, b.Call("grep", args{"pattern": given}), true, "RE2", grepCall(right))
	}
	want(t, b.Call("grep", args{"pattern": `a\|b`}), false, "write a|b")
}

func FuzzAdviceCompiles(f *testing.F) {
	f.Add(`(?i)a(\([`)
	f.Fuzz(func(t *testing.T, expression string) {
		if mended := escaped(expression); expression != "" && !compiles(mended) {
			t.Errorf("%q gives %q", expression, mended)
		}
	})
}
