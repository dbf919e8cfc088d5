package pathglob

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
)

func mustCompile(t testing.TB, pattern string) *Pattern {
	t.Helper()
	compiled, err := Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"*.go", "a.go .a.go", "x/a.go a.goo"},
		{"**/x", "x a/x a/b/x /a/x", "ax x/a"},
		{"a/**", "a a/b a/b/c", "ab b/a"},
		{"a/**/b", "a/b a/x/y/b a/b/b", "a/x a/b/x"},
		{"src/**.go", "src/a.go src/x/a.go", "a.go"},
		{"./src/", "src", "src/a"},
		{"/etc/*", "/etc/hosts", "etc/hosts /etc"},
		{"*/etc", "a/etc", "/etc"},
		{"/", "/", "/a"},
		{"*.{go,lua}", "a.go a.lua", "a.c"},
		{"{a/b,c{d,e},}x", "a/bx cdx cex x", "cx"},
		{"[a-zA-Z]", "a Q", "1 - ab"},
		{"[^a]", "b ^ é", "a"},
		{"[!a-cx]", "d", "b x"},
		{"a[^/]b", "axb", "a/b"},
		{"[-a]", "- a", `b \`},
		{"[]x]", "] x", "["},
		{`[\!]`, "!", "a"},
		{"[{,]", "{ ,", "a"},
		{"[[:digit:]_]", "4 _", "d :"},
		{"[一-龥]?", "日本", "日 ab"},
		{`\*a}`, "*a}", "ba}"},
	} {
		pattern := mustCompile(t, c.pattern)
		for want, paths := range map[bool]string{true: c.matches, false: c.misses} {
			for p := range strings.FieldsSeq(paths) {
				if pattern.Match(p) != want {
					t.Errorf("%q on %q: want %v", c.pattern, p, want)
				}
			}
		}
	}
}

func TestCouldMatchBelow(t *testing.T) {
	for _, c := range []struct {
		pattern, dir string
		want         bool
	}{
		{"*.go", ".", true}, {"*.go", "x", false}, {"**/*.go", "x/y", true},
		{"src/*/a", "src/x", true}, {"src/*/a", "src/x/a", false}, {"src/**", "doc", false},
		{"{a,b}/x", "b", true}, {"/etc/*", "/", true}, {"/etc/*", "/usr", false},
	} {
		if got := mustCompile(t, c.pattern).CouldMatchBelow(c.dir); got != c.want {
			t.Errorf("%q below %q: got %v", c.pattern, c.dir, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "empty", "a[": "[ is not closed", "{a,b": "{ is not closed", `a\`: `ends in \`,
		"[z-a]": "backwards", "[a一-龥]": "more than 1024", strings.Repeat("a", 5000): "longer",
		strings.Repeat("{a,a}", 24): "more than 64",
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", pattern, err, want)
		}
	}
	mustCompile(t, strings.Repeat("{a,b}", 6))
}

func TestQuote(t *testing.T) {
	for _, literal := range []string{"app/[id]/*.ts", `a\b`, "{a,b}/?", "**", "caf\xe9/x"} {
		pattern := mustCompile(t, "{"+Quote(literal)+",z}")
		if !pattern.Match(literal) || pattern.Match("a") {
			t.Errorf("%q is not matched literally", literal)
		}
	}
}

func TestSplit(t *testing.T) {
	for pattern, want := range map[string][2]string{
		"/a/b": {"/a/b", ""}, "/a/b*/c": {"/a", "/b*/c"}, "/**": {"/", "/**"}, `/a\[1\]/{b/c,d}`: {"/a[1]", "/{b/c,d}"},
	} {
		if base, rest := Split(pattern); [2]string{base, rest} != want {
			t.Errorf("%q: got %q and %q, want %q", pattern, base, rest, want)
		}
	}
}

func TestTextCrossesSlashes(t *testing.T) {
	text, err := CompileText("{src,doc}/*.[a-zA-Z]")
	if err != nil || !text.Match("src/a/b.C") || text.Match("lib/b.c") {
		t.Errorf("wrong matches, or the error %v", err)
	}
}

// A matcher that backtracks freely would not finish these.
func TestNoBlowUp(t *testing.T) {
	for pattern, subject := range map[string]string{
		strings.Repeat("**/a/", 40) + "b*":       strings.Repeat("a/", 200) + "c",
		strings.Repeat("*a", 40) + "*b*":         strings.Repeat("a", 250),
		strings.Repeat("*[a-cx]?", 40) + "*[bc]": strings.Repeat("a", 250),
	} {
		if mustCompile(t, pattern).Match(subject) {
			t.Errorf("%q matched", pattern)
		}
	}
}

// slowMatch is the definition of matching, on top of the standard library.
func slowMatch(pattern, names []string) bool {
	if len(pattern) == 0 {
		return len(names) == 0
	}
	if pattern[0] == "**" {
		return slowMatch(pattern[1:], names) || len(names) > 0 && slowMatch(pattern, names[1:])
	}
	if len(names) == 0 {
		return false
	}
	matched, _ := path.Match(pattern[0], names[0])
	return matched && slowMatch(pattern[1:], names[1:])
}

func TestAgreesWithDefinitionAndNeverPrunesAMatch(t *testing.T) {
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) []string {
			picked := make([]string, 1+r.IntN(4))
			for i := range picked {
				picked[i] = from[r.IntN(len(from))]
			}
			return picked
		}
		parts, names := pick("**", "**", "*", "a", "a*", "*b", "?", "[^a]*", "[a-bA-B]?"), pick("a", "b", "ab", "Ba")
		pattern, subject := mustCompile(t, strings.Join(parts, "/")), strings.Join(names, "/")
		want := slowMatch(parts, names)
		if pattern.Match(subject) != want || want && !pattern.CouldMatchBelow(path.Dir(subject)) {
			t.Fatalf("seed %d: %q on %q: want %v", seed, parts, subject, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("**/{a,[^b-c]}*", "x/a")
	f.Fuzz(func(t *testing.T, text, subject string) {
		if pattern, err := Compile(text); err == nil && pattern.Match(subject) && subject == path.Clean(subject) &&
			subject != "/" && !pattern.CouldMatchBelow(path.Dir(subject)) {
			t.Errorf("%q matches %q but prunes its folder", text, subject)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	pattern := mustCompile(b, "**/internal/**/*_test.{go,lua}")
	for b.Loop() {
		pattern.Match("cmd/agent/internal/repl/editor/keys_test.lua")
	}
}
