package patch_test

import (
	"strings"
	"testing"

	"agentrc/tools/tooltest"
)

func TestHunksAreFittedToTheFile(t *testing.T) {
	for name, c := range map[string]struct{ before, patch, after string }{
		"tabs": {
			"f {\n\ta\n}\n", update(" f {\n-    a\n+    b {\n+        c\n"), "f {\n\tb {\n\t\tc\n}\n",
		},
		"shifted":          {"    a\n    b\n", update(" a\n+c\n b\n"), "    a\n    c\n    b\n"},
		"quotes":           {"say “a” now\n", update("-say \"a\" now\n+say \"a\" then\n"), "say “a” then\n"},
		"unmarked context": {"    a\n    b\n", update("    a\n+    c\n    b\n"), "    a\n    c\n    b\n"},
		"curly context":    {"f(\"a\")\n", update(" f(“a”)\n+f(“b”)\n"), "f(\"a\")\nf(\"b\")\n"},
		"a BOM":            {"\uFEFFa\nb\n", update("-\uFEFFa\n+\uFEFFx\n-b\n+\uFEFFy\n"), "\uFEFFx\ny\n"},
		"legacy":           {"\x95\x5c\na\n", update("-a\n+b\n"), "\x95\x5c\nb\n"},
		"unified":          {"\ta \n\tb\n", head + "@@ -1,2 +1,2 @@\n   a\n-  b\n+  c\n", "\ta \n\tc\n"},
		"unified, a BOM":   {"\uFEFFa\n", head + "@@ -1 +1,2 @@\n+x\n a\n", "\uFEFFx\na\n"},
		"unified, UTF-16":  {"\xff\xfea\x00\n\x00", head + "@@ -1 +1 @@\n-a\n+b\n", "\xff\xfeb\x00\n\x00"},
	} {
		b := bench(t)
		b.Put("f", c.before)
		if result := apply(b, c.patch); result.Failed || b.Get("f") != c.after {
			t.Errorf("%s: got %q (%s), want %q", name, b.Get("f"), result.Text, c.after)
		}
	}
}

func TestHunksThatWouldDamageAFile(t *testing.T) {
	for _, c := range [][3]string{
		{"if a:\n    b\nc\n", update(" if a:\n     b\n-    c\n+    d\n"), "indented otherwise"},
		{"def f():\n    a()\n", update(" a()\n+    b()\n"), "as it stands"},
		{"\xcd\xb3\xbc\xc6\na\n", update("-a\n+é\n"), "not UTF-8"},
		{"\xcd\xb3\xbc\xc6\na\n", head + "@@ -2 +2 @@\n-a\n+é\n", "not UTF-8"},
		{"\uFEFFa\nb\n", head + "@@ -2 +2 @@\n-b\n+\uFEFFx\n", "byte order mark"},
	} {
		b := bench(t)
		b.Put("f", c[0])
		want(t, apply(b, c[1]), true, c[2])
		if b.Get("f") != c[0] {
			t.Errorf("%q left %q", c[1], b.Get("f"))
		}
	}
}

func TestSpacesAmongTabsAreRemarkedOn(t *testing.T) {
	for _, patch := range []string{update(" \ta\n+    b\n"), head + "@@ -2 +2,2 @@\n \ta\n+    b\n"} {
		b := bench(t)
		b.Put("f", "f:\n\ta\n")
		want(t, apply(b, patch), false, "In f: The new lines are indented with spaces")
	}
}

func TestNamesThatLookAlike(t *testing.T) {
	b := bench(t)
	b.Put("a\u00a0b", "x \n")
	want(t, apply(b, envelope("*** Add File: a b\n+y\n")), true, "already exists")
	want(t, apply(b, envelope("*** Delete File: a b\n")), true, "a<U+00A0>b")
	want(t, apply(b, envelope("*** Update File: a b\n-x\n+y\n")), false, "Changed", "loosely")
	want(t, apply(b, envelope("*** Update File: a\u00a0b\n*** Move to: a b\n")), false, "Moved")
}

func TestNotebookCells(t *testing.T) {
	const raw = `{"cells": [{"cell_type": "code", "source": ["f(\"a\")"], "outputs": [{"text": "1"}]}]}`
	b := bench(t)
	b.Put("n.ipynb", raw)
	want(t, apply(b, envelope("*** Update File: n.ipynb\n-f(\"a\")\n+g(\"a\")\n [out] 1\n")), false)
	if got := b.Get("n.ipynb"); got != strings.Replace(raw, "f(", "g(", 1) {
		t.Errorf("got %s", got)
	}
}

func TestOtherAgentsCalls(t *testing.T) {
	text := update("-a\n+b\n")
	calls := []tooltest.Args{{"input": text}, {"patchText": text}, {"command": []string{"apply_patch", text}}}
	for _, args := range calls {
		b := bench(t)
		b.Put("f", "a\n")
		want(t, b.Call("apply_patch", args), false, "Changed f.")
	}
}
