package shellhook

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// Scripts lists, by absolute path, the existing project files that the commands
// name as code. They must be trusted together with the file. projectDir is the
// folder that the file configures.
func (f *File) Scripts(dirs paths.Dirs, projectDir string) []string {
	var scripts []string
	for _, h := range f.handlers {
		for _, m := range h.mentions(dirs, projectDir) {
			for _, path := range m.paths() {
				if info := m.script(dirs, path); info != nil && info.Mode().IsRegular() {
					scripts = append(scripts, path)
				}
			}
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// checkScripts fails unless each project script that the hook names is as it was trusted.
func (h runner) checkScripts() error {
	if h.Pinned == nil {
		return nil
	}
	distrust := func(path, why string) error {
		return fmt.Errorf(`%s %s, so it was not run. `+
			`The user can restore it, or read it, run "agent trust" and start the agent again`, h.Dirs.Show(path), why)
	}
	for _, m := range h.mentions(h.Dirs, h.ProjectDir) {
		for path, trusted := range h.Pinned {
			if m.covers(path) && !holds(path, trusted) {
				return distrust(path, "has changed since it was trusted")
			}
		}
		for _, path := range m.paths() {
			if _, pinned := h.Pinned[path]; !pinned && m.script(h.Dirs, path) != nil {
				return distrust(path, "did not exist when the hooks were trusted")
			}
		}
	}
	return nil
}

func holds(path string, content []byte) bool {
	// Reading a named pipe would never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	now, err := os.ReadFile(path)
	return err == nil && bytes.Equal(now, content)
}

// mention is a word of a command that may name a script.
type mention struct {
	// path is absolute. If wild, it is a pattern for filepath.Match.
	path string
	wild bool
	// runs is set if the word is in the position of a program, or of an interpreter's script.
	runs bool
}

func (m mention) paths() []string {
	if !m.wild {
		return []string{m.path}
	}
	paths, _ := filepath.Glob(m.path) // a bad pattern matches nothing
	return paths
}

// covers reports whether the mention names path, even if that has been deleted.
func (m mention) covers(path string) bool {
	if !m.wild {
		return path == m.path
	}
	matched, _ := filepath.Match(m.path, path)
	return matched
}

// script describes the file if it is the project's and is code. Logs and other
// data change all the time, and pinning them would stop the hook for nothing.
func (m mention) script(dirs paths.Dirs, path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return nil
	}
	if !paths.Within(dirs.Workspace, path) && !paths.Within(dirs.Workspace, paths.Resolve(path)) {
		return nil
	}
	const codeExtensions = ".sh .bash .zsh .fish .py .js .mjs .cjs .ts .mts .cts " +
		".rb .pl .php .lua .go .ps1 .exs .awk .jq .sed .mk .jar"
	extension := strings.ToLower(filepath.Ext(path))
	if m.runs || slices.Contains(strings.Fields(codeExtensions), extension) || extension == "" && info.Mode()&0o111 != 0 {
		return info
	}
	return nil
}
