package app

import (
	"errors"
	"path/filepath"

	"agentrc/internal/paths"
)

// findPlace works out the workspace and the agent's own folders for dir.
func findPlace(dir string, getenv func(string) string) (paths.Dirs, error) {
	home := getenv("HOME")
	if !filepath.IsAbs(home) {
		return paths.Dirs{}, errors.New("HOME must be set to an absolute path, since the configuration and the sessions live there")
	}
	// The XDG specification says to ignore a relative path.
	own := func(variable, fallback string) string {
		base := getenv(variable)
		if !filepath.IsAbs(base) {
			base = filepath.Join(home, fallback)
		}
		return paths.Resolve(filepath.Join(base, "agent"))
	}
	return paths.Dirs{
		Home: paths.Resolve(home), ConfigDir: own("XDG_CONFIG_HOME", ".config"), DataDir: own("XDG_DATA_HOME", ".local/share"),
	}.MovedTo(dir)
}
