package files_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"agentrc/tools/files"
	"agentrc/tools/tooltest"
)

func TestNamesThatLookAlike(t *testing.T) {
	for given, actual := range map[string]string{
		"9.15 AM.txt": "9.15\u202fAM.txt", "café/a": "cafe\u0301/a", "it's": "it’s", "a": "a ", "b\u200b": "b",
	} {
		b := tooltest.New(t, append(files.Tools(), files.Extras()...)...)
		path := b.Put(actual, "one\n")
		action, err := b.Prepare("read_file", args{"path": given})
		if err != nil || action.Effects.Reads[0] != path {
			t.Fatalf("%q is judged as %q (%v)", given, action.Effects.Reads, err)
		}
		want(t, b.Call("delete_file", args{"path": given}), true, "differs invisibly")
		want(t, b.Call("write_file", args{"path": given, "content": "x"}), true, "differs invisibly")
		want(t, b.Call("read_file", args{"path": given}), false, "1\tone", "exact name")
		want(t, b.Call("edit_file", args{"path": given, "old_string": "one", "new_string": "two"}), false)
		want(t, b.Call("write_file", args{"path": given, "content": "three"}), false, "Replaced")
		if b.Get(actual) != "three" {
			t.Errorf("%q holds %q", actual, b.Get(actual))
		}
	}
}

func TestNoGuessAmongLookAlikes(t *testing.T) {
	b := bench(t)
	b.Put("a\u00a0b", "")
	b.Put("a\u202fb", "")
	want(t, b.Call("read_file", args{"path": "a b"}), true, "<U+00A0>", "<U+202F>")
	want(t, b.Call("write_file", args{"path": "a b", "content": ""}), true, "<U+00A0>", "<U+202F>")
	b.Hidden = func(string) bool { return true }
	b.ExecCtx.Hidden = b.Hidden
	b.Put("it’s", "")
	want(t, b.Call("read_file", args{"path": "it's"}), true, "it's does not exist; list_files")
}

func TestNotebooks(t *testing.T) {
	const raw = `{"cells": [{"cell_type": "code", "source": ["print(\"hi\")"], "outputs": [{"text": "hi"}]}], "k": 1}`
	b := bench(t)
	change := func(old, replacement string) args {
		return args{"path": "a.ipynb", "old_string": old, "new_string": replacement}
	}
	b.Put("a.ipynb", raw)
	want(t, b.Call("read_file", args{"path": "a.ipynb"}), false, "1\t[cell 1: code]\n2\tprint(\"hi\")\n3\t[out] hi\n")
	want(t, b.Call("edit_file", change("absent", "x")), true, "[new cell: code]")
	want(t, b.Call("edit_file", change(`"k": 1`, `"k" 1`)), true, "valid JSON")
	want(t, b.Call("write_file", args{"path": "a.ipynb", "content": "[cell 1: code]\nx"}), true, "valid JSON")
	want(t, b.Call("edit_file", change("hi", "ho")), false)
	want(t, b.Call("edit_file", change(`"k": 1`, `"k": 2`)), false)
	if got := b.Get("a.ipynb"); got != strings.NewReplacer(`\"hi`, `\"ho`, ": 1", ": 2").Replace(raw) {
		t.Errorf("got %s", got)
	}
	want(t, b.Call("edit_file", change("[cell 1: code]\nprint(\"ho\")\n[out] hi\n", "")), false)
	if got := b.Get("a.ipynb"); got != `{"cells": [], "k": 2}` {
		t.Errorf("got %s", got)
	}
	b.Put("a.ipynb", raw[:20])
	want(t, b.Call("read_file", args{"path": "a.ipynb"}), false, "1\t"+raw[:20])
}

func TestSavedOutputIsAlwaysText(t *testing.T) {
	b := bench(t)
	for _, head := range []string{"\x00", "\xff\xfe", "\x89PNG\r\x1a\x00"} {
		path := b.Put(filepath.Join(b.OutputDir, "output-1.txt"), head+"\nsecond\n")
		if got := b.Call("read_file", args{"path": path, "offset": 2}).Text; got != "2\tsecond\n" {
			t.Errorf("%q: got %q", head, got)
		}
	}
}

func TestColumnsCoverALongLineAndSplitNoSecret(t *testing.T) {
	const secret = "s3cr3t-0123456789-0123456789"
	b := bench(t)
	b.Launcher.Secrets.Add("TOKEN", secret)
	var line, got strings.Builder
	for i := range 5000 {
		fmt.Fprint(&line, i, "日本", secret)
	}
	b.Put("f", "a\n"+line.String()+"\n")
	cut := regexp.MustCompile(`\[… cut: .* offset 2, column (\d+)\]`)
	for column := 1; column > 0; {
		text := b.Call("read_file", args{"path": "f", "offset": 2, "column": column}).Text
		column = 0
		if parts := cut.FindStringSubmatch(text); parts != nil {
			column, _ = strconv.Atoi(parts[1])
		}
		got.WriteString(b.Launcher.Secrets.Mask(strings.TrimSpace(cut.ReplaceAllString(text[2:], ""))))
	}
	if got.String() != b.Launcher.Secrets.Mask(line.String()) {
		t.Error("the parts do not add up to the line")
	}
	want(t, b.Call("read_file", args{"path": "f", "column": 9}), true, "past the end")
}

func TestScriptsGetPlainText(t *testing.T) {
	b := bench(t)
	b.ForScript = true
	long := strings.Repeat("x", 20_000)
	for _, c := range []struct {
		content       string
		offset, limit int
		want          string
	}{
		{"a\r\nb", 0, 0, "a\r\nb"},
		{"", 0, 0, ""},
		{"a\nb\nc\n", 2, 1, "b\n"},
		{"a\n", 5, 0, ""},
		{utf16Of("é", true), 0, 0, "é"},
		{`{"cells": []}`, 0, 0, `{"cells": []}`},
		{long, 0, 0, long},
	} {
		b.Put("f.ipynb", c.content)
		got := b.Call("read_file", args{"path": "f.ipynb", "offset": c.offset, "limit": c.limit})
		if got.Text != c.want || got.Failed {
			t.Errorf("%.20q: got %.99q", c.content, got.Text)
		}
	}
	for content, reason := range map[string]string{long + long: "in parts", "\xe9": "not UTF-8", "\x00": "binary"} {
		b.Put("f", content)
		want(t, b.Call("read_file", args{"path": "f"}), true, reason)
	}
}
