package patch_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentrc/internal/diff"
	"agentrc/internal/filetest"
	"agentrc/internal/fingerprint"
	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/patch"
	"agentrc/tools/tooltest"
)

type tree = filetest.Tree

var must, want = testkit.Must, tooltest.Want

func bench(t testing.TB) *tooltest.Bench { return tooltest.New(t, patch.Tool()) }

func apply(b *tooltest.Bench, text string) tools.Result {
	return b.Call(patch.Name, tooltest.Args{"patch": text})
}

func prepare(t *testing.T, b *tooltest.Bench, text string) tools.Action {
	t.Helper()
	action, err := b.Prepare(patch.Name, tooltest.Args{"patch": text})
	must(t, err)
	return action
}

const (
	head   = "--- a/f\n+++ b/f\n"
	middle = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
)

func create(name string) string { return "--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+new\n" }

func link(name, target string) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 120000\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+%s\n\\ No newline at end of file\n", name, target)
}

func rename(from, to string) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[2]s\nrename from %[1]s\nrename to %[2]s\n", from, to)
}

func TestHunks(t *testing.T) {
	b := bench(t)
	for name, c := range map[string]struct{ before, patch, after string }{
		"in place":               {"a\nb\nc\n", head + middle, "a\nB\nc\n"},
		"moved down":             {"x\nxa\nb\nc\na\nb\nc\n", head + middle, "x\nxa\nb\nc\na\nB\nc\n"},
		"moved up":               {"a\nb\nc\n", head + "@@ -900,3 +900,3 @@\n a\n-b\n+B\n c\n", "a\nB\nc\n"},
		"told by its line":       {"a\nb\nc\na\nb\nc\n", head + middle, "a\nB\nc\na\nb\nc\n"},
		"out of order":           {"a\nb\nc\nd\n", head + "@@ -4 +4 @@\n-d\n+D\n" + middle, "a\nB\nc\nD\n"},
		"newline added":          {"a", head + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "a\n"},
		"empty context line":     {"a\n\nb\nc\n", head + "@@ -1,4 +1,4 @@\n a\n\n-b\n+B\n c\n", "a\n\nB\nc\n"},
		"into an empty file":     {"", head + "@@ -0,0 +1 @@\n+a\n", "a\n"},
		"CRLF file":              {"a\r\nb\r\nc\r\n", head + "@@ -1,3 +1,3 @@\n a\r\n-b\r\n+B\r\n c\r\n", "a\r\nB\r\nc\r\n"},
		"CRLF file, LF patch":    {"a\r\nb\r\nc\r\n", head + middle, "a\r\nB\r\nc\r\n"},
		"saved with BOM, CRLF":   {"a\nb\nc\n", "\uFEFF" + strings.ReplaceAll("diff --git a/f b/f\n"+head+middle, "\n", "\r\n"), "a\nB\nc\n"},
		"trimmed":                {"a\n", head + "@@ -1 +1 @@\n-a\n+b", "b\n"},
		"in prose":               {"a\nb\nc\n", "Try:\n```diff\n" + head + middle + "```\n- a list\n", "a\nB\nc\n"},
		"no prefixes":            {"a\nb\nc\n", "--- f\n+++ f\n" + middle, "a\nB\nc\n"},
		"against a backup":       {"a\nb\nc\n", "--- f.orig\t2026-01-01 10:00:00 +0000\n+++ f\t2026-01-01 10:00:01 +0000\n" + middle, "a\nB\nc\n"},
		"two folders":            {"a\nb\nc\n", "diff -ru old/f new/f\n--- old/f\n+++ new/f\n" + middle, "a\nB\nc\n"},
		"one file twice":         {"a\nb\nc\n", head + middle + head + "@@ -2 +2 @@\n-B\n+2\n", "a\n2\nc\n"},
		"other bytes left alone": {"a\nb\nc\ncaf\xe9", head + middle, "a\nB\nc\ncaf\xe9"},
	} {
		b.Put("f", c.before)
		if result := apply(b, c.patch); result.Failed || b.Get("f") != c.after {
			t.Errorf("%s: got %q (%s), want %q", name, b.Get("f"), result.Text, c.after)
		}
	}
}

func TestRefusalsNameTheCauseAndChangeNothing(t *testing.T) {
	b := bench(t)
	before := tree{
		"f": {Content: "a\nb\nc\nd\n"}, "twice": {Content: "x\na\nb\nc\na\nb\nc\n"}, "src/f": {Content: "a\nb\nc\n"},
		"out": {Content: "..", Link: true}, "alias": {Content: "later", Link: true},
	}
	before.Write(t, b.Dir)
	must(t, syscall.Mkfifo(b.Abs("pipe"), 0o644))
	on := func(name string) string { return "--- a/" + name + "\n+++ b/" + name + "\n" }
	for text, reason := range map[string]string{
		head + middle + "@@ -4 +4 @@\n-x\n+y\n":    `f: hunk 2 (@@ -4,1): its lines are not in the file: line 4 is "d\n", not "x\n"`,
		head + "@@ -1,3 +1,3 @@\n a\n-x\n+b\n c\n": "applied already",
		head + middle + middle:                     "overlap",
		on("twice") + middle:                       "twice: hunk 1 (@@ -1,3): the file has changed, and the hunk fits both at line 2 and at line 5",
		"diff --git a/twice b/twice\nindex 1234567..89abcde\n" + on("twice") + "@@ -2,3 +2,3 @@\n a\n-b\n+B\n c\n": "fits both",
		head + "@@ -1 +1,2 @@\n a\n+x\n":                                     "must end the file",
		head + "@@ -1 +1,2 @@\n+x\n b\n":                                     "must start the file",
		head + "@@ -1,0 +2 @@\n+x\n":                                         "no context",
		head + "@@ -1 +1,2 @@\n-a\n+x\n\\ No newline at end of file\n+y\n":   "before its last line",
		head + "@@ -1 +1 @@\n-a\n+x\n+lost\n":                                "b/f, hunk 1, line 10 of the patch: the hunk has more lines",
		head + "@@ -1 +1 @@\n-a\n+x\n\n-c\n":                                 "has more lines",
		head + middle + "@@ -4,3 +4,3 @@\n-d\n+x\n":                          "b/f, hunk 2, line 13 of the patch: the hunk does not have the lines",
		head + middle + "@@\n-d\n+x\n":                                       "a hunk must",
		head + "@@ ... @@\n-d\n+x\n":                                         "not followed by @@",
		"diff --git a/f b/f\n" + head:                                        "cut short",
		"Binary files a/x and b/x differ\n":                                  "--binary",
		"diff --git a/f b/f\nBinary files a/f and b/f differ\n":              "f: the patch says that binary files differ",
		"diff --git a/x b/x\nnew file mode 100644\nindex 0000000..1234567\n": "cut short",
		"Only in new: x\n":                                                   "diff -N",
		"diff --git src/f src/f\n--- src/f\n+++ src/f\n" + middle:            "lack their a/ and b/",
		"diff --git a/m b/m\nindex 1..2 160000\n" + on("m") + middle:         "submodule",
		"diff --git a/f b/f\nindex 1..2 120000\n" + head + middle:            "it is a file, where the patch expects a link",
		"diff --git a/f b/f\ndeleted file mode 100644\n":                     "holds more",
		on("gone") + middle:                                                  "gone: it does not exist",
		on("src") + middle:                                                   "it is a folder",
		on("pipe") + middle:                                                  "named pipe",
		create("f"):                                                          "f: the patch creates it, but it already exists",
		rename("f", "twice"):                                                 "twice: the patch creates it",
		create("src"):                                                        "still holds files",
		create("../x"):                                                       `".."`,
		rename("f", "src/../../x"):                                           `".."`,
		rename("f", filepath.Join(b.Home, "x")):                              "absolute",
		create("out/x"):                                                      "leads out of the workspace",
		link("made", "..") + create("made/x"):                                "is to be a link",
		create("made/x") + link("made", ".."):                                "is to be a link",
		link("later", "..") + create("alias/x"):                              "is to be a link",
		create("moved/x") + rename("out", "moved"):                           "is to be a link",
		link("made", "../x") + on("made") + "@@ -0,0 +1 @@\n+x\n":            "made: ",
	} {
		if result := apply(b, create("first/file")+text); !result.Failed || !strings.Contains(result.Text, reason) {
			t.Errorf("got %q, want %q, for\n%s", result.Text, reason, text)
		}
		before.Want(t, b.Dir, text)
	}
	want(t, apply(b, ""), true, "changes no file")
	if entries, _ := os.ReadDir(filepath.Dir(b.Dir)); len(entries) != 1 {
		t.Errorf("beside the workspace: %v", entries)
	}
}

func TestEveryPathIsJudgedWhereItLands(t *testing.T) {
	b := bench(t)
	tree{"real/f": {Content: "a\nb\nc\n"}, "dir": {Content: "real", Link: true}, "f": {Content: "real/f", Link: true}, "old": {}, "model": {}}.Write(t, b.Dir)
	b.Dir = filepath.Join(b.Workspace, "real")
	action := prepare(t, b, head+middle+create("dir/new")+create("~")+rename("old", "new")+"diff --git a/model b/copy\ncopy from model\ncopy to copy\n")
	var writes []string
	for name := range strings.FieldsSeq("copy dir/new f new old real/f real/new ~") {
		writes = append(writes, filepath.Join(b.Workspace, name))
	}
	reads := slices.Insert(slices.Clone(writes), 3, filepath.Join(b.Workspace, "model"))
	if !slices.Equal(action.Effects.Writes, writes) || !slices.Equal(action.Effects.Reads, reads) {
		t.Errorf("got %+v", action.Effects)
	}
	_, err := action.Run(t.Context(), b.ExecCtx)
	must(t, err)
	if now := filetest.Read(t, b.Workspace); !now["f"].Link || now["real/f"].Content != "a\nB\nc\n" || now["real/new"].Content != "new\n" {
		t.Errorf("got %+v", now)
	}
}

func TestALinkMadeAfterJudgingIsNotFollowed(t *testing.T) {
	b := bench(t)
	action := prepare(t, b, create("dir/x"))
	must(t, os.Symlink("..", b.Abs("dir")))
	if _, err := action.Run(t.Context(), b.ExecCtx); err == nil || fingerprint.StampAt(b.Abs("../x")) != "" {
		t.Errorf("got %v", err)
	}
}

func TestPreviewIsWhatLands(t *testing.T) {
	b := bench(t)
	before := tree{"f": {Content: "a\nb\nc\n"}, "pkg/deep/old": {Content: "kept\n"}, "gone": {Content: "x\n"}, "run": {}}
	before.Write(t, b.Dir)
	must(t, os.Chmod(b.Abs("pkg/deep/old"), 0o600))
	text := head + middle + "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n" + rename("pkg/deep/old", "new") + link("l", "f") +
		"diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"
	const shown = "--- f\n+++ f\n" + middle + "--- pkg/deep/old\n+++ new\n--- /dev/null\n+++ l\n[it will be a link]\n@@ -0,0 +1 @@\n+f\n" +
		"--- run\n+++ run\n[it will be an executable file]\n--- gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
	action := prepare(t, b, text)
	if got, err := action.Preview(); got != shown || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
	before["f"] = filetest.File{Content: "a\nb\nc\nsaved\n"}
	b.Put("f", before["f"].Content)
	if _, err := action.Run(t.Context(), b.ExecCtx); err == nil || !strings.Contains(err.Error(), "f has changed") {
		t.Errorf("after a save: got %v", err)
	}
	before.Want(t, b.Dir, "after a save")

	b.Put("f", "a\nb\nc\n")
	result := apply(b, text)
	want(t, result, false, "Changed f.\nMoved pkg/deep/old to new.\nCreated l.\nChanged run.\nDeleted gone.")
	if info, _ := os.Stat(b.Abs("new")); result.Diff != shown || info.Mode() != 0o600 || fingerprint.StampAt(b.Abs("pkg")) != "" {
		t.Errorf("got mode %v, the emptied folder %q, and\n%s", info.Mode(), fingerprint.StampAt(b.Abs("pkg")), result.Diff)
	}
	if stamped := slices.Sorted(maps.Keys(result.Stamps)); !slices.Equal(stamped, []string{b.Abs("f"), b.Abs("new"), b.Abs("run")}) {
		t.Errorf("stamped %q", stamped)
	}
}

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d of the file\n", i)
	}
	return text.String()
}

func TestPatchesOfOneFileAtOnceAllLand(t *testing.T) {
	b, before := bench(t), numbered(200)
	b.Put("f", before)
	var group sync.WaitGroup
	for i := 10; i < 200; i += 10 {
		after := strings.Replace(before, fmt.Sprintf("line %d ", i), "added\nchanged ", 1)
		group.Go(func() { want(t, apply(b, diff.Unified("a/f", "b/f", before, after)), false) })
	}
	group.Wait()
	if got := strings.Count(b.Get("f"), "added"); got != 19 {
		t.Errorf("%d of 19 landed", got)
	}
}

func FuzzPatch(f *testing.F) {
	for _, seed := range []string{head + middle, create("d/x") + rename("f", "g"), link("l", "f"), "diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n"} {
		f.Add(seed)
	}
	b := bench(f)
	b.Put("f", "a\nb\nc\n")
	tool := patch.Tool()
	f.Fuzz(func(t *testing.T, text string) {
		args, _ := json.Marshal(tooltest.Args{"patch": text})
		action, err := tool.Prepare(b.Env, args)
		if err != nil {
			return
		}
		_, _ = action.Preview()
		if i := slices.IndexFunc(action.Effects.Writes, func(path string) bool { return !strings.HasPrefix(path, b.Dir+"/") }); i >= 0 {
			t.Errorf("would write %s", action.Effects.Writes[i])
		}
	})
}

func BenchmarkApply(t *testing.B) {
	for _, size := range []struct{ files, lines, every int }{{1, 200, 100}, {1000, 200, 100}, {1, 500_000, 100}} {
		t.Run(fmt.Sprintf("files=%d/lines=%d", size.files, size.lines), func(t *testing.B) {
			b, content := bench(t), numbered(size.lines)
			var text strings.Builder
			for i := range size.files {
				fmt.Fprintf(&text, "--- a/%[1]d\n+++ b/%[1]d\n", i)
				for line := 10; line < size.lines; line += size.every { // each is a line off, and so is searched for
					fmt.Fprintf(&text, "@@ -%[1]d,1 +%[1]d,1 @@\n-line %[1]d of the file\n+changed\n", line)
				}
			}
			for t.Loop() {
				t.StopTimer()
				for i := range size.files {
					b.Put(fmt.Sprint(i), content)
				}
				t.StartTimer()
				want(t, apply(b, text.String()), false)
			}
		})
	}
}
