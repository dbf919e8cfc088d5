package homeview

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func TestOnlyWhatGitIncludesCountsAsItsSettings(t *testing.T) {
	home := paths.Resolve(t.TempDir())
	const config = "[include]\n\tpath = a\n[difftool \"x\"]\n\tpath = ~/program\n[includeIf \"gitdir:~/w/\"]\n\tpath = ~/b\n"
	for name, content := range map[string]string{".gitconfig": config, "a": "", "b": "", "program": ""} {
		testkit.Must(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	got := Reals(Find(home, nil, nil).Settings)
	if want := []string{home + "/.gitconfig", home + "/a", home + "/b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
