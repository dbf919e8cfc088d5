package memory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func limits() Limits { return Limits{Recalled: 5} }

type session struct {
	*tooltest.Bench
	path string
}

func newSession(t testing.TB) session {
	return sessionAt(t, filepath.Join(t.TempDir(), "agent", "MEMORY.md"))
}

func sessionAt(t testing.TB, path string) session {
	return session{tooltest.New(t, Tools(path, limits)...), path}
}

func (s session) remember(title, body string) tools.Result {
	return s.Call("remember", tooltest.Args{"title": title, "body": body})
}
func (s session) recall(query string) tools.Result {
	return s.Call("recall", tooltest.Args{"query": query})
}
func (s session) forget(title string) tools.Result {
	return s.Call("forget", tooltest.Args{"title": title})
}

func (s session) want(t *testing.T, bodies map[string]string) {
	t.Helper()
	notes, err := load(s.path)
	testkit.Must(t, err)
	got := map[string]string{}
	for _, n := range notes {
		got[n.title] = n.body
	}
	if len(notes) != len(bodies) || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", bodies) {
		t.Fatalf("got %q, want %q, from\n%s", got, bodies, s.Get(s.path))
	}
}

func TestRememberRecallForget(t *testing.T) {
	s := newSession(t)
	if index, err := Index(s.path, maxIndexed); index != "" || err != nil {
		t.Errorf("with no file the index is %q, %v", index, err)
	}
	tooltest.Want(t, s.recall("x"), false, "no memories")
	s.remember("Editor", "vim")
	s.remember("Shell", "fish, as the editor's terminal")
	tooltest.Want(t, s.remember(" editor\n", "helix"), false, `Updated "Editor"`)
	s.want(t, map[string]string{"Editor": "helix", "Shell": "fish, as the editor's terminal"})

	if got := s.recall("which EDITOR?").Text; !strings.HasPrefix(got, "## Editor (saved 2") || !strings.Contains(got, "## Shell") {
		t.Errorf("a match in the title should come first: %q", got)
	}
	tooltest.Want(t, s.recall("is it"), false, "No memory matches", `"Shell"`)
	tooltest.Want(t, s.recall(""), false, `"Editor"`, `"Shell"`)
	tooltest.Want(t, s.forget("Shel"), true, `did you mean "Shell"?`)
	tooltest.Want(t, s.forget("shell"), false, "fish")
	s.want(t, map[string]string{"Editor": "helix"})
	if info, err := os.Stat(s.path); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(s.Get(s.path), versionStart+"1") {
		t.Errorf("the file is %v, %v:\n%s", info, err, s.Get(s.path))
	}
}

func TestCallsNeedNoPromptAndWritersRunAlone(t *testing.T) {
	s := newSession(t)
	for name, alone := range map[string]bool{"remember": true, "forget": true, "recall": false} {
		action, err := s.Prepare(name, s.Fitting(name, tooltest.Args{"title": "a", "body": "b"}))
		if err != nil || action.Exclusive != alone || !action.Effects.OnlyReads() || action.Effects.Reads != nil {
			t.Errorf("%s: %+v, %v", name, action, err)
		}
	}
}

func TestUnseenTextIsNotReplaced(t *testing.T) {
	first := newSession(t)
	second := sessionAt(t, first.path)
	first.remember("Style", "tabs")
	tooltest.Want(t, second.remember("Style", "short names"), false, "had not seen", "tabs\n\nshort names")
	first.want(t, map[string]string{"Style": "tabs\n\nshort names"})
	second.remember("Style", "spaces")
	first.want(t, map[string]string{"Style": "spaces"})
	first.recall("style")
	first.remember("Style", "gofmt")
	first.Put(first.path, first.Get(first.path)+"and vet")
	first.remember("Style", "goimports")
	first.want(t, map[string]string{"Style": "gofmt\nand vet\n\ngoimports"})
}

const handWritten = "I like café au lait.\n\n# Work\n\n## Build\n```sh\n# not a title\nmake\n```\n### Details\nmore\n\n## Never force-push\n\n# Home\ncats"

func TestAFileAsAPersonSavedItKeepsEveryByte(t *testing.T) {
	crlf := strings.ReplaceAll(handWritten, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	testkit.Must(t, err)
	for name, content := range map[string]string{
		"clean": handWritten, "BOM and CRLF": "\uFEFF" + crlf, "UTF-16": wide, "Latin-1": strings.ReplaceAll(handWritten, "é", "\xe9"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.Put(s.path, content)
			bodies := map[string]string{
				"Notes": "I like café au lait.", "Build": "```sh\n# not a title\nmake\n```\n### Details\nmore", "Never force-push": "", "Home": "cats",
			}
			if name == "Latin-1" {
				bodies["Notes"] = "I like caf\uFFFD au lait."
			}
			s.want(t, bodies)
			s.remember("New", "ü\nx")
			bodies["New"] = "ü\nx"
			s.want(t, bodies)
			after := s.Get(s.path)
			if !strings.HasPrefix(after, content) || strings.Contains(content, "\r") && strings.Count(after, "\r") != strings.Count(after, "\n") {
				t.Errorf("the file is now %q", after)
			}
			s.forget("Build")
			s.remember("Never force-push", "on main")
			s.remember("Notes", "and tea")
			delete(bodies, "Build")
			bodies["Never force-push"], bodies["Notes"] = "on main", bodies["Notes"]+"\n\nand tea"
			s.want(t, bodies)
		})
	}
}

func TestAnOpenFenceSwallowsNoLaterMemory(t *testing.T) {
	s := newSession(t)
	s.Put(s.path, "## Old\n```\nx\n")
	s.remember("New", "```\ny")
	s.Put(s.path, s.Get(s.path)+"## By hand\nz")
	s.want(t, map[string]string{"Old": "```\nx", "New": "```\ny\n```", "By hand": "z"})
}

func TestALinkStaysALink(t *testing.T) {
	s := newSession(t)
	kept := s.Put("~/dotfiles/memory.md", "## Mine\ntext\n")
	testkit.Must(t, os.MkdirAll(filepath.Dir(s.path), 0o700))
	testkit.Must(t, os.Symlink(kept, s.path))
	s.remember("New", "more")
	if to, _ := os.Readlink(s.path); to != kept {
		t.Errorf("the link leads to %q", to)
	}
	s.want(t, map[string]string{"Mine": "text", "New": "more"})
}

func TestRefusalsChangeNothing(t *testing.T) {
	for content, why := range map[string]string{
		versionStart + "2 -->\n## a\nb\n": "upgrade agent",
		"#\x00#\x00 \x00a\x00":            "not text",
		strings.Repeat("x", maxFile+1):    "shorten it",
	} {
		s := newSession(t)
		s.Put(s.path, content)
		for _, result := range []tools.Result{s.remember("a", "c"), s.forget("a"), s.recall("a")} {
			tooltest.Want(t, result, true, why)
		}
		if _, err := Index(s.path, maxIndexed); err == nil || s.Get(s.path) != content {
			t.Errorf("%s: the index gave %v, or the file changed", why, err)
		}
	}
	s := newSession(t)
	s.Put(s.path, "## a\none\n## A\ntwo\n")
	tooltest.Want(t, s.forget("a"), true, "2 memories")
	tooltest.Want(t, s.remember(" ", "b"), true, "needs a title")
	tooltest.Want(t, s.remember("b", "\x00"), true, "NUL")
	tooltest.Want(t, s.remember(strings.Repeat("t", maxTitle+1), "b"), true, "100 characters")
	tooltest.Want(t, s.remember("b", strings.Repeat("x", maxBody+1)), true, "16 KiB")
	s.want(t, map[string]string{"a": "one", "A": "two"})
	s.Put(s.path, strings.Repeat("x", maxFile))
	tooltest.Want(t, s.remember("b", "c"), true, "is full")
	testkit.Must(t, os.Remove(s.path))
	testkit.Must(t, syscall.Mkfifo(s.path, 0o600))
	tooltest.Want(t, s.remember("b", "c"), true, "not a regular file")
}

func TestAnyBodyComesBackAsItWasGiven(t *testing.T) {
	pieces := []string{
		"text", "## Title", "# Title", `\## Title`, `\\# x`, "##", "### Deep", "", "  indented", stampStart + "x -->", `\` + stampStart + "x -->",
		"```\n## In code\n" + stampStart + "x -->\n```", "~~~~\n```\n# x\n~~~~", "```a``` inline", versionStart + "9 -->", "\uFEFFmark",
	}
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		m, content, want := &memory{limits: limits}, "", map[string]string{}
		for range 6 {
			var lines []string
			for range r.IntN(5) {
				lines = append(lines, pieces[r.IntN(len(pieces))])
			}
			title, body := []string{"a", "# b", "```"}[r.IntN(3)], tidy(strings.Join(append(lines, "end"), "\n"))
			changed, done, err := m.remember(content, title, body)
			testkit.Must(t, err)
			m.known.Store(title, done.body)
			content, want[title] = changed, body
		}
		notes := parse(content)
		for _, n := range notes {
			if len(notes) != len(want) || n.body != want[n.title] {
				t.Fatalf("seed %d: %q is %q, want %q, in\n%s", seed, n.title, n.body, want, content)
			}
		}
	}
}

func TestIndexIsOneShortLineOfTheNewest(t *testing.T) {
	s := newSession(t)
	s.Put(s.path, "## Changed\n"+stampStart+"2026-03-01T00:00:00Z -->\nx\n## Old\n"+stampStart+"2026-01-01T00:00:00Z -->\nx\n## By \x1b[2Jhand\nx\n")
	if index, _ := Index(s.path, maxIndexed); index != `Memories (recall reads them): "By \x1b[2Jhand", "Changed", "Old"` {
		t.Errorf("got %q", index)
	}
	s.Put(s.path, many(500))
	if index, _ := Index(s.path, maxIndexed); len(index) > indexRoom+50 || !strings.Contains(index, `: "Fact 499"`) || !strings.HasSuffix(index, ", 485 more") {
		t.Errorf("got %q", index)
	}
	s.OutputLimit = 1000
	if got := s.recall("fact").Text; len(got) > s.OutputLimit || !strings.Contains(got, "Also matching") {
		t.Errorf("got %q", got)
	}
}

func many(count int) string {
	var content strings.Builder
	for i := range count {
		fmt.Fprintf(&content, "## Fact %d\n%s2026-01-01T00:00:00Z -->\n%s\n\n", i, stampStart, strings.Repeat("Some words of a fact. ", 10))
	}
	return content.String()
}

func TestProcessesThatRememberAtOnceLoseNothing(t *testing.T) {
	const writers, each = 4, 15
	if name := os.Getenv("MEMORY_TEST_WRITER"); name != "" {
		s := sessionAt(t, os.Getenv("MEMORY_TEST_PATH"))
		tooltest.Want(t, s.remember("Shared", "from "+name), false)
		for i := range each {
			tooltest.Want(t, s.remember(fmt.Sprint(name, "-", i), "fact"), false)
		}
		return
	}
	s := newSession(t)
	var running []*exec.Cmd
	for i := range writers {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), fmt.Sprint("MEMORY_TEST_WRITER=w", i), "MEMORY_TEST_PATH="+s.path)
		testkit.Must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		testkit.Must(t, cmd.Wait())
	}
	if notes, err := load(s.path); len(notes) != writers*each+1 {
		t.Errorf("%d memories are left, want %d (%v)", len(notes), writers*each+1, err)
	}
	tooltest.Want(t, s.recall("Shared"), false, "from w0", "from w1", "from w2", "from w3")
}

func BenchmarkIndex(b *testing.B) {
	for _, count := range []int{200, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := newSession(b)
			s.Put(s.path, many(count))
			b.ReportAllocs()
			for b.Loop() {
				_, err := Index(s.path, maxIndexed)
				testkit.Must(b, err)
			}
		})
	}
}
