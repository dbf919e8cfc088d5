package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func TestParseSource(t *testing.T) {
	dirs := paths.Dirs{Dir: t.TempDir()}
	for _, c := range []struct{ source, url, rev, problem string }{
		{"https://example.com/a/b.git", "https://example.com/a/b.git", "", ""},
		{"https://example.com/a/b@feature/x", "https://example.com/a/b", "feature/x", ""},
		{"git@example.com:a/b", "git@example.com:a/b", "", ""},
		{"git@example.com:b@v1", "git@example.com:b", "v1", ""},
		{"ssh://git@example.com/a/b", "ssh://git@example.com/a/b", "", ""},
		{source: "https://token@example.com/a", problem: "credential helper"},
		{source: "--upload-pack=x:y", problem: "not a git URL"},
		{source: "https://example.com/a@--all", problem: "not a branch"},
		{source: "@v1", problem: "not a git URL"},
	} {
		pin, err := ParseSource(dirs, c.source, "")
		if c.problem != "" && (err == nil || !strings.Contains(err.Error(), c.problem)) ||
			c.problem == "" && (err != nil || pin.URL != c.url || pin.Rev != c.rev) {
			t.Errorf("%s gives %+v, %v", c.source, pin, err)
		}
	}
}

// Whatever a project pins, its copy lies in the store, and git takes none of it for an option.
func FuzzPins(f *testing.F) {
	commit := `"commit": "` + strings.Repeat("a", commitLength) + `"`
	f.Add(`{"version": 1, "plugins": {"a": {"url": "u", ` + commit + `}}}`)
	f.Add(`{"version": 1, "plugins": {"../a": {"url": "u", ` + commit + `}}}`)
	f.Add(`{"version": 1, "plugins": {"a": {"url": "-u", ` + commit + `}}}`)
	f.Add(`{"version": 1, "plugins": {"a": {"url": "u", "commit": "main"}}}`)
	store := Store{Dirs: paths.Dirs{ConfigDir: "/config"}}
	f.Fuzz(func(t *testing.T, content string) {
		pins, _ := parsePins("plugins.json", []byte(content))
		for _, pin := range pins {
			if filepath.Dir(filepath.Dir(store.Dir(pin))) != store.root() || pin.URL[0] == '-' || !isHex(pin.Short()) {
				t.Errorf("%+v was accepted", pin)
			}
		}
	})
}

func TestAPluginHasALimitedSize(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large")
	testkit.Put(t, large, "")
	testkit.Must(t, os.Truncate(large, maxBytes+1))
	if _, err := Scan(dir); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
