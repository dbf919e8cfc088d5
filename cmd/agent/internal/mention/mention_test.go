package mention

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func filesOf(t testing.TB, names ...string) *Files {
	dir := paths.Resolve(t.TempDir())
	for _, name := range names {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("out/\n"), 0o644))
	}
	hidden := func(path string) bool { return strings.HasSuffix(path, ".pem") }
	return NewFiles(paths.Dirs{Dir: dir, Workspace: dir, Home: dir}, hidden)
}

func project(t testing.TB) *Files {
	return filesOf(t, ".gitignore", "a.txt", "a b.txt", "it's.txt", "文档.md", "shot 9\u202fAM.png", "out/built.js", "data.csv",
		"src/api/checkout_handler.py", "src/cart.py", "src/x/main.go", "src/y/main.go", "src/key.pem", "docs/recheck.md")
}

func TestFind(t *testing.T) {
	f := project(t)
	for message, want := range map[string]string{
		"see @a.txt, and (@src).":                 "a.txt src",
		`@'a b.txt' @"a b.txt":2 @a\ b.txt`:       "a b.txt a b.txt:2-2 a b.txt",
		"@a.txt:4-6 @a.txt#L9-L7 @a.txt's end":    "a.txt:4-6 a.txt:7-9 a.txt",
		"看看@a.txt里的内容和@文档.md，好吗":                  "a.txt 文档.md",
		"请看@没有.txt，谢谢":                            "missed @没有.txt",
		"@cart.py:3 @cart @checkout_h @x/main.go": "src/cart.py:3-3 src/cart.py src/api/checkout_handler.py src/x/main.go",
		"@main.go @src/nope.go. @check @a.csv":    "missed @main.go missed @src/nope.go missed @check missed @a.csv",
		"@key.pem @built.js @out/built.js":        "missed @key.pem missed @built.js out/built.js",
		"me@a.txt, `@nope`, @route(x) @ 5 @...":   "",
		"@Override\nvoid f() {}":                  "",
		"DIR/shot\\ 9\u202fAM.png DIR/a.txt":      "shot 9\u202fAM.png",
		Of("it's.txt"):                            "it's.txt",
	} {
		var got []string
		for _, m := range f.Find(t.Context(), strings.ReplaceAll(message, "DIR", f.dirs.Dir)) {
			name := strings.TrimPrefix(m.Path, f.dirs.Dir+"/")
			if m.Path == "" {
				name = "missed " + m.Text
			} else if m.From > 0 {
				name += fmt.Sprintf(":%d-%d", m.From, m.To)
			}
			got = append(got, name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestOnlySoManyNamesAreSearchedFor(t *testing.T) {
	found := project(t).Find(t.Context(), strings.Repeat("@cart.py ", maxSearches+1)+"@a.txt")
	if found[maxSearches-1].Path == "" || found[maxSearches].Path != "" || found[maxSearches+1].Path == "" {
		t.Errorf("got %v", found)
	}
}

func TestComplete(t *testing.T) {
	f := project(t)
	for before, want := range map[string]string{
		"see @CHECK": "4 [@src/api/checkout_handler.py @docs/recheck.md] false",
		"看@apihand":  "3 [@src/api/checkout_handler.py] false",
		"@'a b":      `0 [@a\ b.txt] false`,
		"@out/":      "0 [@out/built.js] true",
		"@cart.py":   "0 [@src/cart.py] true",
		"@main.go":   "0 [@src/x/main.go @src/y/main.go] false",
		"@a.txt and": "0 [] false",
		"me@a":       "0 [] false",
	} {
		start, mentions, whole := f.Complete(t.Context(), before)
		if got := fmt.Sprint(start, mentions, whole); got != want {
			t.Errorf("%q: got %s, want %s", before, got, want)
		}
	}
}

func TestDropped(t *testing.T) {
	dir := project(t).dirs.Dir
	for pasted, want := range map[string]string{
		"DIR/a b.txt":                 `@DIR/a\ b.txt `,
		`DIR/a\ b.txt DIR/it\'s.txt `: `@DIR/a\ b.txt @DIR/it\'s.txt `,
		"'DIR/a b.txt' ":              `@DIR/a\ b.txt `,
		"file://DIR/a%20b.txt\r\n":    `@DIR/a\ b.txt `,
		"DIR/a.txt is wrong":          "",
		"DIR/src":                     "",
		"a.txt":                       "",
	} {
		got := Dropped(strings.ReplaceAll(pasted, "DIR", dir))
		if got != strings.ReplaceAll(want, "DIR", dir) {
			t.Errorf("%q: got %q, want %q", pasted, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	files := project(f)
	for _, seed := range []string{"@a.txt:1-2", "@'a b", "看@文档.md，", `@\`, "/a.png '/", "@\xff\x80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		for _, m := range files.Find(t.Context(), message) {
			if m.Text == "" || !strings.Contains(message, m.Text) || m.From > m.To {
				t.Errorf("%q gives %+v", message, m)
			}
		}
		if start, _ := unfinished(message); start >= 0 && message[start] != '@' {
			t.Errorf("%q: the mention starts at %d", message, start)
		}
	})
}

// BenchmarkCommonLetters searches for names whose letters rule no path out.
func BenchmarkCommonLetters(b *testing.B) {
	words := strings.Fields("services internal components handlers resources tests controllers integration storage")
	var entries []entry
	for i := range 100_000 {
		word := func(place int) string { return words[i/place%len(words)] }
		name := fmt.Sprintf("src/%s/%s/%s/%s_%s_%d.ts", word(1), word(9), word(81), word(729), word(6561), i)
		entries = append(entries, newEntry(name, false))
	}
	for _, query := range []string{"e", "ts", "test", "sets", "restores", "rests/stress", "esesesesesesesesesr"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				best(entries, query, maxOffered)
			}
		})
	}
}
