package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"agentrc/internal/paths"
)

// downloads are the parts of the user's cache that cannot be rebuilt without a network.
var downloads = []string{"Cypress", "huggingface", "ms-playwright", "node", "pypoetry", "torch"}

// cacheDir is kept for this workspace alone, so that a confined command cannot poison what unconfined builds trust.
// For the same reason, jobs that may not write the workspace do not share one with those that may.
func (s *Sandbox) cacheDir(r rights) string {
	name := filepath.Base(s.dirs.StateDir())
	if r == writeScratch {
		name += "-servers"
	}
	return filepath.Join(paths.Resolve(s.folder("XDG_CACHE_HOME", ".cache")), "agent", "sandbox", name)
}

// cacheVariables makes the workspace's cache, and returns the variables that send build tools there.
func (s *Sandbox) cacheVariables(r rights) ([]string, error) {
	cache := s.cacheDir(r)
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, fmt.Errorf("making the sandbox's cache: %w", err)
	}
	// Commands write in the cache, so no link in it is to be followed out of it.
	root, err := os.OpenRoot(cache)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	borrow := func(from, into string, names ...string) {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(from, name)); err == nil {
				_ = root.Mkdir(into, 0o700)
				_ = root.Symlink(filepath.Join(from, name), filepath.Join(into, name)) // or it is there from last time
			}
		}
	}
	borrow(s.folder("XDG_CACHE_HOME", ".cache"), ".", downloads...)

	env := []string{"XDG_CACHE_HOME=" + cache}
	send := func(variable, name string) { env = append(env, variable+"="+filepath.Join(cache, name)) }
	send("GOCACHE", "go-build")
	send("npm_config_cache", "npm")
	send("PIP_CACHE_DIR", "pip")
	send("UV_CACHE_DIR", "uv")
	send("CCACHE_DIR", "ccache")
	if r == writeScratch {
		send("CARGO_TARGET_DIR", "cargo-target")
	}
	// With no network, what the user has downloaded is read where it is.
	if s.online(r) {
		send("GOMODCACHE", "go-mod")
		send("CARGO_HOME", "cargo")
		borrow(s.folder("CARGO_HOME", ".cargo"), "cargo", "bin", "config.toml")
	}
	return env, nil
}
