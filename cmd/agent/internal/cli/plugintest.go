package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/text"
	"agentrc/lua/check"
)

// pluginRC is the whole configuration of a plugin's test. It reads the plugin's name, folder and options.
const pluginRC = `local tested = json.decode(fs.read "~/tested.json")
local options = tested.options or {}
options.path = tested.path
plugin(tested.name, options)`

// pluginSuites gives the tests in a plugin's folder.
func pluginSuites(ctx context.Context, h *host.Host, dir string) ([]check.File, error) {
	var found []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && entry.Name()[0] == '.' && entry.IsDir():
			return fs.SkipDir
		case entry.Name()[0] != '.' && strings.HasSuffix(path, "_test.lua"):
			found = append(found, filepath.Join(dir, path))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.Dirs.Show(dir), err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: a folder is tested as a plugin, and this one has no *_test.lua", h.Dirs.Show(dir))
	}
	folder := plugin.Folder{Dir: dir, Origin: h.Dirs.Show(dir)}
	if err := folder.Check(); err != nil {
		return nil, err
	}
	folder.Name, err = folder.NameOr(filepath.Base(dir))
	if err != nil {
		return nil, err
	}
	suites, err := suitesOf(ctx, h, found)
	for i := range suites {
		suites[i].OfPlugin = true
		suites[i].Load = func(ctx context.Context, options json.RawMessage, output io.Writer) (check.Loaded, error) {
			return loadPluginAlone(ctx, h.Options, folder, options, output)
		}
	}
	return suites, err
}

// loadPluginAlone gives the plugin an empty home and an empty project, so that its tests end alike for everyone.
func loadPluginAlone(
	ctx context.Context, options host.Options, folder plugin.Folder, pluginOptions json.RawMessage, output io.Writer,
) (loaded check.Loaded, err error) {
	home, err := os.MkdirTemp("", "agent-test-")
	if err != nil {
		return loaded, err
	}
	tested := text.JSON(struct {
		Name    string          `json:"name"`
		Path    string          `json:"path"`
		Options json.RawMessage `json:"options"`
	}{folder.Name, folder.Dir, pluginOptions})
	options.Dir = filepath.Join(home, "project")
	options.Environ = append(slices.Clip(options.Environ), "HOME="+home, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=")
	err = errors.Join(
		// The workspace ends here, even if the temporary folder lies in a repository.
		os.MkdirAll(filepath.Join(options.Dir, ".git"), 0o700),
		os.WriteFile(filepath.Join(home, "tested.json"), tested, 0o600),
		os.WriteFile(filepath.Join(home, ".agentrc.lua"), []byte(pluginRC), 0o600),
	)
	if err == nil {
		loaded, err = loadForTest(ctx, options, output)
	}
	if err != nil {
		return loaded, errors.Join(err, os.RemoveAll(home))
	}
	closeLoaded := loaded.Close
	loaded.Close = func() {
		closeLoaded()
		_ = os.RemoveAll(home) // a leftover in the temporary folder fails no test
	}
	return loaded, nil
}
