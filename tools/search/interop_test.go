//go:build interop

package search

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/tools/tooltest"
)

func goSource(t testing.TB) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	return filepath.Join(strings.TrimSpace(string(root)), "src")
}

func TestRgAndGoAgree(t *testing.T) {
	rg, err := exec.LookPath("rg")
	must(t, err)
	b := tooltest.New(t, Tools()...)
	for name, content := range map[string]string{
		"-": "dash foo\n", "crlf": "foo\r\n\r\nbar foo \r\nx\r\n", "bom": "\xef\xbb\xbffoo\n", "utf16": "\xff\xfef\x00o\x00o\x00\n\x00\xe9\x00",
		"empty":  "",
		"latin1": "caf\xe9 foo\n", "binary": "foo\n\x00", "late-nul": strings.Repeat("filler\n", 20000) + "\x00 foo\n",
		"unicode": "éfoo ٣ Été \"a/b\" a-b a&&b <T> #~\n", "a:1:b\nc": "foo", "long": strings.Repeat("é", 9000) + " foo " + strings.Repeat("é", 9000),
	} {
		b.Put(name, content)
	}
	config := b.Put("~/rg.conf", "--invert-match\n")
	viaRg := proc.NewLauncher(b.Dir, []string{"PATH=" + filepath.Dir(rg), "RIPGREP_CONFIG_PATH=" + config})
	defer viaRg.Close()

	for _, expression := range []string{
		"foo", "^foo", "foo$", "^$", `\s$`, "^.$", `\bfoo\b`, `\Boo`, `\d`, `^\w+$`, "(?i)éTÉ", "é", `\"a\/b\"`, `a\-b`, "[&~#]{2}", `\<T\>`, `\Qa&&b\E`,
		"x*", `[^a-z]foo`, `\p{Arabic}`, `\Afoo`, `foo\z`, `(?P<n>ba)r|dash`, `[[:upper:]]{5}`, `func \(\w+ \*\w+\) Close\(`, `(?i)deadline exceeded`, `TODO|FIXME`, `\\b`,
	} {
		for _, path := range []string{".", filepath.Join(goSource(t), "net/http")} {
			b.Launcher = viaRg
			with := b.Call("grep", args{"pattern": expression, "path": path})
			// With a second choice no text is required, so every file is scanned.
			if without := withoutRg(b).Call("grep", args{"pattern": expression + `|\x{10FFFD}{9}`, "path": path}); with.Text != without.Text || with.Failed {
				t.Errorf("%s in %s:\nrg: %.1500q\ngo: %.1500q", expression, path, with.Text, without.Text)
			}
		}

		// Agreement would mean nothing if rg had been passed over.
		b.Launcher = viaRg
		compiled, err := newPattern(expression)
		must(t, err)
		search := grep{env: b.Env, pattern: compiled, dir: b.Dir, found: &report{}}
		if left := search.withMatches(t.Context(), rg, []string{"empty"}); len(left) > 0 {
			t.Errorf("%s: rg did not take %s", expression, compiled.forRipgrep())
		}
	}
}

func BenchmarkGoSource(b *testing.B) {
	source := goSource(b)
	viaRg, viaGo := tooltest.New(b, Tools()...), withoutRg(tooltest.New(b, Tools()...))
	run := func(name string, work func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work(b)
			}
		})
	}
	bare := func(arguments ...string) func(*testing.B) {
		return func(b *testing.B) {
			_, err := exec.Command("rg", append(append([]string{"--no-config", "--hidden"}, arguments...), source)...).Output()
			must(b, err)
		}
	}
	call := func(bench *tooltest.Bench, tool, pattern string) func(*testing.B) {
		return func(b *testing.B) { want(b, bench.Call(tool, args{"pattern": pattern, "path": source}), false) }
	}
	run("glob/bare", bare("--files", "--glob", "*_plan9.go"))
	run("glob/list_files", call(viaGo, "list_files", "*_plan9.go"))
	for _, c := range [][2]string{
		{"literal", "ErrShortBuffer"}, {"folded", "(?i)deadline exceeded"}, {"regexp", `func \(\w+ \*\w+\) Hijack\(`},
		{"no literal", `[A-Z]{6}[a-z]{12}`}, {"common", "return"},
	} {
		run(c[0]+"/bare", bare("-n", "-e", c[1]))
		run(c[0]+"/rg", call(viaRg, "grep", c[1]))
		run(c[0]+"/go", call(viaGo, "grep", c[1]))
	}
}
