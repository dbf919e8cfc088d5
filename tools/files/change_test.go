package files_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

func utf16Of(text string, bigEndian bool) string {
	var order binary.AppendByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	var raw []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func edit(old, replacement string) args {
	return args{"path": "f", "old_string": old, "new_string": replacement}
}

func TestEditChangesOnlyTheMatch(t *testing.T) {
	for _, c := range [][4]string{
		{"a\r\nb\r\n", "a\nb", "a\nc", "a\r\nc\r\n"},
		{"a\r\nb\r\n", "a\r\nb", "a\r\nc", "a\r\nc\r\n"},
		{"a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"},
		{"a\r\nb\nc\r\n", "b", "B", "a\r\nB\nc\r\n"},
		{"a\r\nb\nc\r\n", "a\nb\nc\n", "A\nB\nC\n", "A\r\nB\nC\r\n"},
		{"a\r\nb\nc\r\n", "a\nb\nc\n", "new\na\nb\nc\n", "new\r\na\r\nb\nc\r\n"},
		{"a\r\nb\nc\r\n", "a\nb\n", "b\n", "b\nc\r\n"},
		{"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"a\rb\n", "b", "c", "a\rc\n"},
		{"x", "x", "$$ $& $1 %1 \\n", "$$ $& $1 %1 \\n"},
		{"x", "x", "", ""},
		{"\xef\xbb\xbfa\n", "a", "b", "\xef\xbb\xbfb\n"},
		{"caf\xe9 = 1\n", "1", "2", "caf\xe9 = 2\n"},
		{"日本語のテキスト \xff 1", "1", "ü", "日本語のテキスト \xff ü"},
		{utf16Of("é\r\nb\r\n", false), "é\nb", "😀\nb\nc", utf16Of("😀\r\nb\r\nc\r\n", false)},
	} {
		b := bench(t)
		b.Put("f", c[0])
		if result := b.Call("edit_file", edit(c[1], c[2])); result.Failed || b.Get("f") != c[3] {
			t.Errorf("%q: got %q (%s)", c, b.Get("f"), result.Text)
		}
	}
	b := bench(t)
	b.Put("f", "aaa\r\na\n")
	want(t, b.Call("edit_file", args{"path": "f", "old_string": "a", "new_string": "a\n", "replace_all": true}), false, "in 4 places")
	if got := b.Get("f"); got != "a\r\na\r\na\r\n\r\na\n\n" {
		t.Errorf("replace_all gave %q", got)
	}
}

func TestEditRefusalsChangeNothing(t *testing.T) {
	b := bench(t)
	const code = "package a\n\nfunc one() {\n\treturn compute(1, 2)\n}\n\nfunc two() {\n\treturn 2\n}\n"
	for _, c := range [][4]string{
		{code, "return", "x", "at lines 4, 8;"},
		{"aaa", "aa", "x", "at lines 1, 1;"},
		{strings.Repeat("a\n", 50), "a", "x", "9, 10, …;"},
		{code, "func two() {\n    return 3\n}", "x", "is:\n7\tfunc two() {\n8\t\treturn 2\n9\t}\n"},
		{code, "return compute(1,2)", "x", "is:\n4\t\treturn compute(1, 2)\n"},
		{code, "6\tfunc two() {", "x", "is:\n7\tfunc two() {\n"},
		{code, "above\nall\npackage a", "x", "is:\n1\tpackage a\n"},
		{code, "zzzzqqq", "x", "nothing like it"},
		{code, "", "x", "write_file"},
		{code, "one", "one", "the same"},
		{"a\r\n", "a\r\n", "a\n", "only in line ends"},
		{"a\x00", "a", "b", "binary"},
		{"caf\xe9", "caf\uFFFD", "tea", "only the text around it"},
		{"caf\xe9 1", "1", "ü", "iconv"},
		{utf16Of("a", false) + "\x00\xd8", "a", "b", "not valid UTF-16"},
	} {
		b.Put("f", c[0])
		want(t, b.Call("edit_file", edit(c[1], c[2])), true, c[3])
		if b.Get("f") != c[0] {
			t.Errorf("%q: the file changed", c)
		}
	}
	want(t, b.Call("edit_file", args{"path": "g", "old_string": "a", "new_string": "b"}), true, "g does not exist")
}

// Replacing a run of lines, some of them by themselves, leaves the bytes of every kept line as they were.
func TestEditKeepsOtherLinesInEveryFormat(t *testing.T) {
	formats := []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "\xef\xbb\xbf" + s },
		func(s string) string { return "caf\xe9 日本語のテキスト\n" + s },
		func(s string) string { return utf16Of(s, false) },
		func(s string) string { return utf16Of(s, true) },
	}
	b := bench(t)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		ends := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[r.IntN(3)]
		word := func() string { return []string{"", "\t", "$1", "日本", "\\", "a\rb"}[r.IntN(6)] }
		count := 1 + r.IntN(12)
		from := r.IntN(count)
		to := from + r.IntN(count-from)
		var before, after, old, replacement string
		for i := range count {
			line, end := fmt.Sprintf("<%d%s>", i, word()), ends[r.IntN(len(ends))]
			becomes := []string{line}
			if i >= from && i <= to {
				if i == from || r.IntN(2) == 0 {
					becomes = []string{fmt.Sprintf("(%d%s)", i, word())}
					// Which line an added one is modelled on shows only when the ends are mixed.
					if len(ends) == 1 {
						becomes = slices.Repeat(becomes, r.IntN(3))
					}
				}
				old += line + "\n"
				replacement += strings.Join(append(becomes, ""), "\n")
			}
			before += line + end
			after += strings.Join(append(becomes, ""), end)
		}
		format := formats[r.IntN(len(formats))]
		b.Put("f", format(before))
		if result := b.Call("edit_file", edit(old, replacement)); b.Get("f") != format(after) {
			t.Fatalf("seed %d: in %q, %q to %q gave %q, want %q (%s)", seed, format(before), old, replacement, b.Get("f"), format(after), result.Text)
		}
	}
}

func TestWriteFileKeepsTheFormat(t *testing.T) {
	for _, c := range [][3]string{
		{"a\r\nb\r\n", "x\ny\nz\n", "x\r\ny\r\nz\r\n"},
		{"a\r\n", "x\r\ny\n", "x\r\ny\r\n"},
		{"a\r\nb\nc\r\n", "a\nb\nc\nd\n", "a\r\nb\nc\r\nd\r\n"},
		{"a\n", "x\r\n", "x\r\n"},
		{"\xef\xbb\xbfa", "b", "\xef\xbb\xbfb"},
		{"\xef\xbb\xbfa", "\uFEFFb", "\xef\xbb\xbfb"},
		{utf16Of("a\r\n", true), "é\n", utf16Of("é\r\n", true)},
		{"\x00\r\n", "text\n", "text\n"},
		{"caf\xe9", "caf\uFFFD", "caf\xe9"},
		{"caf\xe9", "café", "caf\xe9"},
	} {
		b := bench(t)
		b.Put("f", c[0])
		b.Seen.Exempt = true
		if result := b.Call("write_file", args{"path": "f", "content": c[1]}); b.Get("f") != c[2] || result.Failed != (c[0] == c[2]) {
			t.Errorf("%q: got %q (%s)", c, b.Get("f"), result.Text)
		}
	}
	want(t, bench(t).Call("write_file", args{"path": "dir/", "content": ""}), true, "names a folder")
}

func TestOthersChangesAreNotOverwritten(t *testing.T) {
	b := bench(t)
	write := args{"path": "f", "content": "mine\n"}
	must(t, os.Symlink(b.Put("f", "one\n"), b.Abs("link")))
	b.Call("read_file", args{"path": "link"})
	b.Put("f", "one\ntheirs\n")
	want(t, b.Call("write_file", write), true, "changed since you last read")
	want(t, b.Call("edit_file", edit("absent", "x")), true, "changed since you last read")
	want(t, b.Call("edit_file", edit("one", "two")), false, "had changed")
	want(t, b.Call("write_file", write), true, "changed since you last read")
	want(t, b.Call("read_file", args{"path": "f"}), false, "1\ttwo\n2\ttheirs\n")
	want(t, b.Call("edit_file", edit("two", "three")), false, "Edited f at line 1.")
	want(t, b.Call("write_file", write), false, "Replaced")
	want(t, b.Call("write_file", write), false, "already has")
	must(t, os.Remove(b.Abs("f")))
	want(t, b.Call("write_file", write), false, "Created f.")
}

func TestRunMakesThePreviewedChangeOrFails(t *testing.T) {
	for name, meanwhile := range map[string]func(path string) error{
		"":                     func(string) error { return nil },
		"changed while":        func(path string) error { return os.WriteFile(path, []byte("a\nB\n"), 0o644) },
		"a link on the way to": func(path string) error { _ = os.Rename(path, path+"2"); return os.Symlink(path+"2", path) },
	} {
		b := bench(t)
		path := b.Put("f", "a\nb\n")
		action, err := b.Prepare("edit_file", edit("a", "x"))
		must(t, err)
		if e := action.Effects; !slices.Equal(e.Reads, []string{path}) || !slices.Equal(e.Writes, e.Reads) {
			t.Errorf("effects: %+v", e)
		}
		diff, err := action.Preview()
		if err != nil || diff != "--- f\n+++ f\n@@ -1,2 +1,2 @@\n-a\n+x\n b\n" || b.Get("f") != "a\nb\n" {
			t.Fatalf("preview: %q, %v", diff, err)
		}
		must(t, meanwhile(path))
		result, err := action.Run(t.Context(), b.ExecCtx)
		if name == "" && (result.Diff != diff || b.Get("f") != "x\nb\n") || name != "" && (!strings.Contains(fmt.Sprint(err), name) || b.Get("f")[0] != 'a') {
			t.Errorf("%q: got %+v, %v and %q", name, result, err, b.Get("f"))
		}
	}
}

func TestConcurrentEditsAreAllKept(t *testing.T) {
	b := bench(t)
	b.Put("f", "abcdefgh")
	var edits sync.WaitGroup
	for letter := range strings.SplitSeq("abcdefgh", "") {
		edits.Go(func() { b.Call("edit_file", edit(letter, strings.ToUpper(letter))) })
	}
	if edits.Wait(); b.Get("f") != "ABCDEFGH" {
		t.Errorf("got %q", b.Get("f"))
	}
}
