package plugin

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/permissions/trust"
)

const manifestPath = ".claude-plugin/plugin.json"

// Folder is a plugin on the disk.
type Folder struct {
	Name, Dir string
	// Origin says which commit it is, or that it is loaded by path.
	Origin string
	// Data is the folder in which its hooks and servers keep state. It outlasts an update.
	Data string
}

// Env is what its programs get. Python's caches would count as a change to the copy.
func (f Folder) Env() []string {
	return []string{"CLAUDE_PLUGIN_ROOT=" + f.Dir, "CLAUDE_PLUGIN_DATA=" + f.Data, "PYTHONDONTWRITEBYTECODE=1"}
}

// Fill writes its folders into a text that names them by their variables.
func (f Folder) Fill(text string) string {
	return strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", f.Dir, "${CLAUDE_PLUGIN_DATA}", f.Data).Replace(text)
}

// IsForClaude reports whether it was written for Claude Code.
func (f Folder) IsForClaude() bool { return exists(filepath.Join(f.Dir, manifestPath)) }

// Parts lists what it has of the things that make a plugin.
func (f Folder) Parts() []string {
	all := []string{
		"init.lua", "lua/", "skills/", "commands/", "agents/", "hooks.json", "hooks/hooks.json", ".mcp.json", manifestPath,
	}
	return slices.DeleteFunc(all, func(part string) bool { return !exists(f.Dir + "/" + part) })
}

// Check refuses a folder that is no plugin.
func (f Folder) Check() error {
	if len(f.Parts()) == 0 {
		return fmt.Errorf("%s is not a plugin: it has none of init.lua, lua/, skills/, commands/, agents/, "+
			"hooks.json and .mcp.json", f.Origin)
	}
	return nil
}

// Manifest is the plugin.json of a Claude Code plugin, by key. It is empty if there is none.
type Manifest struct {
	file trust.File
	keys map[string]json.RawMessage
}

// Manifest reads it.
func (f Folder) Manifest() (Manifest, error) {
	file, err := trust.Read(filepath.Join(f.Dir, manifestPath))
	if paths.IsAbsent(err) {
		return Manifest{}, nil
	}
	m := Manifest{file: file}
	if err == nil {
		err = text.Unmarshal(file.Content, &m.keys)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", manifestPath, err)
	}
	return m, nil
}

// Unread lists the keys that declare something, and have no effect here.
func (m Manifest) Unread() []string {
	keys := []string{"commands", "agents", "skills", "lspServers", "outputStyles", "userConfig", "dependencies"}
	return slices.DeleteFunc(keys, func(key string) bool { return m.keys[key] == nil })
}

// Files reads those of the usual files that exist, and what the manifest has under key:
// paths of more files, or the declarations themselves.
func (f Folder) Files(m Manifest, key string, usual ...string) (files []trust.File, err error) {
	var named []string
	value := m.keys[key]
	switch {
	case value == nil:
	case value[0] == '{':
		files = append(files, trust.File{Path: m.file.Path, Content: fmt.Appendf(nil, "{%q: %s}", key, value)})
	case value[0] == '"':
		named = make([]string, 1)
		err = json.Unmarshal(value, &named[0])
	default:
		err = json.Unmarshal(value, &named)
	}
	if err != nil || slices.ContainsFunc(named, func(name string) bool { return !filepath.IsLocal(name) }) {
		return nil, fmt.Errorf("%s: %s must be an object, or paths within the plugin", manifestPath, key)
	}
	for _, name := range slices.Concat(usual, named) {
		file, err := trust.Read(filepath.Join(f.Dir, name))
		switch {
		case paths.IsAbsent(err) && !slices.Contains(named, name):
		case err != nil:
			return nil, err
		case !slices.ContainsFunc(files, func(other trust.File) bool { return other.Path == file.Path }):
			files = append(files, file)
		}
	}
	return files, nil
}

// NameOr returns the name in the plugin's manifest, or else fallback.
func (f Folder) NameOr(fallback string) (string, error) {
	manifest, err := f.Manifest()
	var name string
	if json.Unmarshal(manifest.keys["name"], &name) != nil {
		name = fallback
	}
	return name, err
}

// Name is the one in the plugin's manifest, else that of its folder or repository.
func (d *Download) Name() (string, error) {
	path := filepath.Join(d.Pin.URL[pathStart(d.Pin.URL):], d.Pin.Folder)
	return Folder{Dir: d.Dir}.NameOr(filepath.Base(strings.TrimSuffix(path, ".git")))
}
