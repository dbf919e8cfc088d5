package code_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/tools/code"
	"agentrc/tools/tooltest"
)

type args = tooltest.Args

var must, want = testkit.Must, tooltest.Want

func bench(t testing.TB) *tooltest.Bench {
	return tooltest.New(t, append(code.Tools(), code.Edit())...)
}

// standIn makes a script the only ast-grep, in a folder that is all of PATH.
func standIn(t *testing.T, b *tooltest.Bench, folder, script string) {
	must(t, os.Chmod(b.Put(folder+"/ast-grep", "#!/bin/sh\n"+script), 0o755))
	b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH=" + folder})
	t.Cleanup(b.Launcher.Close)
}

func TestOnlyAnInstalledProgramRuns(t *testing.T) {
	b := bench(t)
	b.Put("a.go", "package a\n")
	for _, folder := range []string{"bin", b.Abs("bin")} {
		standIn(t, b, folder, ": > "+b.Abs("ran"))
		for _, tool := range b.Tools {
			name := tool.Spec().Name
			want(t, b.Call(name, b.Fitting(name, args{"pattern": "a", "replacement": "b"})), true, "npm install -g @ast-grep/cli")
		}
	}
	if _, err := os.Stat(b.Abs("ran")); err == nil {
		t.Error("the workspace's program ran")
	}
}

func TestHiddenAndIgnoredFilesNeverReachTheProgram(t *testing.T) {
	b := bench(t)
	for _, name := range []string{"a.go", "secret.go", "ignored.go", ".git/HEAD"} {
		b.Put(name, "package a\n")
	}
	b.Put(".gitignore", "ignored.go\n")
	b.Put("big.go", strings.Repeat("\n", 512<<10+1))
	b.Put("latin.go", "// \xe9\n")
	b.Put("min.js", strings.Repeat("a;", 50_000))
	must(t, os.Symlink("secret.go", b.Abs("link.go")))
	b.ExecCtx.Hidden = func(path string) bool { return strings.HasSuffix(path, "secret.go") }
	standIn(t, b, b.Home, `echo "$@" >> `+b.Home+"/args")
	want(t, b.Call("repo_map", args{}), false, "over 512 KiB: big.go", "not UTF-8: latin.go", "minified: min.js", "off limits: 1")
	given := strings.Fields(b.Get("~/args"))
	if !slices.Equal(given[slices.Index(given, "--")+1:], []string{"./a.go"}) || !slices.Contains(given, "--config=/dev/null") {
		t.Errorf("it was given %q", given)
	}
}

func TestAFailingProgramIsAnError(t *testing.T) {
	b := bench(t)
	b.Put("a.go", "package a\n")
	for script, reason := range map[string]string{"echo no outline >&2; exit 2": "no outline", "while :; do echo noise; done": "not understood"} {
		standIn(t, b, b.Home, script)
		want(t, b.Call("repo_map", args{}), true, reason)
	}
}

func TestBadArguments(t *testing.T) {
	b := bench(t)
	want(t, b.Call("ast_grep", args{"pattern": " "}), true, "empty")
	want(t, b.Call("repo_map", args{"language": "pyton"}), true, "python")
	for _, replacement := range []string{"g($B)", "g($$$A)", "g($$$)"} {
		want(t, b.Call("ast_edit", args{"pattern": "f($A, $$$)", "replacement": replacement}), true, "does not capture")
	}
}
