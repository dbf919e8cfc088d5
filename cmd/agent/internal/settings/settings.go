// Package settings reads and writes settings.json.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/jsonc"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/internal/text"
)

const settingsVersion = 1

const maxSettingsValues = 10_000

// File is the user's settings.json.
type File struct {
	Dirs paths.Dirs
	User *frontend.User
	Path string
	// Exists says whether it was there, and Options what it alone configures.
	Exists  bool
	Options config.Options

	// sources says what has set each option in the end.
	sources map[string]string
}

// Load applies the file to a new configuration.
func Load(dirs paths.Dirs, user *frontend.User, cfg *config.Config) (*File, error) {
	f := &File{Dirs: dirs, User: user, Path: filepath.Join(dirs.ConfigDir, "settings.json"), sources: cfg.Sources}
	content, err := statefile.ReadFile(f.Path)
	f.Exists = !errors.Is(err, fs.ErrNotExist)
	if err != nil && f.Exists {
		return nil, err
	}
	parsed, err := parseSettings(dirs.Show(f.Path), content)
	if err != nil {
		return nil, err
	}
	err = cfg.Set(parsed.settings...)
	f.Options = cfg.Options
	return f, err
}

// document is settings.json, with its comments and layout.
type document struct {
	tree     hujson.Value
	settings []config.Setting
}

func parseSettings(name string, content []byte) (document, error) {
	doc, err := jsonc.Parse(name, []byte(text.Decode(content)), maxSettingsValues)
	if err != nil {
		return document{}, err
	}
	object, ok := doc.Root.Value.(*hujson.Object)
	if !ok {
		return document{}, fmt.Errorf(`%s must hold one object, such as { "mode": "edit" }`, name)
	}
	file := document{tree: doc.Root}
	for _, member := range object.Members {
		setting := config.Setting{Name: jsonc.Key(member), Value: jsonc.Plain(member.Value), Source: doc.At(member.Name)}
		if setting.Name != "version" {
			file.settings = append(file.settings, setting)
			continue
		}
		var version int
		if err := json.Unmarshal(setting.Value, &version); err != nil {
			return document{}, fmt.Errorf("%s: version must be a whole number", setting.Source)
		}
		if version > settingsVersion {
			return document{}, statefile.NewerError(name, version, settingsVersion)
		}
	}
	return file, nil
}

// Save changes settings.json and keeps its comments.
func (f *File) Save(settings ...config.Setting) error {
	type operation struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	patch := []operation{{"add", "/version", text.JSON(settingsVersion)}}
	for _, setting := range settings {
		patch = append(patch, operation{"add", "/" + setting.Name, setting.Value})
	}
	name := f.Dirs.Show(f.Path)
	err := statefile.Rewrite(f.Path, func(old []byte) ([]byte, error) {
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
	f.User.Notifyf("Saved in %s.", name)
	for _, setting := range settings {
		if source := f.sources[setting.Name]; source != "" && !strings.HasPrefix(source, name) {
			f.User.Warnf("At the next start %s wins over the saved %s.", source, setting.Name)
		}
	}
	return nil
}
