package match

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func replace(text, old, replacement string) (string, error) {
	r, err := New(text).Replace(old, replacement)
	if err != nil {
		return "", err
	}
	return text[:r.Start] + r.New + text[r.End:], nil
}

func TestReplace(t *testing.T) {
	for name, c := range map[string][4]string{
		"exact wins":          {"a \nb\na\nb\n", "a\nb", "c", "a \nb\nc\n"},
		"strictest wins":      {"a \nb\n  a\n  b\n", "a\nb", "a\nc", "a \nc\n  a\n  b\n"},
		"trailing space":      {"a  \nb\t\nc \n", "a\nb\nc", "a\nB = 1\nc", "a  \nB = 1\nc \n"},
		"on a changed line":   {"x = 1  \ny\n", "x = 1\ny", "x = 2\ny", "x = 2  \ny\n"},
		"not after backslash": {"cc a \ny\n", "cc a\ny", "cc a \\\ny", "cc a \\\ny\n"},
		"invented space":      {"a\nb\n", "a \nb ", "a \nc ", "a\nc\n"},
		"blank line":          {"a\n  \nb\n", "a\n\nb", "a\n\nc", "a\n  \nc\n"},
		"mid-line":            {"f(a, \n  b) + 1\n", "a,\n  b)", "a,\n  c)", "f(a, \n  c) + 1\n"},
		"mid-line, space":     {"x = 1 \n\ty = 2\n", " = 1\n    y =", " = 3\n    z =", "x = 3 \n\tz = 2\n"},
		"from a newline":      {"a \n\tb\nc\n", "\n    b", "", "a \nc\n"},
		"whole lines go":      {"a\n\tb\n\tc\n\td\n", "b\nc\n", "", "a\n\td\n"},
		"up to an indent":     {"\ta\n\tb\n", "    a\n    ", "    a\n    c\n    ", "\ta\n\tc\n\tb\n"},
		"tabs for spaces":     {"\tx\n", "    x", "    if a {\n        x\n    }", "\tif a {\n\t\tx\n\t}\n"},
		"spaces for tabs":     {"f:\n  a\n  b\n", "\ta\n\tb", "\ta\n\t\tc\n\tb", "f:\n  a\n    c\n  b\n"},
		"shifted": {
			"    if a:\n        b\n", "if a:\n    b", "if a:\n    b\nc", "    if a:\n        b\n    c\n",
		},
		"shifted back": {"a\nb\n", "    a\n    b", "    a\n      c\n    b", "a\n  c\nb\n"},
		"wrapped": {
			"f:\n    a\n    b\n", "a\nb", "if c:\n    a\n    b", "f:\n    if c:\n        a\n        b\n",
		},
		"shifted, in tabs": {"\t\ta\n\t\tb\n", "a\nb", "a\n  c\nb", "\t\ta\n\t\t\tc\n\t\tb\n"},
		"two for four": {
			"if a:\n    b\n", "if a:\n  b", "if a:\n  if c:\n    b", "if a:\n    if c:\n        b\n",
		},
		"after the indent": {"\ta\n\tb\n", "a\n    b", "a\n    c\n    b", "\ta\n\tc\n\tb\n"},
		"aligned": {
			"\t/*\n\t */\n", "    /*\n     */", "    /*\n     * a\n     */", "\t/*\n\t * a\n\t */\n",
		},
		"a recipe": {"a:\n\tb\n", "a:\n    b", "a:\n    b\n    c", "a:\n\tb\n\tc\n"},
		"quotes": {
			"He said “it’s” – ok\n", `He said "it's" - ok`, `I said "it's" - no`, "I said “it’s” – no\n",
		},
		"within quotes":       {"x “a” y\n", `"a"`, `"b"`, "x “b” y\n"},
		"invented quotes":     {"f(\"a\")\n", "f(“a”)", "f(“a”, 1)", "f(\"a\", 1)\n"},
		"meant to change":     {"“a” – b\n", `"a" - b`, `'a' - b`, "'a' – b\n"},
		"comment to code":     {"# say “hi”\n", `# say "hi"`, `print("x")`, "print(\"x\")\n"},
		"a new line's quotes": {"“a” b\n", `"a" b`, "\"a\" b\nf(\"a\")", "“a” b\nf(\"a\")\n"},
		"odd spaces":          {"1\u00a0km a\u200bb c\n", "1 km ab c", "1 km ab d", "1\u00a0km a\u200bb d\n"},
		"odd indent":          {"\u00a0\u00a0a b\n", "  a b", "  a c", "\u00a0\u00a0a c\n"},
		"decomposed":          {"cafe\u0301 1\n", "café 1", "café 2", "cafe\u0301 2\n"},
		"composed":            {"한 1\n", "\u1112\u1161\u11ab 1", "\u1112\u1161\u11ab 2", "한 2\n"},
		"ellipsis":            {"so… a\n", "so... a", "so... b", "so… b\n"},
		"moved":               {"“a”\nb c\nd\n", "\"a\"\nb c\nd", "b c\nd\n\"a\"", "b c\nd\n“a”\n"},
	} {
		got, err := replace(c[0], c[1], c[2])
		if got != c[3] {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c[3])
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string][4]string{
		"twice":            {"\ta\n\t\ta\n", "  a", "b", "at lines 1, 2"},
		"twice, quotes":    {"“a”\n\n„a“\n", `"a"`, "b", "at lines 1, 3"},
		"in a word":        {"max = 1\n", "x = 1 ", "y", "not found"},
		"no indent there":  {"if a: x = 1\n", "    x = 1", "y", "not found"},
		"no end there":     {"x = 1 + 2\n", "x = 1  ", "y", "not found"},
		"only blanks":      {"a\n", " \n", "y", "not found"},
		"half an ellipsis": {"a…\n", "a..", "b", "not found"},
		"out of the block": {"if a:\n    b\nc\n", "if a:\n    b\n    c", "d", "indented"},
		"into the block":   {"  a:\n    b: 1\n", "a:\nb: 1", "a:\nb: 2", "indented"},
		"one level of two": {"f:\n    g:\n        x\ny\n", "g:\n  x\n  y", "z", "indented"},
		"too far left":     {"a\nb\n", "    a\n    b", "    a\nb", "indented"},
		"indented already": {"    a\n    b\n", "a\nb", "    a\n    b", "indented"},
	} {
		got, err := replace(c[0], c[1], c[2])
		if err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c[3])
		}
	}
}

func TestAddedText(t *testing.T) {
	const refused = ""
	// Each is a text, old, its replacement and the result.
	for _, c := range [][4]string{
		{`f("a")`, "f(“a”)", "f(“a”, “b”)", `f("a", "b")`},
		{`f("a")`, "f(“a”)", "f(“a”)\ng(“b”)", "f(\"a\")\ng(\"b\")"},
		{"a - b c", "a – b\u00a0c", "a – b\u00a0c –\u00a0d", "a - b c - d"},
		{`f("a")`, "f(“a”)", "f(“a”, ‘b’)", refused},
		{`f("a")`, "f(“a”)", "f(“a “b” c”)", refused},
		{"f('a')", "f(‘a’)", "f(‘it’s’)", refused},
		{`f("a") # “x”`, "f(“a”) # “x”", "f(“a”, “b”)", refused},
		{`f("a") # “x”`, "f(“a”) # “x”", "g(“a”) # “x”", `g("a") # “x”`},
		{"f(“a”)", `f("a")`, `f("a", "b")`, `f(“a”, "b")`},
		{"f(“a”)", `f("a")`, `f("b", "a")`, refused},
		{"\tf(\"a\")", `  f("a")`, `  f("“a”")`, "\tf(\"“a”\")"},

		{"a:\n    b: []", "a:\n  b: []", "a:\n  b:\n    - c: 1\n      d: 2", "a:\n    b:\n        - c: 1\n          d: 2"},
		{"a:\n  b: 1", "a:\n    b: 1", "a:\n    - b:\n        c: 1", "a:\n  - b:\n      c: 1"},
		{"a:\n    - b\n      c", "a:\n  - b\n    c", "a:\n  - b\n    d", "a:\n    - b\n      d"},
		{"- a\n    - b", "- a\n  - b", "- a\n  - b\n  - c", "- a\n    - b\n    - c"},
		{"a:\n    b: 1", "a:\n  b: 1", "a:\n  b: |\n    c\n      d", refused},
		{"all: x\n\ta", "all: x ", "all: x\n    b", refused},
		{"{\n\tx := 1", "    x := 1", "    x := `\na:\n    b\n`", refused},
		{"{\n\tx := 1", "    x := 1", "    x := `\na\n`", "{\n\tx := `\na\n`"},
		{"{\n\tx", "    x", "    cat <<EOF\n    a\nEOF", refused},
		{"f:\n\tx", "    x", "    '''a\n    b'''", "f:\n\t'''a\n\tb'''"},
		{"f:\n    a()", "a() ", "a()\n    b()", refused},
		{"f:\n\ta()", "a() ", "a()\n    b()", refused},
		{"f:\n    if a:", "if a: ", "if a:\n        b()", refused},
		{"f:\n    if a:", "if a: ", "if a:\n    b()", "f:\n    if a:\n        b()"},

		{"f:\n    x = 1\n", "  x = 1", "  x = 1\n  y = 2", "f:\n    x = 1\n    y = 2\n"},
		{"f:\n    x\n", "  x", "  if a:\n    x", "f:\n    if a:\n        x\n"},
		{"\t\tx\n", "\tx\n", "\tx\n\ty\n", "\t\tx\n\t\ty\n"},
		{"        a()\n    b()", "a()", "a()\nc()", "        a()\n        c()\n    b()"},
		{"  a: 1\n  b: 2", "a: 1", "a: 1\nc: 3", "  a: 1\n  c: 3\n  b: 2"},
	} {
		got, err := replace(c[0], c[1], c[2])
		if got != c[3] || errors.Is(err, ErrNotFound) {
			t.Errorf("%q: got %q, %v", c, got, err)
		}
	}
}

func TestExactEditsAfterAnIndentStand(t *testing.T) {
	const text = "f:\n        a()\n    b()\n"
	for replacement, doubtful := range map[string]bool{
		"a()\n        c()": false, "a()\n    c()": false, "a()\n\ndef g():": false, "a()\n}\nfunc g() {": false,
		"a(),\n        c(),": false, "switch a() {\n        case 1:": false,
		"a()\n#endif": false, "a(`\nx = 1\n`)": false, "if c:\n            a()": false,
		"a()\nall: $(x)": true, "a()\n[section]": true, "a()\nif c:\n    d()": true, "if c:\n    a()": true,
	} {
		got, err := New(text).Replace("a()", replacement)
		if want := (Replacement{Start: 11, End: 14, New: replacement, Doubtful: doubtful}); got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

// However a block is miscopied, changing one word in it changes that word and no other byte.
func TestUntouchedBytesStay(t *testing.T) {
	spellings := [][2]string{
		{"“q”", `"q"`}, {"a\u00a0b", "a b"}, {"e\u0301", "é"}, {"–", "-"}, {"z\u200bw", "zw"}, {"…", "..."}, {"p", "p"},
	}
	units := []string{"\t", "  ", "    "}
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		fileUnit, modelUnit := units[r.IntN(3)], units[r.IntN(3)]
		base, modelBase, level := r.IntN(3), r.IntN(3), 0
		text, old := "top\n"+fileUnit+"in\nout\n", ""
		count := 1 + r.IntN(6)
		for i := range count {
			spelling := spellings[r.IntN(len(spellings))]
			trail := []string{"", " ", "\t"}[r.IntN(3)]
			text += fmt.Sprintf("%sline%d %s end%s\n", strings.Repeat(fileUnit, base+level), i, spelling[0], trail)
			old += fmt.Sprintf("%sline%d %s end\n", strings.Repeat(modelUnit, modelBase+level), i, spelling[1])
			level = max(0, level+r.IntN(3)-1)
		}
		change := strings.NewReplacer(fmt.Sprint("line", r.IntN(count)), "changed")
		got, err := replace(text, old, change.Replace(old))
		if got != change.Replace(text) {
			t.Fatalf("seed %d: %q in %q gave %q, %v", seed, old, text, got, err)
		}
	}
}

// This would take minutes if each place were compared in full.
func TestRepetitiveText(t *testing.T) {
	_, err := replace(strings.Repeat("aa \n", 200_000), strings.Repeat("aa\n", 100_000)+"a", "b")
	if !errors.Is(err, ErrNotFound) {
		t.Error(err)
	}
}

func TestSpell(t *testing.T) {
	if got := Spell("é e\u0301\u202f’"); got != "é e<U+0301><U+202F><U+2019>" {
		t.Error(got)
	}
}

// What is replaced folds as old does.
func FuzzReplace(f *testing.F) {
	f.Add("\ta “b” \n\t\tc…\n", "a \"b\"\n  c...", "a\n  d")
	f.Add("x\u200b e\u0301\xff\n", " é", "\n")
	f.Fuzz(func(t *testing.T, text, old, replacement string) {
		if old == "" {
			t.Skip()
		}
		r, err := New(text).Replace(old, replacement)
		if err != nil {
			return
		}
		keys := func(text string) string { return newView(strings.Split(text, "\n"), Typography).keys }
		if keys(text[r.Start:r.End]) != keys(old) {
			t.Fatalf("%q was taken for %q", text[r.Start:r.End], old)
		}
	})
}
