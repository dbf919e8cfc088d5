package search

import (
	"fmt"
	"strings"
	"testing"

	"agentrc/tools/tooltest"
)

func TestRequiredText(t *testing.T) {
	for expression, text := range map[string]string{
		`func \w+Handler\(`:  "Handler(",
		`(one)+x(longer)?`:   "one",
		`first|second`:       "",
		`(?i)word`:           "",
		`ab(?i:longer)`:      "ab",
		`(longer)*(ab){0,2}`: "",
		`caf\x{FFFD}`:        "",
	} {
		p, err := newPattern(expression)
		must(t, err)
		if got := p.required(); got != text {
			t.Errorf("%s: got %q, want %q", expression, got, text)
		}
	}
}

func TestPlainTextIsFoundWhereverItLies(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	wanted := ""
	put := func(name, content string) {
		b.Put(name, content)
		wanted += name + "\n"
	}
	// The names are long enough for several batches, and the text lies across two reads in every way.
	for i := range 200 {
		name := fmt.Sprintf("%0100d", i)
		if i%10 == 0 {
			put(name, strings.Repeat("\n", bufferSize-i/10)+"theNeedle")
		} else {
			b.Put(name, "Needle theNeedl N")
		}
	}
	put("wide", "\xff\xfe"+strings.Join(strings.Split("theNeedle", ""), "\x00")+"\x00")
	b.Put("zeros", "\x00theNeedle")
	if got := b.Call("grep", args{"pattern": "theNeedle", "files_only": true}).Text; got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}
