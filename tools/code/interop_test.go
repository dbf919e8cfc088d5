//go:build interop

package code_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrc/permissions"
)

func TestInteropEachLanguage(t *testing.T) {
	for _, c := range []struct{ file, content, symbol, pattern, replacement, result string }{
		{"a.go", "package a\ntype (\n\tA int\n\tGreet struct{}\n)\nfunc f() { fmt.Println(\"é\", 1) }\n", "4: type Greet", "fmt.Println($$$A)", "log.Print($$$A)", `log.Print("é", 1)`},
		{"a.rs", "pub fn greet() { x.unwrap(); }\n", "1: pub fn greet", "$A.unwrap()", "$A?", "x?;"},
		{"a.py", "class A:\n  def greet(self): print(1)\n", "2: A > def greet", "print($A)", "log($A)", "log(1)"},
		{"a.ts", "export class A { greet(a: number) { f(a) } }\n", "1: A > greet", "greet($A: number) { $$$B }", "hi($A) { $$$B }", "hi(a) { f(a) }"},
		{"a.tsx", "export const Greet = () => <b>{x}</b>;\n", "1: export const Greet", "<b>{$A}</b>", "<i>{$A}</i>", "<i>{x}</i>"},
		{"a.js", "function greet() { --n; }\n", "1: function greet", "--$A", "-$A", "{ -n; }"},
		{"a.cs", "class A { public void Greet() { Console.WriteLine(1); } }\n", "1: A > public void Greet", "Console.WriteLine($A)", "Log($A)", "Log(1);"},
		{"a.css", ".greet { color: red; }\n", "1: .greet", "color: $A;", "fill: $A;", "{ fill: red; }"},
		{"a.html", "<b>x</b><script>function greet() {}</script>\n", "1: function greet", "<b>$A</b>", "<i>$A</i>", "<i>x</i>"},
		{"a.sh", "greet() { echo hi; }\n", "1: greet()", "echo $A", "say $A", "say hi;"},
		{"b.js", "app.greet = function () { f(1); };\n", "1: app.greet = function", "f($A)", "g($A)", "g(1);"},
		{"A.java", "class A { void greet() { f(1); } }\n", "1: A > void greet", "f($A)", "g($A)", "g(1);"},
		{"a.cpp", "int greet() { n::f(1); }\n", "1: int greet", "n::f($A)", "g($A)", "g(1);"},
		{"a.kt", "fun greet() { f(1) }\n", "1: fun greet", "f($A)", "g($A)", "g(1)"},
		{"a.php", "<?php function greet() { f(1); }\n", "1: function greet", "f($A)", "g($A)", "g(1);"},
		{"a.rb", "def greet\n f(1)\nend\n", "1: def greet", "f($A)", "g($A)", "g(1)"},
		{"a.swift", "func greet() { f(1) }\n", "1: func greet", "f($A)", "g($A)", "g(1)"},
		{"a.c", "int greet() { f(1); }\n", "1: int greet", "f($A)", "g($A)", "g(1);"},
		{"a.lua", "function greet() f(1) end\n", "1: function greet", "f($A)", "g($A)", "g(1)"},
	} {
		t.Run(c.file, func(t *testing.T) {
			b := bench(t)
			b.Put("sgconfig.yml", "{{{ ast-grep fails if it reads this")
			b.Put(c.file, c.content)
			want(t, b.Call("repo_map", args{}), false, c.file+"\n", c.symbol)
			want(t, b.Call("repo_symbols", args{"query": "GREET"}), false, c.file+":"+c.symbol)
			want(t, b.Call("ast_grep", args{"pattern": c.pattern}), false, c.file+":")
			want(t, b.Call("ast_edit", args{"pattern": c.pattern, "replacement": c.replacement}), false, "Dry run", c.result)
			if b.Get(c.file) != c.content {
				t.Error("a dry run wrote")
			}
		})
	}
}

func TestInteropEditKeepsBytes(t *testing.T) {
	b := bench(t)
	path := b.Put("-a.py", "\uFEFFé = f(f(1))\r\nf(2)\r\n")
	next := b.Call("ast_edit", args{"pattern": "f($A)", "replacement": "g(\n$A)", "dry_run": false}).Next
	if next == nil || !slices.Equal(next.Effects.Writes, []string{path}) {
		t.Fatalf("it goes on as %+v", next)
	}
	result, err := next.Run(t.Context(), b.ExecCtx)
	must(t, err)
	want(t, result, false, "2 matches in 1 file", "inside other matches: 1")
	if got := b.Get(path); got != "\uFEFFé = g(\r\nf(1))\r\ng(\r\n2)\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestInteropPatterns(t *testing.T) {
	b := bench(t)
	b.Put("a.go", "package a\nfunc f() {\n_ = []byte(g(1))\n"+strings.Repeat("h(1)\n", 10_001)+"}\n")
	for _, broken := range []string{"g(", "if $A { ) }", "$$$"} {
		want(t, b.Call("ast_grep", args{"pattern": broken}), true, "does not parse as go")
	}
	want(t, b.Call("ast_grep", args{"pattern": "[]byte(g($A))"}), false, "a.go:3: []byte(g(1))")
	want(t, b.Call("ast_grep", args{"pattern": "absent()"}), false, "No matches")
	want(t, b.Call("ast_grep", args{"pattern": "h($A)"}), false, "50 of over 10000")
	want(t, b.Call("ast_edit", args{"pattern": "h($A)", "replacement": "i()"}), true, "over 10000")
}

func TestInteropFragmentsMatchWhereverTheyStand(t *testing.T) {
	const golang = "package a\nvar a *os.File\nvar b = os.File\nvar c = T{N: 1}\nvar d T\nfunc f() { switch {\ncase x: y() } }\n"
	const python = "n = 1\nf(n=2)\ntry: f()\nexcept E: g()\nif a is None:\n  f()\n"
	for _, c := range [][4]string{
		{"a.go", golang, "os.File", "2 3"}, {"a.go", golang, "$X.File", "2 3"}, {"a.go", golang, "*os.File", "2"},
		{"a.go", golang, "N: $V", "4"}, {"a.go", golang, "T", "4 5"}, {"a.go", golang, "case $A: $$$", "7"},
		{"a.py", python, "n=$V", "1 2"}, {"a.py", python, "except E: $$$", "4"}, {"a.py", python, "if $A is None:", "5-6"},
		{"a.ts", "f({ a: 1 })\n", "a: $V", "1"}, {"a.ts", "try {}\ncatch (e) { f() }\n", "catch ($E) { $$$ }", "2"},
		{"a.rs", "fn f() { match x {\nSome(a) => 1,\n} }\n", "Some($A) => $B", "2"},
		{"a.cs", "class A { void F() { throw new E(1); } }\n", "throw new E($$$);", "1"},
	} {
		b := bench(t)
		b.Put(c[0], c[1])
		var lines []string
		text := b.Call("ast_grep", args{"pattern": c[2]}).Text
		for line := range strings.Lines(text) {
			place, _, _ := strings.Cut(strings.TrimPrefix(line, c[0]+":"), ":")
			lines = append(lines, place)
		}
		if strings.Join(lines, " ") != c[3] {
			t.Errorf("%s: got %q, want lines %s", c[2], text, c[3])
		}
	}
}

func TestInteropEditLosesNothingUnasked(t *testing.T) {
	const kept = "Not rewritten, since it would lose"
	for _, c := range [][5]string{
		{"a.go", "package a\nfunc f(a int) { body() }\n", "func f($$$A)", "func g($$$A)", kept},
		{"a.go", "package a\nvar _ = f(1, /* why */ 2)\n", "f($A, $B)", "g($A, $B)", kept},
		{"a.ts", "async function f() { g() }\n", "function f() { $$$B }", "function h() { $$$B }", kept},
		{"a.py", "async def f(): g()\n", "def f(): $$$B", "def h(): $$$B", kept},
		{"a.py", "if a:\n  g()\n", "if a:", "if b:", kept},
		{"a.rs", "fn f() { let a = 1; a }\n", "let $A = $B", "let mut $A = $B", "+fn f() { let mut a = 1; a }"},
		{"a.css", "a { color: red; top: 0 }\n", "color: $C", "fill: $C", "+a { fill: red; top: 0 }"},
		{"a.cs", "class A { async void F() { await G(); } }\n", "await $A", "Wait($A)", "{ Wait(G()); }"},
		{"a.go", "package a\nvar _ = f(\n1, // one\n2,\n)\n", "f($$$A)", "g($$$A)", "+var _ = g(1, // one"},
		{"a.js", "f(1, 2, 3,); f()\n", "f($_, $B, $$$)", "g($B)", "+g(2); f()"},
		{"a.js", "f()\n", "f($$$A)", "g($$$A)", "+g()"},
		{"a.py", "def f(a):\n  g() # why\n  # more\n  h()\n", "def f($$$A): $$$B", "def k($$$A):\n  $$$B", "+def k(a):"},
	} {
		b := bench(t)
		b.Put(c[0], c[1])
		result := b.Call("ast_edit", args{"pattern": c[2], "replacement": c[3]})
		if want(t, result, false, c[4]); c[4] == kept && strings.Contains(result.Text, "would rewrite") {
			t.Errorf("%s: %s", c[2], result.Text)
		}
	}
}

func TestInteropMapShowsTheStartAndItsProgress(t *testing.T) {
	b := bench(t)
	var live strings.Builder
	b.ExecCtx.Live = &live
	b.Put("cmd/x/main.go", "package main\nfunc main() {}\n")
	for i := range 500 {
		b.Put(fmt.Sprintf("lib/%d.go", i), fmt.Sprintf("package lib\ntype T%d int\n", i))
	}
	want(t, b.Call("repo_map", args{"limit": 1}), false, "func main")
	if live.String() != "parsed 500 of 501 files\n" {
		t.Errorf("the user saw %q", live.String())
	}
}

func TestInteropMapIsRankedBoundedAndFresh(t *testing.T) {
	b := bench(t)
	b.Put("lib/lib.go", "package lib\nfunc hidden() {}\nfunc Idle() {}\nfunc Used() {}\n")
	b.Put("lib/lib_test.go", "package lib\nfunc TestIt() {}\n")
	for i := range 40 {
		b.Put(fmt.Sprintf("app/%d.go", i), "package app\nfunc init() { lib.Used() }\n")
	}
	time.Sleep(50 * time.Millisecond) // a fresher file is not kept
	want(t, b.Call("repo_map", args{"limit": 1}), false, "lib/lib.go\n  4: func Used", "best 1 of 44", "Nothing is shown from app/")
	b.Put("lib/lib.go", "package lib\nfunc hidden() {}\nfunc Busy() {}\nfunc Used() {}\n")
	want(t, b.Call("repo_map", args{"limit": 2}), false, "3: func Busy")
	b.OutputLimit = 1300
	if text := b.Call("repo_map", args{}).Text; len(text) > b.OutputLimit || strings.Contains(text, "TestIt") {
		t.Errorf("got %s", text)
	}
}

// BenchmarkMap maps the Go standard library. ast-grep alone outlines the same folder, with its output thrown away.
func BenchmarkMap(t *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	source := strings.TrimSpace(string(root)) + "/src"
	t.Run("ast-grep", func(t *testing.B) {
		defer reportCPU(t, cpuTime(t))
		for t.Loop() {
			must(t, exec.Command("ast-grep", "outline", "--json=stream", "--items=structure", "--view=expanded", source).Run())
		}
	})
	b := bench(t)
	policy, err := permissions.NewPolicy(b.Dirs, permissions.Rules{})
	must(t, err)
	b.ExecCtx.Hidden = policy.Hidden
	t.Run("first", func(t *testing.B) {
		defer reportCPU(t, cpuTime(t))
		for t.Loop() {
			b.Tools = bench(t).Tools
			want(t, b.Call("repo_map", args{"path": source}), false, "Showing the best 100")
		}
	})
	t.Run("second", func(t *testing.B) {
		want(t, b.Call("repo_map", args{"path": source}), false)
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		defer t.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "kept-MB")
		defer reportCPU(t, cpuTime(t))
		for t.Loop() {
			want(t, b.Call("repo_map", args{"path": source}), false, "Showing the best 100")
		}
	})
}

// cpuTime counts ended children too. A busy machine sways it less than it does the clock.
func cpuTime(t *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(t, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func reportCPU(t *testing.B, start time.Duration) {
	t.ReportMetric((cpuTime(t)-start).Seconds()*1000/float64(t.N), "cpu-ms/op")
}
