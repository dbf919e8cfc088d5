package files_test

import (
	"strings"
	"testing"

	"agentrc/tools/files"
)

func TestEncodingsThatPassForUTF8(t *testing.T) {
	const jis, latin = "# \x1b$B@_Dj\x1b(B\nn\n", "# -*- coding: latin-1 -*-\n"
	// Each is a name, a text, a replacement in it, and what the refusal says.
	for _, c := range [][5]string{
		{"a", jis, "n", "追加", "ISO-2022"},
		{"a", jis, "D", "x", "ISO-2022"},
		{"a", jis, "n", "m", ""},
		{"a.log", "\x1b(B\x1b[mn", "mn", "mé", ""},
		{"a.py", latin + "x", "x", "é", "latin-1"},
		{"a.py", latin + "x", "x", "y", ""},
		{"a.py", latin, "latin-1 -*-", "utf-8 -*- é", ""},
		{"a.py", latin + "Віконце читає файл x", "x", "é", ""},
		{"a.py", "#!/bin/python\n# coding=gbk\nx", "x", "新", "gbk"},
		{"a.py", "\n\n# coding=gbk\nx", "x", "新", ""},
		{"a.md", "# Encoding: ASCII\nx", "x", "é", ""},
		{"a.svg", `<?xml version="1.0" encoding='ISO-8859-1'?>Z`, "Z", "é", "ISO-8859-1"},
		{"a.xml", `<?xml version="1.0" encoding="UTF-8"?>Z`, "Z", "é", ""},
		{"a.html", `<html><META charset=Shift_JIS>Z`, "Z", "é", "Shift_JIS"},
		{"a.htm", `<meta content="text/html; charset=windows-1252">Z`, "Z", "é", "windows-1252"},
		{"a.go", `s := "<meta charset=gbk>" // Z`, "Z", "é", ""},
		{"a.css", `@charset "iso-8859-15"; Z`, "Z", "é", "iso-8859-15"},
		{"a", "# \xc4\xa3\xca\xbd\nn", "n", "新增", "GBK"},
		{"a", "café ±° n", "n", "新增", ""},
	} {
		err := files.CheckText(c[0], []byte(c[1]), []byte(strings.Replace(c[1], c[2], c[3], 1)))
		if (err == nil) != (c[4] == "") || err != nil && !strings.Contains(err.Error(), c[4]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
