package gitdir

import (
	"os"
	"syscall"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func TestLayouts(t *testing.T) {
	root := paths.Resolve(t.TempDir())
	for name, content := range map[string]string{
		"main/.git/HEAD":                  "ref: refs/heads/main\n",
		"main/.git/worktrees/w/HEAD":      "ref: refs/heads/side/a\n",
		"main/.git/worktrees/w/commondir": "../..\n",
		"main/.git/modules/sub/HEAD":      "0123abcd\n",
		"main/sub/.git":                   "gitdir: ../.git/modules/sub\n",
		"linked/.git":                     "gitdir: " + root + "/main/.git/worktrees/w\n",
		"table/.git/HEAD":                 "ref: refs/heads/.invalid\n",
		"garbled/.git":                    "nonsense",
		"link/a":                          "",
		"pipe/a":                          "",
	} {
		testkit.Put(t, root+"/"+name, content)
	}
	testkit.Must(t, os.Symlink("../main/.git", root+"/link/.git"))
	testkit.Must(t, syscall.Mkfifo(root+"/pipe/.git", 0o600))
	for _, want := range []struct{ top, gitDir, common, branch string }{
		{"/main", "/main/.git", "/main/.git", "main"},
		{"/linked", "/main/.git/worktrees/w", "/main/.git", "side/a"},
		{"/main/sub", "/main/.git/modules/sub", "/main/.git/modules/sub", ""},
		{"/link", "/main/.git", "/main/.git", "main"},
		{"/table", "/table/.git", "/table/.git", ""},
		{"/garbled", "/garbled/.git", "/garbled/.git", ""},
		{"/pipe", "/pipe/.git", "/pipe/.git", ""},
		{"/absent", "/absent/.git", "/absent/.git", ""},
	} {
		gitDir, branch := Of(root+want.top), Branch(root+want.top)
		if common := Common(gitDir); gitDir != root+want.gitDir || common != root+want.common || branch != want.branch {
			t.Errorf("got %s, %s, %q; want %+v", gitDir, common, branch, want)
		}
	}
}
