package lsp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"
	"agentrc/tools/files"
	"agentrc/tools/tooltest"
)

func TestPositionsCountCharactersInAnyFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	saved := map[string]string{
		"a.toy":                  "😀 é @x\n",
		"b 100%25 #?é/marks.toy": bom + "😀 def x\r\n@x\r\n",
		"c.toy":                  "\u2028 \r @x\n@x",
		"d.toy":                  "\xe9 @x\n",
	}
	for name, content := range saved {
		r.Put(name, content)
	}
	r.gives("lsp_definition", args{"path": "a.toy", "line": 1, "column": 6}, "b 100%25 #?é/marks.toy:1:7: 😀 def x")
	var places []string
	for line := range strings.Lines(r.call("lsp_references", at("x")).Text) {
		place, _, _ := strings.Cut(line, ": ")
		places = append(places, place)
	}
	if want := []string{"a.toy:1:6", "b 100%25 #?é/marks.toy:1:7", "b 100%25 #?é/marks.toy:2:2", "c.toy:1:6", "c.toy:2:2", "d.toy:1:4"}; !slices.Equal(places, want) {
		t.Errorf("got %q, want %q", places, want)
	}
	r.gives("lsp_references", at("x", "limit", 1), "a.toy:1:6: 😀 é @x\n[5 more]")
	r.gives("lsp_symbols", args{"path": "b 100%25 #?é/marks.toy"}, "1:7 function x")
	r.gives("lsp_symbols", args{"path": "a.toy", "query": "x"}, "b 100%25 #?é/marks.toy:1:7: function x")

	// A server that has seen none of the files open gets them right too.
	again := NewSet(r.set.servers[:1])
	defer again.Close()
	r.Tools = again.Tools()
	tooltest.Want(t, r.call("lsp_rename", at("x", "new_name", "longer")), false, "Changed d.toy.")
	for name, content := range saved {
		r.holds(name, strings.ReplaceAll(content, "x", "longer"))
	}
}

func TestAPlaceAndItsPositionAgree(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		random := func() (text string) {
			for range r.IntN(8) {
				text += []string{"a", "é", "😀", "\t", "\n", "\r\n", "\u2028", "\r "}[r.IntN(8)]
			}
			return text
		}
		head := random()
		s := newSource(files.Document{Text: head + "X" + random()})
		line, column := strings.Count(head, "\n")+1, len([]rune(head[strings.LastIndex(head, "\n")+1:]))+1
		if p, err := s.locate(line, column, ""); err != nil || s.offset(p) != len(head) || len([]rune(s.before(p))) != column-1 {
			t.Fatalf("seed %d: %d:%d of %q gave %v, %v", seed, line, column, s.Text, p, err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "@xy @x def x\n")
	r.fails("lsp_hover", at("x"), "columns [6 12]")
	r.gives("lsp_definition", at("x", "column", 5), "a.toy:1:12: @xy @x def x")
	r.gives("lsp_definition", at("xy"), "toy finds no definition for that place.")
	r.fails("lsp_hover", at("y"), `does not hold "y": @xy`)
	r.fails("lsp_hover", at(""), "give symbol")
	r.fails("lsp_hover", at("", "column", 14), "line 1 has 12 characters")
	r.fails("lsp_hover", at("x", "line", 0), "lines 1 to 1")
	r.fails("lsp_hover", at("x", "line", 9), "lines 1 to 1")
	r.fails("lsp_rename", at("xy", "new_name", "a b"), "one name")
	r.fails("lsp_rename", at("", "column", 1, "new_name", "b"), "nothing to rename")
	r.fails("lsp_code_actions", at("", "line", 2, "end_line", 1), "end_line comes before")
	r.Put("binary.toy", "\x00")
	r.Put("huge.toy", strings.Repeat("a", maxSource+1))
	for path, want := range map[string]string{"a.txt": "ends in one of toy go", "aa.toy": "did you mean a.toy", "binary.toy": "binary", "huge.toy": "over 8 MB"} {
		r.fails("lsp_diagnostics", args{"path": path}, want)
	}
}

func TestDiagnosticsAreThoseOfTheDiskNow(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"pull", "push", "unversioned", "both"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r, file := newRig(t, mode), args{"path": "a.toy"}
			r.Put("a.toy", "todo @x\n")
			r.Put(".gitignore", "gen\n")
			other := r.Put("gen/b.toy", "def y\n")
			for range 2 {
				r.gives("lsp_diagnostics", file, "a.toy:1:7: error: undefined: x\na.toy:1:1: warning: unfinished")
			}
			// Its size and time of modification stay, as after cp -p.
			info, err := os.Stat(other)
			testkit.Must(t, err)
			time.Sleep(20 * time.Millisecond)
			testkit.Must(t, os.Chtimes(r.Put("gen/b.toy", "def x\n"), info.ModTime(), info.ModTime()))
			r.Put("a.toy", "@x\n")
			r.gives("lsp_diagnostics", file, "toy finds no problems in a.toy.")
			testkit.Must(t, os.Remove(other))
			r.gives("lsp_diagnostics", file, "a.toy:1:2: error: undefined: x")
		})
	}
}

func TestSilenceIsNotTakenForNoProblems(t *testing.T) {
	t.Parallel()
	r := newRig(t, "silent")
	r.Put("a.toy", "who @x\n")
	r.hurry(2 * time.Second)
	r.fails("lsp_diagnostics", args{"path": "a.toy"}, "reported nothing")
}

func TestAServerThatHasJustStartedMissesNoFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		mode, tool string
		given      args
		want       string
	}{
		{"indexing", "lsp_definition", at("name"), "b.toy:1:5: def name"},
		{"lazy", "lsp_references", at("", "column", 4), "a.toy:1:2: @name\nb.toy:1:5: def name"},
		{"lazy", "lsp_symbols", args{"path": "a.toy", "query": "nam"}, "b.toy:1:5: function name"},
		{"lazy", "lsp_rename", at("name", "new_name", "y"), "Changed a.toy.\nChanged b.toy."},
	} {
		r := newRig(t, c.mode)
		r.Put("a.toy", "@name\n")
		r.Put("b.toy", "def name\n")
		r.gives(c.tool, c.given, c.want)
	}
}

func TestWithNoSandboxAServerTakesHiddenFilesForEmpty(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "@key\n")
	r.Put("secret.toy", "def key\n")
	for range 2 {
		r.gives("lsp_diagnostics", args{"path": "a.toy"}, "a.toy:1:2: error: undefined: key")
		// One call that was allowed to read it opens it to no other.
		r.gives("lsp_symbols", args{"path": "secret.toy"}, "1:5 function key")
	}
	tooltest.Want(t, r.call("lsp_rename", at("key", "new_name", "b")), false, "Changed a.toy.\n[key is still in files that you may not read.")
	for n := range maxBlank {
		r.Put(fmt.Sprint("secret/", n, ".toy"), "")
	}
	r.fails("lsp_diagnostics", args{"path": "a.toy"}, "cannot be kept from the over 300 files")
	testkit.Must(t, os.RemoveAll(r.Abs("secret")))
	r.gives("lsp_diagnostics", args{"path": "a.toy"}, "a.toy:1:2: error: undefined: b")
}

func TestARenameNamesTheFilesThatItPassedOver(t *testing.T) {
	t.Parallel()
	r := newRig(t, "lazy", func(s *Server) { s.waitsForIndex = true })
	for name, content := range map[string]string{"a.toy": "def x", "b.toy": "@x", "c.toy": "@xx éx x_", "d.txt": "x", "e/e.toy": "x"} {
		r.Put(name, content)
	}
	tooltest.Want(t, r.call("lsp_rename", at("x", "new_name", "y")), false, "Changed a.toy.\n[x is still in b.toy, e/e.toy. There")
}

// A server may still find them, as here through a link.
func TestHiddenFilesStayHidden(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "@key\n")
	r.Put("secret.toy", "def key password\n")
	testkit.Must(t, os.Symlink("secret.toy", r.Abs("link.toy")))
	r.gives("lsp_definition", at("key"), "[1 in files that you may not read]")
	r.gives("lsp_references", at("key"), "a.toy:1:2: @key\n[1 in files that you may not read]")
	r.gives("lsp_symbols", args{"path": "a.toy", "query": "k"}, "[1 in files that you may not read]")
	r.fails("lsp_hover", at("key"), "may not read")
	r.fails("lsp_rename", at("key", "new_name", "b"), "nothing was written", "may not read")
}

func TestFilesOutsideTheWorkspaceAreNamedButNeitherShownNorChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "@x\n")
	testkit.Must(t, os.Symlink(r.Put("~/lib.toy", "def x private\n"), r.Abs("link.toy")))
	r.gives("lsp_definition", at("x"), "~/lib.toy:1:5")
	r.fails("lsp_rename", at("x", "new_name", "y"), "outside the workspace")
	r.holds("a.toy", "@x\n")
}
