package patch_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/tools/files"
	"agentrc/tools/patch"
	"agentrc/tools/tooltest"
)

func envelope(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }
func update(body string) string   { return envelope("*** Update File: f\n" + body) }

func TestEnvelopeHunks(t *testing.T) {
	far := strings.Repeat("m\n", 30)
	for name, c := range map[string]struct{ before, patch, after string }{
		"plain":             {"a\nb\nc\n", update("@@\n a\n-b\n+B\n c\n"), "a\nB\nc\n"},
		"no @@":             {"a\nb\n", update("-b\n+B\n"), "a\nB\n"},
		"anchors":           {"A\n f\nx\nB\n f\nx\n g\nx\n", update("@@ B\n@@ f\n-x\n+y\n"), "A\n f\nx\nB\n f\ny\n g\nx\n"},
		"anchor as context": {"A\nx\n", update("@@ A\n A\n-x\n+y\n"), "A\ny\n"},
		"anchor twice":      {"A\nx\nm\nz\n", update("@@ A\n-x\n+X\n@@ A\n-z\n+Z\n"), "A\nX\nm\nZ\n"},
		"line numbers":      {"a\n", update("@@ -1 +1 @@\n-a\n+b\n"), "b\n"},
		"each in turn":      {"x\nm\nx\n", update("@@\n-x\n+1\n@@\n-x\n+2\n"), "1\nm\n2\n"},
		"end of file":       {"x\nx\n", update("@@\n-x\n+y\n*** End of File\n"), "x\ny\n"},
		"appended":          {"a\n", update("@@\n+z\n@@\n-a\n+b\n"), "b\nz\n"},
		"emptied":           {"a\n", update("-a\n"), ""},
		"from empty":        {"", update("+a\n"), "a\n"},
		"loose context":     {"\t“a” \nb\n", update(" \"a\"\n-b\n+B\n"), "\t“a” \nB\n"},
		"exact wins":        {" a\na\n", update("-a\n+b\n"), " a\nb\n"},
		"empty lines":       {"a\n\nb\n", update("\n a\n\n-b\n+B\n\n"), "a\n\nB\n"},
		"no last newline":   {"a\nb", update(" b\n+c\n"), "a\nb\nc"},
		"mixed ends, a BOM": {"\uFEFFa\r\nb\nc\r\n", update("-a\n+A\n b\n-c\n+C\n"), "\uFEFFA\r\nb\nC\r\n"},
		"UTF-16":            {"\xff\xfea\x00\n\x00", update("-a\n+b\n"), "\xff\xfeb\x00\n\x00"},
		"CRLF patch":        {"a\n", strings.ReplaceAll(update("-a\n+b\n"), "\n", "\r\n"), "b\n"},
		"here-document":     {"a\n", "apply_patch <<'EOF'\n" + update("-a\n+b\n") + "EOF\n", "b\n"},
		"marker as context": {"*** End Patch\na\n", update(" *** End Patch\n-a\n+b\n"), "*** End Patch\nb\n"},
		"replaced":          {"a\n", envelope("*** Delete File: f\n*** Add File: f\n+x\n\n+\n\n"), "x\n\n\n"},
		"part of a line":    {"def get_all():\n x\ndef get():\n x\n", update("@@ def get @@\n- x\n+ y\n"), "def get_all():\n x\ndef get():\n y\n"},
		"below an anchor":   {"f {\n\ta\n}\n", update("@@ f {\n+\tb\n@@ \ta\n+\tc\n"), "f {\n\tb\n\ta\n\tc\n}\n"},
		"out of order":      {"a\nb\nc\n", update("@@\n b\n-c\n+C\n@@\n-a\n+A\n b\n"), "A\nb\nC\n"},
		"shared context":    {"a\nb\nc\n", update("@@\n-a\n b\n@@\n b\n+n\n c\n"), "b\nn\nc\n"},
		"context as anchor": {"x\nA\nx\nx\n", update("@@\n A\n@@\n-x\n+y\n"), "x\nA\ny\nx\n"},
		"near the last":     {"a\nx\n" + far + "x\n", update("@@\n-a\n@@\n-x\n+y\n"), "y\n" + far + "x\n"},
		"two envelopes":     {"a\n", update("-a\n+b\n") + "\n" + update("-b\n+c\n") + "*** End Patch", "c\n"},
		"git's remark":      {"a", update("-a\n\\ No newline at end of file\n+b\n"), "b"},
		"replaced, CRLF":    {"\uFEFFa\r\n", envelope("*** Delete File: f\n*** Add File: f\n+x\n+y\n"), "\uFEFFx\r\ny\r\n"},
		"replaced, binary":  {"\x00", envelope("*** Delete File: f\n*** Add File: f\n+x\n"), "x\n"},
		"diff of a marker":  {"*** Begin Patch\n", head + "@@ -1 +1 @@\n-*** Begin Patch\n+b\n", "b\n"},
	} {
		b := bench(t)
		b.Put("f", c.before)
		b.Seen.Exempt = true
		if result := apply(b, c.patch); result.Failed || b.Get("f") != c.after {
			t.Errorf("%s: got %q (%s), want %q", name, b.Get("f"), result.Text, c.after)
		}
	}
}

func TestEnvelopeRefusalsChangeNothing(t *testing.T) {
	b := bench(t)
	b.Put("f", "a\nx\nb\nx\n")
	for text, reason := range map[string]string{
		update("-x\n+y\n"):                                          "both at line 2 and at line 4",
		update(" a\n-q\n"):                                          `line 2 is "x\n", not "q\n"`,
		update("@@\n-b\n@@\n-b\n"):                                  "overlaps",
		update("@@\n a\n+1\n@@\n a\n+2\n"):                          "overlaps",
		update("@@\n-a\n@@\n-x\n"):                                  "fits both",
		update("@@ x\n-x\n"):                                        "fits both",
		update("@@ x\n+new\n"):                                      "fits both",
		update("@@\n-b\n-x\n@@\n-x\n"):                              "in the file's order",
		update("@@ nowhere\n-a\n"):                                  `no line "nowhere"`,
		update("@@ a\n+  new\n"):                                    "no context",
		update("a\n"):                                               "line 3 of the patch",
		update(" a\n"):                                              "starts with + or -",
		update("-a\n" + update("-b\n")):                             "begins again",
		update("-a\n") + "*** Delete File: f\n":                     "lies outside",
		"*** Begin Patch\n*** Update File: f\n-a\n":                 "cut short",
		envelope("*** Add File: f\n+new\n"):                         "already exists",
		envelope("*** Add File: ../out\n+new\n"):                    "outside the workspace",
		envelope("*** Delete File: f\n*** Update File: gone\n-a\n"): "gone: it does not exist",
	} {
		want(t, apply(b, text), true, reason)
		if got := b.Get("f"); got != "a\nx\nb\nx\n" {
			t.Fatalf("%q left %q", text, got)
		}
	}
}

func TestAddedLinesDoNotSplitABlockFromItsHead(t *testing.T) {
	b := bench(t)
	b.Put("f", "def a():\n  pass\n")
	want(t, apply(b, update("@@ def a():\n+def b():\n+  pass\n")), true, "no context")
}

func TestWhatOccursTwiceSettlesNothing(t *testing.T) {
	b := bench(t)
	b.Put("f", strings.Repeat("a\nx\n"+strings.Repeat("m\n", 30), 2))
	want(t, apply(b, update("@@\n-a\n@@\n-x\n")), true, "fits both")
	want(t, apply(b, update("@@\n a\n@@\n-x\n")), true, "fits both")
	b.Put("f", "A\n f\n  x\nB\n f\n  x\n")
	want(t, apply(b, update("@@ f\n-  x\n")), true, "line 3 and at line 6")
}

func TestOnlyAFileAsItWasReadIsReplacedOrDeleted(t *testing.T) {
	b := tooltest.New(t, append(files.Tools(), patch.Tool())...)
	add, remove := "*** Add File: f\n+new\n", "*** Delete File: f\n"
	path := b.Put("f", "old\r\n")
	must(t, os.Chmod(path, 0o750))
	for _, body := range []string{add, remove + add} {
		b.Put("f", "old\r\n")
		b.Call("read_file", tooltest.Args{"path": "f"})
		want(t, apply(b, envelope(body)), false)
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o750 || b.Get("f") != "new\r\n" {
			t.Errorf("%q gave %q, %v, %v", body, b.Get("f"), info, err)
		}
	}
	b.Put("f", "new\nthe user's\n")
	for _, body := range []string{add, remove, remove + add} {
		want(t, apply(b, envelope(body)), true, "changed since you last read it")
	}
	want(t, apply(b, update("*** Move to: g\n-new\n")), false, "g had changed since")
	want(t, apply(b, envelope("*** Add File: g\n+new\n")), true, "already exists")
}

func TestEnvelopePathsStartAtTheWorkingFolder(t *testing.T) {
	b := bench(t)
	old, gone := b.Put("sub/old", "a\n"), b.Put("gone", "\x00")
	b.Dir = filepath.Dir(old)
	text := envelope("*** Update File: old\n*** Move to: ../moved\n-a\n+b\n*** Delete File: " + gone + "\n*** Add File: new\n+n\n")
	if got, wanted := prepare(t, b, text).Effects.Writes, []string{gone, b.Abs("../moved"), b.Abs("new"), old}; !slices.Equal(got, wanted) {
		t.Errorf("writes %q, want %q", got, wanted)
	}
	want(t, apply(b, text), false)
	_, oldErr := os.Stat(old)
	_, goneErr := os.Stat(gone)
	if b.Get("../moved") != "b\n" || b.Get("new") != "n\n" || oldErr == nil || goneErr == nil {
		t.Errorf("moved %q, new %q, old %v, gone %v", b.Get("../moved"), b.Get("new"), oldErr, goneErr)
	}
}

// Among lines that often repeat, a true patch gives the file that it was made for, or is refused as ambiguous.
func TestEnvelopeIsRightOrRefused(t *testing.T) {
	b, applied := bench(t), 0
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		lines := make([]string, 1+r.IntN(30))
		for i := range lines {
			lines[i] = fmt.Sprintln(r.IntN(4))
		}
		start := r.IntN(len(lines))
		end := start + 1 + r.IntN(min(5, len(lines)-start))
		hunk, after := "", strings.Join(lines[:start], "")
		for _, line := range lines[start:end] {
			if r.IntN(3) == 0 {
				hunk += "-" + line
			} else {
				hunk, after = hunk+" "+line, after+line
			}
		}
		after += "new\n" + strings.Join(lines[end:], "")
		ends := strings.NewReplacer("\n", []string{"\n", "\r\n"}[seed%2])
		before := ends.Replace(strings.Join(lines, ""))
		b.Put("f", before)
		result, wanted := b.Call(patch.Name, tooltest.Args{"patch": update(hunk + "+new\n")}), ends.Replace(after)
		if strings.Contains(result.Text, "fits both") {
			wanted = before
		} else {
			applied++
		}
		if got := b.Get("f"); got != wanted {
			t.Fatalf("seed %d: %q on %q gave %q (%s)", seed, hunk, before, got, result.Text)
		}
	}
	if applied < 50 {
		t.Errorf("only %d were applied", applied)
	}
}

// The same for several hunks, which settle each other's places.
func TestSeveralHunksAreRightOrRefused(t *testing.T) {
	b, applied := bench(t), 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		var before, after, hunks strings.Builder
		for hunk := range 2 + r.IntN(3) {
			hunks.WriteString("@@\n")
			for _, op := range strings.Repeat(".", r.IntN(3)) + []string{" -", "- ", "  "}[r.IntN(3)] {
				line := fmt.Sprintln(r.IntN(4))
				if before.WriteString(line); op != '-' {
					after.WriteString(line)
				}
				if op != '.' {
					hunks.WriteString(string(op) + line)
				}
			}
			fmt.Fprintln(&after, "new", hunk)
			fmt.Fprintln(&hunks, "+new", hunk)
		}
		b.Put("f", before.String())
		result, wanted := apply(b, update(hunks.String())), before.String()
		if !strings.Contains(result.Text, "fits both") {
			wanted, applied = after.String(), applied+1
		}
		if got := b.Get("f"); got != wanted {
			t.Fatalf("seed %d: %q on %q gave %q (%s)", seed, &hunks, &before, got, result.Text)
		}
	}
	if applied < 100 {
		t.Errorf("only %d were applied", applied)
	}
}

func FuzzEnvelope(f *testing.F) {
	f.Add("@@ a\n-b\n+B\n c\n\n*** End of File\n")
	f.Add("*** Move to: g\n@@\n+x\n@@\n \n*** Add File: d/x\n+1\n*** Delete File: g\n")
	b := bench(f)
	b.Put("f", "a\nb\nc\n")
	f.Fuzz(func(t *testing.T, body string) {
		args, _ := json.Marshal(tooltest.Args{"patch": update(body)})
		action, err := b.Tools[0].Prepare(b.Env, args)
		if err != nil {
			return
		}
		_, _ = action.Preview()
		for _, path := range action.Effects.Writes {
			if !strings.HasPrefix(path, b.Dir+"/") {
				t.Errorf("would write %s", path)
			}
		}
	})
}
