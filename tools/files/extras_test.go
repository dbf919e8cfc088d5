package files_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/tools/files"
	"agentrc/tools/tooltest"
)

func extrasBench(t *testing.T) *tooltest.Bench {
	return tooltest.New(t, slices.Concat(files.Tools(), files.Extras())...)
}

func stands(b *tooltest.Bench, name string) bool {
	_, err := os.Lstat(b.Abs(name))
	return err == nil
}

func TestDeleteTakesOnlyWhatIsNamed(t *testing.T) {
	b := extrasBench(t)
	b.Put("only/a.txt", "one\n")
	b.Put("kept/b.txt", "two\n")
	for link, to := range map[string]string{"to-file": "kept/b.txt", "to-folder": "kept", "dangling": "nowhere", "loop": "loop"} {
		testkit.Must(t, os.Symlink(to, b.Abs(link)))
	}
	for _, name := range []string{"only/a.txt", "only", "to-file", "to-folder/", "dangling", "loop"} {
		tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": name}), false, "Deleted")
		if stands(b, name) {
			t.Errorf("%s is still there", name)
		}
	}
	if b.Get("kept/b.txt") != "two\n" {
		t.Error("what a link led to has changed")
	}
}

func TestDeleteRefuses(t *testing.T) {
	b := extrasBench(t)
	tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": "."}), true, "works in it")
	b.Put("full/.hidden", "x")
	testkit.Must(t, os.Chmod(b.Put("locked", "x"), 0o444))
	testkit.Must(t, os.Truncate(b.Put("huge", ""), 1<<30))
	testkit.Must(t, syscall.Mkfifo(b.Abs("pipe"), 0o600))
	b.Put("notes", "mine\n")
	b.Call("read_file", tooltest.Args{"path": "notes"})
	b.Put("notes", "mine\nand theirs\n")
	for name, why := range map[string]string{
		"full": "folder with content", "locked": "read-only", "huge": "over 128 MB", "pipe": "named pipe", "notes": "changed since you last read it",
	} {
		tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": name}), true, why)
		if !stands(b, name) {
			t.Errorf("%s is gone", name)
		}
	}
	tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": "ntoes"}), true, "did you mean notes?")
	tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": ""}), true, "empty")
	b.Call("read_file", tooltest.Args{"path": "notes"})
	tooltest.Want(t, b.Call("delete_file", tooltest.Args{"path": "notes"}), false, "Deleted notes.")
}

func TestDeleteLosesOnlyWhatWasPreviewed(t *testing.T) {
	b := extrasBench(t)
	b.Put("a.txt", "one\n")
	action, err := b.Prepare("delete_file", tooltest.Args{"path": "a.txt"})
	testkit.Must(t, err)
	if diff, err := action.Preview(); err != nil || !strings.Contains(diff, "+++ /dev/null\n") || !strings.Contains(diff, "\n-one\n") {
		t.Errorf("the preview is %q, %v", diff, err)
	}
	b.Put("a.txt", "two\n")
	if _, err := action.Run(t.Context(), b.ExecCtx); err == nil || b.Get("a.txt") != "two\n" {
		t.Errorf("a file that changed after the preview: %v", err)
	}
}

func TestDeleteDeclaresWhereALinkLies(t *testing.T) {
	b := extrasBench(t)
	testkit.Must(t, os.MkdirAll(b.Home, 0o755))
	testkit.Must(t, os.Symlink(b.Home, b.Abs("out")))
	testkit.Must(t, os.Symlink(b.Put("in.txt", "x"), b.Abs("~/back")))
	action, err := b.Prepare("delete_file", tooltest.Args{"path": "out/back"})
	if err != nil || !slices.Contains(action.Effects.Writes, b.Abs("~/back")) {
		t.Errorf("the writes are %q, %v", action.Effects.Writes, err)
	}
}

func TestStat(t *testing.T) {
	b := extrasBench(t)
	testkit.Must(t, os.Chmod(b.Put("d/a.txt", "one\ntwo"), 0o640))
	b.Put("wide.txt", "\xff\xfea\x00\r\x00\n\x00")
	b.Put("a.out", "\x7fELF\x00")
	testkit.Must(t, os.Symlink("d/a.txt", b.Abs("link")))
	testkit.Must(t, os.Symlink("nowhere", b.Abs("dangling")))
	testkit.Must(t, syscall.Mkfifo(b.Abs("pipe"), 0o600))
	for name, want := range map[string]string{
		"d/a.txt":   "d/a.txt is a file of 7 bytes (text, lines: 2); mode 0640; modified 2",
		"wide.txt":  "(text, UTF-16, CRLF, lines: 1)",
		"a.out":     "5 bytes (binary)",
		"d":         "d is a folder",
		"link":      `link is a link to "d/a.txt", which is a file of 7 bytes`,
		"dangling":  "which does not exist",
		"pipe":      "named pipe",
		"d/b.txt":   "does not exist",
		"d/a.txt/x": "does not exist",
	} {
		result := b.Call("stat_file", tooltest.Args{"path": name})
		tooltest.Want(t, result, false, want)
		if result.Stamps != nil {
			t.Errorf("%s counts as read", name)
		}
	}
}
