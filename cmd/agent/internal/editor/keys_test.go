package editor_test

import (
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
)

const (
	enter, altEnter, tab, esc = termtest.Enter, termtest.AltEnter, termtest.Tab, termtest.Esc
	up, down, left, right     = termtest.Up, termtest.Down, termtest.Left, termtest.Right
	home, end                 = termtest.Home, termtest.End
	backspace, del            = termtest.Backspace, termtest.Delete
)

var ctrl = termtest.Ctrl

func TestEditingKeys(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	for _, c := range []struct{ name, keys, want string }{
		{"a line and Enter in one write", "hi", "hi"},
		{"arrows", "ac" + left + "b" + right + "d", "abcd"},
		{"application arrows", "ac\x1bODb\x1bOCd", "abcd"},
		{"Home and End", "b" + home + "a" + end + "c", "abc"},
		{"Ctrl-A, E and F", "b" + ctrl('a') + "a" + ctrl('f') + "c" + ctrl('a') + ctrl('e') + "d", "abcd"},
		{"Backspace, Delete and Ctrl-D", "abcde" + backspace + home + del + ctrl('d'), "cd"},
		{"nothing to delete", backspace + del + left + "a" + del + ctrl('d') + right, "a"},
		{"words", "one two three\x1bb\x1b[1;5D<\x1bf>\x1b[1;3C!", "one <two> three!"},
		{"word kills", "one two three four" + ctrl('w') + "\x1b\x7f" + home + "\x1bd", " two "},
		{"line kills", "abcd" + left + ctrl('k') + left + ctrl('u'), "c"},
		{"transpose", "ab" + ctrl('t'), "ba"},
		{"kills in a row are yanked as one", "a b c" + ctrl('w') + ctrl('w') + home + ctrl('y'), "b ca "},
		{"yank an older kill", "x" + ctrl('u') + "y" + ctrl('u') + "z" + ctrl('u') + ctrl('y') + "\x1by\x1by", "x"},
		{"wide and combined characters", "日本e\u0301語" + left + backspace + left + "x", "日x本語"},
		{"unknown keys insert nothing", "a\x1b[1;2A\x1b[15~\x1bOP\x1bz\x00\x1b]11;rgb:0/0/0\x1b\\b", "ab"},
		{"a tab is a character of its own", "a\tb" + home + del, "\tb"},
		{"a tab ends a word", "a\tb" + ctrl('w'), "a\t"},
		{"Alt-Enter and Shift-Enter", "a" + altEnter + "b\x1b[13;2uc", "a\nb\nc"},
		{"a line is split", "ab" + left + altEnter, "a\nb"},
		{"Backspace joins lines", "a" + altEnter + "b" + home + backspace, "ab"},
		{"Delete joins lines", "a" + altEnter + "b" + up + del, "ab"},
		{"Left and Right cross lines", "a" + altEnter + "b" + left + left + "1" + right + "2", "a1\n2b"},
		{"kills stay in their line", "a" + altEnter + "b" + ctrl('u') + "c", "a\nc"},
		{"the column outlasts a short line", "abcd" + altEnter + "e" + altEnter + "fghi" + left + up + up + "!", "abc!d\ne\nfghi"},
		{"Up moves within a wrapped line", strings.Repeat("x", 36) + up + "!", "xx!" + strings.Repeat("x", 34)},
		{"Ctrl-C clears", "gone" + altEnter + "too" + ctrl('c') + "kept", "kept"},
	} {
		t.Log(c.name)
		s.Type(c.keys + enter)
		s.expect("submit " + c.want)
	}
}

func TestNewLinesAndEcho(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("one" + ctrl('j'))
	s.shows("you> one", "...>")
	s.Type(`two\` + enter)
	s.shows("you> one", "...> two", "...>")
	s.Type("three" + enter)
	s.expect("submit one\ntwo\nthree")
	s.shows("you> one", "...> two", "...> three", "you>")
	s.cursorAt(5, 3)
}

func TestEvents(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type(enter + enter + termtest.ShiftTab + ctrl('c') + ctrl('d'))
	s.expect("next mode", "interrupt", "eof")
	s.Type(" " + enter + esc)
	s.expect("escape")
	s.Type(esc + esc)
	s.expect("escape", "escape")
	s.Type("ab" + ctrl('b') + "c" + left + "-" + enter)
	s.expect("background", "submit ab-c")

	s.do("busy", "")
	s.Type("draft" + ctrl('c'))
	s.expect("interrupt")
	s.Type(enter)
	s.expect("submit draft")
}

func TestDoubleEnter(t *testing.T) {
	t.Parallel()
	s := start(t, setup{DoubleEnter: true})
	s.Type("/etc/hosts is wrong" + enter)
	s.shows("you> /etc/hosts is wrong", "...>")
	s.Type("fix it" + enter + enter)
	s.expect("submit /etc/hosts is wrong\nfix it")
	for _, command := range []string{"/model a/b", "!ls /"} {
		s.Type(command + enter)
		s.expect("submit " + command)
	}
}

func TestHistory(t *testing.T) {
	t.Parallel()
	s := start(t, setup{History: []string{"first", "a\tb\nc"}})
	s.Type("draft" + up)
	s.shows("you> a    b", "...> c")
	s.Type(up)
	s.cursorAt(6, 0)
	s.Type(up + up + "!")
	s.shows("you> first!")
	s.Type(down + down + down)
	s.shows("you> draft")
	s.Type(up + enter)
	s.expect("submit a\tb\nc")
	s.Type("new" + enter)
	s.expect("submit new")
	s.Type(up + up + up + up + enter) // the edit was dropped, and the repeat not added
	s.expect("submit first")
}

func TestSearch(t *testing.T) {
	t.Parallel()
	s := start(t, setup{History: []string{"Go build", "ls", "go test", "go test", "pwd"}})
	s.Type("draft" + ctrl('r') + "g")
	s.shows("you> go test", "search: g")
	s.do("print", "output")
	s.shows("output", "you> go test", "search: g")
	s.Type("o" + ctrl('r') + ctrl('r'))
	s.shows("output", "you> Go build", "search: go")
	s.Type("x")
	s.shows("output", "you> draft", "no match: gox")
	s.Type(esc)
	s.shows("output", "you> draft")

	s.Type(ctrl('r') + "nothing" + enter)
	s.Type(ctrl('r'))
	s.shows("output", "you> draft", "search:")
	s.Type("tes" + tab)
	s.shows("output", "you> go test")
	s.Type(" ." + enter)
	s.expect("submit go test .")
	s.Type(ctrl('r') + "pw" + enter)
	s.expect("submit pwd")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("/m")
	s.shows("you> /m", "   > /mode", "     /model")
	s.cursorAt(7, 0)
	s.Type(termtest.Down + enter)
	s.expect("submit /model ")
	s.Type("@dir/")
	s.endsWith("you> @dir/", "   > dir/a.go", "     dir/b.go")
	s.Type(enter)
	s.endsWith("you> @dir/a.go")
	s.Type("#")
	s.endsWith("     #004", "     and 495 more")
	s.Type(termtest.Esc)
	s.endsWith("you> @dir/a.go #")
	s.Type(ctrl('c') + termtest.Up) // a message that is recalled opens no menu
	s.endsWith("you> /model")
	s.Type(ctrl('c'))
	for keys, want := range map[string]string{
		"/h" + tab:                             "/help ",
		"é" + altEnter + "see @s" + tab:        "é\nsee @src/",
		"@日" + tab:                             "@日本語 ",
		"/h x" + left + left + tab + ctrl('k'): "/help ",
		"none" + tab:                           "none",
	} {
		s.Type(keys + enter)
		s.expect("submit " + want)
	}
}

func TestSetDraft(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("typed" + left)
	s.shows("you> typed")
	s.do("draft", "back")
	s.Type("!" + enter)
	s.expect("submit back\ntype!d")
}

func TestKeysBeforeOpenAreKept(t *testing.T) {
	t.Parallel()
	s := launch(t, hostCommand(setup{Held: true}), 40, 12)
	s.Type("early" + enter)
	s.WaitFor("early")
	s.post(order{})
	s.opened().expect("submit early")
}

func TestUnreadEventsBlockNothing(t *testing.T) {
	t.Parallel()
	s := start(t, setup{Deaf: true})
	s.Type(strings.Repeat(termtest.ShiftTab, 5000) + "alive")
	s.do("print", "printed")
	s.shows("printed", "you> alive")
}

func TestReportedKeysDoWhatTheTraditionalOnesDo(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	for keys, want := range map[string]string{
		"a\x1b[13;2ub":                   "a\nb",
		"a\x1b[27;2;13~b":                "a\nb",
		"a\x1b[99;5ub":                   "b",  // Ctrl-C
		"a\x1b[1089::99;5ub":             "b",  // in a Russian layout
		"a\x1b[27;5;97~b":                "ba", // Ctrl-A
		"a\x1b[1;129Db":                  "ba", // Left, with Num Lock on
		"a b\x1b[98;3uc":                 "a cb",
		"\x1b[27;2;65~\x1b[57400u":       "A1",
		"a\x1b[99;9u\x1b[57441;2u\x1b[u": "a", // Super-C, Shift alone, and no key at all
	} {
		s.Type(keys + enter)
		s.expect("submit " + want)
	}
	s.Type("\x1b[27u\x1b[9;2u")
	s.expect("escape", "next mode")
}

func TestUndoAndBackspace(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	const undo = "\x1f"
	for keys, want := range map[string]string{
		"careful words" + ctrl('c') + undo:               "careful words",
		"one two" + ctrl('w') + ctrl('w') + undo:         "one ",
		"one" + left + termtest.End + " two" + undo:      "one",
		"a" + ctrl('u') + undo + undo + undo + "b":       "b",
		"ที่" + termtest.Backspace:                       "ที",
		"हिन्दी" + strings.Repeat(termtest.Backspace, 2): "हिन्",
		"ae\u0301" + termtest.Backspace:                  "a",
	} {
		s.Type(keys + enter)
		s.expect("submit " + want)
	}
}
