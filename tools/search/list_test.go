package search

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/tooltest"
)

type args = tooltest.Args

var must, want = testkit.Must, tooltest.Want

// project has files that each hold the word "needle".
func project(t *testing.T) *tooltest.Bench {
	b := tooltest.New(t, Tools()...)
	for name := range strings.FieldsSeq(`.git/config .env .github/ci.yml a.go b.log keep.log build/out.go vault/key.go
		src/c.go src/c_test.go src/gen.go src/x.log src/deep/d.ts ../outside/e.go`) {
		b.Put(name, "needle\n")
	}
	b.Put(".gitignore", "\uFEFF*.log\r\n!keep.log\r\n/build/\r\n")
	b.Put("src/.gitignore", "gen.go\n")
	must(t, os.Symlink("../outside", b.Abs("link")))
	must(t, os.Symlink(".env", b.Abs("alias")))
	b.ExecCtx.Hidden = func(path string) bool { return path == b.Abs(".env") || path == b.Abs("vault") }
	return b
}

func TestList(t *testing.T) {
	b := project(t)
	const hid1, hid2 = " [Left out as secret or off limits: 1.]", " [Left out as secret or off limits: 2.]"
	for _, c := range [][3]string{
		{"", "", ".github/ .gitignore a.go alias keep.log link src/" + hid2},
		{"src", "", "src/.gitignore src/c.go src/c_test.go src/deep/"},
		{"", "*.go", "a.go src/c.go src/c_test.go" + hid1},
		{"", "./*.go", "a.go"},
		{"", "src/**/*.{ts,go}", "src/c.go src/c_test.go src/deep/d.ts"},
		{"src", "deep", "src/deep/"},
		{"src", "!*.go", "src/.gitignore src/deep/ src/deep/d.ts"},
		{"build", "", "build/out.go"},
		{"link", "*", "link/e.go"},
		{"a.go", "", "a.go [This is a file, not a folder; read_file shows what it holds.]"},
		{"src/*.go", "", "src/c.go src/c_test.go"},
		{"s*", "*.ts", "src/deep/d.ts"},
		{"src", "src/**/*.ts", "src/deep/d.ts"},
		{"src", "../*.go", "a.go"},
		{"build", b.Dir + "/src/*.go", "src/c.go src/c_test.go"},
		{"", b.Dir + "/src/deep/", "src/deep/d.ts"},
		{"", b.Dir + "/a.go", "a.go"},
		{"src", "*.(go|ts)", `[No files match "*.(go|ts)" in src or below. In a glob, ( and | are literal; write *.{js,ts} for either.]`},
		{"src", "*.log", `[No files match "*.log" in src or below. Left out by .gitignore: 1; name one as path to look in it.]`},
		{"", "./*.rs", `[No files match "./*.rs" in the working folder or below.]`},
	} {
		if got := b.Call("list_files", args{"path": c[0], "pattern": c[1]}); strings.Join(strings.Fields(got.Text), " ") != c[2] {
			t.Errorf("%q: got %q", c, got.Text)
		}
	}
	for _, pattern := range []string{"*/../../*", "!../outside/*", "!/a/*"} {
		want(t, b.Call("list_files", args{"pattern": pattern}), true, "must stay below path")
	}
	want(t, b.Call("list_files", args{"pattern": "{..,x}/outside/*"}), false, "No files")
	want(t, b.Call("list_files", args{"path": "scr"}), true, "did you mean src?")
	b.Put("odd/a\nb", "")
	want(t, b.Call("list_files", args{"path": "odd"}), false, `"odd/a\nb"`)
}

func TestTheGateJudgesTheFolderThatAGlobNames(t *testing.T) {
	b := project(t)
	for glob, folder := range map[string]string{
		"../outside/*": "../outside", "/opt/a/**/*.go": "/opt/a", "~/*": "~", "src/../../*": "..", "..": "..", "/": "/",
	} {
		for _, call := range []struct {
			tool string
			args args
		}{{"list_files", args{"pattern": glob}}, {"grep", args{"pattern": "x", "glob": glob}}} {
			action, err := b.Prepare(call.tool, call.args)
			if err != nil || !slices.Equal(action.Effects.Reads, []string{b.Abs(folder)}) {
				t.Errorf("%v: reads %q, %v", call, action.Effects.Reads, err)
			}
		}
	}
}

func TestBracketsInAGlobMayBeLiteral(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	for _, name := range []string{"app/[id]/page.tsx", "app/[user-id]/a.ts", "app/(shop)/[[...all]].js", "app/[b"} {
		b.Put(name, "x")
	}
	for glob, wanted := range map[string]string{
		"app/[id]/page.tsx":        "app/[id]/page.tsx",
		`app/\[id\]/*`:             "app/[id]/page.tsx",
		"app/[[]id[]]/*":           "app/[id]/page.tsx",
		"app/[*]/*.tsx":            "app/[id]/page.tsx",
		b.Dir + "/app/[id]/*":      "app/[id]/page.tsx",
		"**/[user-id]/*.[jt]s":     "app/[user-id]/a.ts",
		"**/{[user-id],[x]}/*":     "app/[user-id]/a.ts",
		"[[...all]].[jt]s":         "app/(shop)/[[...all]].js",
		"app/(shop)/[[...all]].js": "app/(shop)/[[...all]].js",
		"[b":                       "app/[b",
	} {
		listed := b.Call("list_files", args{"pattern": glob}).Text
		searched := b.Call("grep", args{"pattern": "x", "glob": glob, "files_only": true}).Text
		if listed != wanted+"\n" || searched != listed {
			t.Errorf("%s: got %q and %q, want %q", glob, listed, searched, wanted)
		}
	}
}

func FuzzGlobStaysBelowItsFolder(f *testing.F) {
	f.Add("../a/[[...b]]/*.{c,d}")
	f.Fuzz(func(t *testing.T, glob string) {
		if glob == "" || !leavesFolder(glob) {
			_, _ = newFilter(glob)
			return
		}
		folder, rest := splitGlob("/none/work", "/none/home", glob)
		if _, err := newFilter(rest); !filepath.IsAbs(folder) || err == nil && leavesFolder(rest) {
			t.Errorf("%q gives %q and %q", glob, folder, rest)
		}
	})
}

func TestListSaysWhenItIsCut(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.OutputLimit = 900
	for i := range 31 {
		b.Put(fmt.Sprintf("short/%02d", i), "")
		b.Put(fmt.Sprintf("long/%0100d", i), "")
	}
	want(t, b.Call("list_files", args{"path": "short"}), false, "short/29\n[Only the first 30 files")
	if got := b.Call("list_files", args{"path": "long"}).Text; len(got) > b.OutputLimit || !strings.Contains(got, "Only the first 5 ") {
		t.Errorf("got %q", got)
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	git := func(arguments ...string) string {
		var out bytes.Buffer
		exit, err := b.Launcher.Run(t.Context(), proc.Job{Argv: append([]string{"git"}, arguments...), Stdout: &out, Stderr: &out})
		if err != nil || exit.Code != 0 {
			t.Fatalf("git %v: %v: %s", arguments, err, &out)
		}
		return out.String()
	}
	git("init", "-q")
	git("config", "core.ignorecase", "false")
	for _, dir := range []string{"", "a/", "a/b/", "a/a/b/", "b/", "b/c/a/"} {
		for _, name := range []string{"x.go", "y.txt", "#z", "{x,y}", "sp ", "!n"} {
			b.Put(dir+name, "")
		}
	}
	rules := []string{
		"*", "*/", "*.go", "x.*", "/x.go", "a", "a/", "/a/", "a/*", "a/**", "a/**/", "**/b", "**/a/b", "a/**/x.go", "a/b", "*/x.go", "/*", "/*.txt",
		"[!x].*", "[w-y].go", "?.txt", "#z", `\#z`, "{x,y}", "{x,y}*", `sp\ `, "y.txt  ", `\!n`, "x.go/", "**", "**.go", "/**.go", "a/**.go", "[", "b/c/", "./x.go", "./*.go", "",
	}
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		var written []string
		for _, file := range []string{".git/info/exclude", ".gitignore", "a/.gitignore"} {
			content := ""
			for range r.IntN(4) {
				content += []string{"", "!"}[r.IntN(2)] + rules[r.IntN(len(rules))] + "\n"
			}
			written = append(written, b.Get(b.Put(file, content)))
		}
		wanted := strings.FieldsFunc(git("ls-files", "-oz", "--exclude-standard"), func(r rune) bool { return r == 0 })
		got := strings.Split(b.Call("list_files", args{"pattern": "*"}).Text, "\n")
		got = slices.DeleteFunc(got, func(line string) bool { return line == "" || line[0] == '[' || strings.HasSuffix(line, "/") })
		if slices.Sort(got); !slices.Equal(got, wanted) {
			t.Fatalf("seed %d: with %q\ngot  %q\nwant %q", seed, written, got, wanted)
		}
	}
}

// The specs go out with every request.
func TestBuiltInSpecsStaySmall(t *testing.T) {
	size := 0
	for _, tool := range append(append(files.Tools(), Tools()...), command.Tool()) {
		spec := tool.Spec()
		encoded, err := json.Marshal(args{"name": spec.Name, "description": spec.Description, "input_schema": spec.Schema()})
		must(t, err)
		size += len(encoded)
	}
	if t.Log(size); size > 3500 {
		t.Errorf("the six specs take %d bytes", size)
	}
}
