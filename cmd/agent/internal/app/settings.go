package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/agent/config"
	"agentrc/internal/jsonc"
	"agentrc/internal/statefile"
	"agentrc/internal/text"
)

const settingsVersion = 1

const maxSettingsValues = 10_000

func (a *App) settingsPath() string { return filepath.Join(a.Dirs.ConfigDir, "settings.json") }

// settingsFile is settings.json, with its comments and layout.
type settingsFile struct {
	tree     hujson.Value
	settings []config.Setting
}

func parseSettings(name string, content []byte) (settingsFile, error) {
	doc, err := jsonc.Parse(name, []byte(text.Decode(content)), maxSettingsValues)
	if err != nil {
		return settingsFile{}, err
	}
	object, ok := doc.Root.Value.(*hujson.Object)
	if !ok {
		return settingsFile{}, fmt.Errorf(`%s must hold one object, such as { "mode": "edit" }`, name)
	}
	file := settingsFile{tree: doc.Root}
	for _, member := range object.Members {
		setting := config.Setting{Name: jsonc.Key(member), Value: jsonc.Plain(member.Value), Source: doc.At(member.Name)}
		if setting.Name != "version" {
			file.settings = append(file.settings, setting)
			continue
		}
		var version int
		if err := json.Unmarshal(setting.Value, &version); err != nil {
			return settingsFile{}, fmt.Errorf("%s: version must be a whole number", setting.Source)
		}
		if version > settingsVersion {
			return settingsFile{}, statefile.NewerError(name, version, settingsVersion)
		}
	}
	return file, nil
}

func (a *App) loadSettings() error {
	content, err := statefile.ReadFile(a.settingsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	file, err := parseSettings(a.Dirs.Show(a.settingsPath()), content)
	if err != nil {
		return err
	}
	a.loaded = append(a.loaded, a.settingsPath())
	return a.Config.Set(file.settings...)
}

// saveSettings changes settings.json and keeps its comments.
func (a *App) saveSettings(settings ...config.Setting) error {
	type operation struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	patch := []operation{{"add", "/version", text.JSON(settingsVersion)}}
	for _, setting := range settings {
		patch = append(patch, operation{"add", "/" + setting.Name, setting.Value})
	}
	name := a.Dirs.Show(a.settingsPath())
	err := statefile.Rewrite(a.settingsPath(), func(old []byte) ([]byte, error) {
		file, err := parseSettings(name, old)
		if err != nil {
			return nil, err
		}
		if err := file.tree.Patch(text.JSON(patch)); err != nil {
			return nil, err
		}
		file.tree.Format()
		return file.tree.Pack(), nil
	})
	if err != nil {
		return err
	}
	a.notice("Saved in %s.", name)
	for _, setting := range settings {
		if source := a.Config.Sources[setting.Name]; source != "" && !strings.HasPrefix(source, name) {
			a.warn("At the next start %s wins over the saved %s.", source, setting.Name)
		}
	}
	return nil
}
