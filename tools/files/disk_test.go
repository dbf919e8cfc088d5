package files_test

import (
	"os"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/tools/files"
	"agentrc/tools/tooltest"
)

type args = tooltest.Args

var must, want = testkit.Must, tooltest.Want

func bench(t testing.TB) *tooltest.Bench { return tooltest.New(t, files.Tools()...) }

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func TestWriteKeepsLinks(t *testing.T) {
	b := bench(t)
	must(t, os.Symlink(b.Put("target", "old"), b.Abs("soft")))
	must(t, os.Symlink("dir/later", b.Abs("dangling")))
	must(t, os.Link(b.Put("twin", "a longer text"), b.Abs("hard")))
	for link, other := range map[string]string{"soft": "target", "dangling": "dir/later", "hard": "twin"} {
		kind := stat(t, b.Abs(link)).Mode().Type()
		b.Call("read_file", args{"path": link})
		want(t, b.Call("write_file", args{"path": link, "content": "new"}), false)
		if stat(t, b.Abs(link)).Mode().Type() != kind || b.Get(other) != "new" {
			t.Errorf("%s: the link is broken; %s has %q", link, other, b.Get(other))
		}
	}
}
