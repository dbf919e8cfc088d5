package files_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
)

func edits(pairs ...string) args {
	var list []args
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, args{"old_string": pairs[i], "new_string": pairs[i+1]})
	}
	return args{"path": "f", "edits": list}
}

func editAll(old, replacement string) args {
	return args{"path": "f", "old_string": old, "new_string": replacement, "replace_all": true}
}

// outcome is a call on the file f. It must fail, and change nothing, if after is empty.
type outcome struct {
	before      string
	call        args
	after, says string
}

func checkOutcomes(t *testing.T, tool string, outcomes map[string]outcome) {
	for name, c := range outcomes {
		t.Run(name, func(t *testing.T) {
			b := bench(t)
			b.Put("f", c.before)
			b.Call("read_file", args{"path": "f"})
			want(t, b.Call(tool, c.call), c.after == "", c.says)
			if got := b.Get("f"); c.after != "" && got != c.after || c.after == "" && got != c.before {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestLooseEdits(t *testing.T) {
	checkOutcomes(t, "edit_file", map[string]outcome{
		"CRLF":            {"\ta \r\n\tb\r\n", edit("  a\n  b", "  a\n  c\n  b"), "\ta \r\n\tc\r\n\tb\r\n", "loosely"},
		"disagrees":       {"if a:\n  b\nc\n", edit("if a:\n  b\n  c", "x"), "", "indentation"},
		"replace_all":     {"“a”\n", editAll(`"a"`, "b"), "", "<U+201C>a<U+201D>"},
		"numbered":        {"a\nb\nc\n", edit("2\tb\n3\tc", "2\tb\nx\n3\tC"), "a\nb\nx\nC\n", "line numbers"},
		"numbered, arrow": {"a\n\tb\n", edit("     2→\tb", "\tc"), "a\n\tc\n", "line numbers"},
		"a table's row":   {"8\tb\n", edit("1\tb", "1\tc"), "", "line numbers"},
		"within indent":   {"    a\n", edit("  a", "  a\n  b"), "    a\n    b\n", "loosely"},
		"maybe a dedent":  {"    a\n", edit("a", "a\nb"), "    a\nb\n", "check the indentation"},
		"exact, spaces":   {"a:\n\tb\n", edit("a:", "a:\n  c"), "a:\n  c\n\tb\n", "the file with tabs"},
		"a guess":         {"a:\n\tb\n", edit("a: ", "a:\n  c"), "", "nearest text"},
		"no new_string":   {"a\n", args{"path": "f", "old_string": "a"}, "", "new_string"},
	})
}

func TestListsOfEdits(t *testing.T) {
	both := edits("a", "x", "b", "y")
	both["old_string"], both["new_string"] = "c", "z"
	all := args{"path": "f", "edits": []args{editAll("a", "x"), edit("b", "y")}}
	checkOutcomes(t, "edit_file", map[string]outcome{
		"any order":   {"a\r\nb\n", edits("b", "y", "a", "x\nx"), "x\r\nx\r\ny\n", "2 places"},
		"in turn":     {"a\n", edits("a", "b", "b", "c"), "c\n", ""},
		"made unique": {"a1 a\n", edits("a1", "b", "a", "c"), "b c\n", ""},
		"together":    {"a\nb\n", edits("a", "b", "b", "a"), "b\na\n", ""},
		"one is idle": {"a\nb\n", edits("a", "a", "b", "c"), "a\nc\n", ""},
		"replace_all": {"a a b\n", all, "x x y\n", "3 places"},
		"two readings": {
			"a b\n", args{"path": "f", "edits": []args{edit("a", "b"), editAll("b", "c")}}, "", "two ways",
		},
		"one fails":  {"a\nb\n", edits("a", "x", "q", "y"), "", "edit 2 of 2: old_string was not found"},
		"overlap":    {"abc\n", edits("ab", "x", "bc", "y"), "", "edit 2 of 2"},
		"empty":      {"a\n", edits("a", "x", "", "y"), "", "edit 2 of 2: old_string is empty"},
		"both forms": {"a b c\n", both, "", "within its items"},
		"half an item": {
			"a\n", args{"path": "f", "edits": []args{{"old_string": "a"}}}, "", `"new_string" is missing`,
		},
		"too many":      {"a\n", edits(strings.Split(strings.Repeat("ab", 201), "")...), "", "over 200"},
		"another file":  {"a\n", args{"path": "g", "edits": []args{edit("a", "b")}}, "", "another file"},
		"none of those": {"a\n", args{"path": "f", "edits": []args{}}, "", "or edits"},
	})
}

func TestOneEncoding(t *testing.T) {
	for text, charset := range map[string]encoding.Encoding{
		"统计用户数量，返回一个整数": simplifiedchinese.GBK, "設定ファイルを読み込んで": japanese.ShiftJIS,
		"설정 파일을 처리하고": korean.EUCKR, "Віконце читає файл": charmap.Windows1251,
	} {
		head, err := charset.NewEncoder().String("# " + text + "\n")
		must(t, err)
		checkOutcomes(t, "edit_file", map[string]outcome{
			"ASCII":  {head + "n = 1\n", edit("n = 1", "n = 2"), head + "n = 2\n", ""},
			"loose":  {head + "\tn = 1\n", edit("  n = 1", "  n = 2"), head + "\tn = 2\n", ""},
			"UTF-8":  {head + "n = 1\n", edit("n = 1", "n = 2 # "+text), "", "iconv"},
			"listed": {head + "n = 1\n", edits("n", "m", "1", "é"), "", "iconv"},
			"a BOM":  {head, edit("#", "\uFEFF#"), "", "iconv"},
		})
		checkOutcomes(t, "write_file", map[string]outcome{
			"write": {head, args{"path": "f", "content": text}, "", "iconv"},
		})
		b := bench(t)
		b.Put("f", "n = 1\n"+head)
		want(t, b.Call("read_file", args{"path": "f", "limit": 1}), false, "not UTF-8", "iconv")
	}
	checkOutcomes(t, "edit_file", map[string]outcome{
		"trail byte":       {"\x95\x5c a\\b\n", editAll(`\`, "/"), "", "second byte"},
		"after kana":       {"\xb1\x95\x5c\n", edit(`\`, ""), "", "second byte"},
		"GB 18030":         {"\x81\x30\x81\x31\n", edit("1", "2"), "", "second byte"},
		"after a pair":     {"\x82\xa0abc\n", edit("abc", "x"), "\x82\xa0x\n", ""},
		"valid by chance":  {"\xcd\xb3\xbc\xc6\n", edit("\u0373", ""), "", "not UTF-8"},
		"BOM in new text":  {"\uFEFFa\n", edit("a", "\uFEFFb"), "\uFEFFb\n", ""},
		"BOM in both":      {"\uFEFFa\n", edit("\uFEFFa", "\uFEFFb"), "\uFEFFb\n", ""},
		"BOM in UTF-16":    {utf16Of("a", false), edit("a", "\uFEFFb"), utf16Of("b", false), ""},
		"BOM further down": {"\uFEFFa\n", edit("a", "b\n\uFEFFc"), "", "second byte order mark"},
	})
	checkOutcomes(t, "write_file", map[string]outcome{
		"two BOMs": {"a", args{"path": "f", "content": "\uFEFF\uFEFFb"}, "\uFEFFb", ""},
	})
}

func TestOtherAgentsCalls(t *testing.T) {
	const text = "a\nb\nc\n"
	pair := args{"oldText": "b", "newText": ""}
	for tool, c := range map[string]outcome{
		"Edit": {text, args{"file_path": "f", "old_string": "b", "new_string": "x"}, "a\nx\nc\n", ""},
		"edit": {text, args{"path": "f", "edits": pair}, "a\n\nc\n", ""},
		"MultiEdit": {
			text, args{"file_path": "f", "edits": []args{pair, {"old_str": "a", "new_str": 1}}}, "1\n\nc\n", "",
		},
		"edit_file": {
			text, args{"path": "f", "edits": `[{"old":"a","new":"x"}]`, "old_string": ""}, "x\nb\nc\n", "",
		},
		"str_replace_editor": {
			text, args{"command": "str_replace", "path": "f", "old_str": "a\n", "new_str": ""}, "b\nc\n", "",
		},
		"str_replace": {
			text, args{"path": "f", "old_str": "a", "new_str": "b", "dry_run": true}, "", "dry_run",
		},
		"NotebookEdit": {text, args{"notebook_path": "f", "new_source": "x"}, "", "[new cell: code]"},
		"Write":        {text, args{"filename": "f", "contents": "x", "mode": "overwrite"}, "x", ""},
		"write":        {text, args{"path": "f", "content": "x", "mode": "append"}, "", "mode"},
		"create_file":  {text, args{"path": "f", "content": "x", "overwrite": false}, "", "overwrite"},
		"Read":         {text, args{"file_path": "f", "offset": 3, "pages": "1"}, text, "3\tc"},
		"read":         {text, args{"path": "f", "startLine": "2", "end_line": 2}, text, "2\tb\n[Lines 2-2"},
		"view":         {text, args{"path": "f", "view_range": []int{2, -1}}, text, "2\tb\n3\tc"},
		"view_image":   {text, args{"path": "f", "detail": "original"}, text, "1\ta"},
	} {
		checkOutcomes(t, tool, map[string]outcome{tool: c})
	}
}
