package files_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestWriteFileReplacesOnlyWhatWasSeen(t *testing.T) {
	type call struct {
		tool string
		args args
	}
	read := func(offset, limit int) call {
		return call{"read_file", args{"path": "f", "offset": offset, "limit": limit}}
	}
	change := call{"edit_file", args{"path": "f", "old_string": "b", "new_string": "bee"}}
	const abc = "a\nb\nc\n"
	for name, c := range map[string]struct {
		content string
		calls   []call
		refusal string
	}{
		"never read":            {abc, nil, "have not read it"},
		"empty":                 {"", nil, ""},
		"read":                  {abc, []call{read(0, 0)}, ""},
		"no last newline":       {"a\nb", []call{read(1, 2)}, ""},
		"UTF-16":                {utf16Of("a\r\nb\r\n", true), []call{read(1, 1), read(2, 1)}, ""},
		"its start":             {abc, []call{read(1, 2)}, "only part"},
		"its end":               {abc, []call{read(2, 0)}, "only part"},
		"a gap":                 {abc, []call{read(1, 1), read(3, 1)}, "only part"},
		"parts in any order":    {abc, []call{read(3, 1), read(1, 2), read(2, 1)}, ""},
		"a cut line":            {"a\n" + strings.Repeat("x", 40_000) + "\nc\n", []call{read(0, 0)}, "only part"},
		"read and edited":       {abc, []call{read(0, 0), change}, ""},
		"only edited":           {abc, []call{change}, "read it with read_file"},
		"an edit between parts": {abc, []call{read(1, 2), change, read(3, 1)}, "only part"},
		"binary":                {"\x00\x01", []call{read(0, 0)}, "delete the file first"},
	} {
		t.Run(name, func(t *testing.T) {
			b := bench(t)
			b.Put("f", c.content)
			for _, call := range c.calls {
				want(t, b.Call(call.tool, call.args), false)
			}
			before := b.Get("f")
			want(t, b.Call("write_file", args{"path": "f", "content": "new"}), c.refusal != "", c.refusal)
			if kept := b.Get("f") == before; kept != (c.refusal != "") {
				t.Errorf("it now holds %.20q", b.Get("f"))
			}
		})
	}
}

// A model that follows each hint on how to go on has seen the file when the hints end.
func TestPagingToTheEndIsSeeingAll(t *testing.T) {
	hint := regexp.MustCompile(`o on with offset (\d+)(?:, column (\d+))?`)
	for seed := range uint64(40) {
		r, b := rand.New(rand.NewPCG(seed, 0)), bench(t)
		b.OutputLimit = 3000
		var content strings.Builder
		for range 1 + r.IntN(12) {
			length := []int{0, 20, 700, 5000}[r.IntN(4)]
			fmt.Fprintf(&content, "é%s%s", strings.Repeat("ü", length), []string{"\n", "\r\n"}[r.IntN(2)])
		}
		b.Put("f", content.String())
		for next := (args{"path": "f"}); next != nil; {
			if !b.Call("write_file", args{"path": "f", "content": "x"}).Failed {
				break // later lines can come before the rest of a cut one, so the hints may lead over them again
			}
			found := hint.FindStringSubmatch(b.Call("read_file", next).Text)
			next = nil
			if found != nil {
				offset, _ := strconv.Atoi(found[1])
				column, _ := strconv.Atoi(found[2])
				next = args{"path": "f", "offset": offset, "column": column}
			}
		}
		if result := b.Call("write_file", args{"path": "f", "content": "x"}); result.Failed {
			t.Errorf("seed %d: %s", seed, result.Text)
		}
	}
}
