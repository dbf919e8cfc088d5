// Package plugin fetches plugins, keeps their copies and their pins, and reads their folders. It runs none of them.
package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/internal/text"
	"agentrc/permissions/trust"
)

const (
	pinsVersion   = 1
	maxNameLength = 64
	commitLength  = 40
)

// Pin names one commit of a plugin.
type Pin struct {
	Name string `json:"-"`
	URL  string `json:"url"`
	// Folder is the plugin's place in the repository, if it is not the top.
	Folder string `json:"folder,omitempty"`
	// Rev is the branch or tag that an update follows. Without one, that is the default branch.
	Rev    string `json:"rev,omitempty"`
	Commit string `json:"commit"`
}

// SameSource reports whether two pins are versions of one plugin.
func (p Pin) SameSource(other Pin) bool { return p.URL == other.URL && p.Folder == other.Folder }

// Source says where the plugin comes from.
func (p Pin) Source() string {
	source := p.URL
	if p.Rev != "" {
		source += "@" + p.Rev
	}
	if p.Folder != "" {
		source += " (" + p.Folder + ")"
	}
	return source
}

// Short abbreviates the commit.
func (p Pin) Short() string { return p.Commit[:12] }

// check keeps what a project wrote from reaching a path or git's options.
func (p Pin) check() error {
	if len(p.Commit) != commitLength || !isHex(p.Commit) {
		return fmt.Errorf("commit must be %d hexadecimal digits, not %.50q", commitLength, p.Commit)
	}
	return errors.Join(CheckName(p.Name), p.checkSource())
}

func isHex(word string) bool { return word != "" && strings.Trim(word, "0123456789abcdef") == "" }

// CheckName refuses a name that cannot be part of a path or of a slash command.
func CheckName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	if name == "" || len(name) > maxNameLength || strings.Trim(name, allowed) != "" || name[0] == '.' || name[0] == '-' {
		return fmt.Errorf("%.80q cannot name a plugin; use up to %d letters, digits and hyphens", name, maxNameLength)
	}
	return nil
}

// PinFile is the user's or a project's plugins.json.
type PinFile struct {
	trust.File
	// Project is the folder that it configures, or empty for the user's own.
	Project string
	// Pins are in the order of their names.
	Pins      []Pin
	Untrusted bool
}

// ReadPins reads the pins of a project's folder, or with none the user's. A missing file has no content.
func ReadPins(dirs paths.Dirs, project string) (*PinFile, error) {
	path := filepath.Join(dirs.ConfigDir, "plugins.json")
	if project != "" {
		path = filepath.Join(project, ".agents", "plugins.json")
	}
	file, err := trust.Read(path)
	if err != nil && !paths.IsAbsent(err) {
		return nil, err
	}
	pins, err := parsePins(dirs.Show(path), file.Content)
	return &PinFile{File: trust.File{Path: path, Content: file.Content}, Project: project, Pins: pins}, err
}

type storedPins struct {
	Version int            `json:"version"`
	Plugins map[string]Pin `json:"plugins"`
}

func parsePins(name string, content []byte) ([]Pin, error) {
	if len(content) == 0 {
		return nil, nil
	}
	var stored storedPins
	// A newer format may not fit; the version is decoded all the same.
	err := text.Unmarshal(content, &stored)
	switch {
	case stored.Version > pinsVersion:
		return nil, statefile.NewerError(name, stored.Version, pinsVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged; repair or remove it: %w", name, err)
	case stored.Version != pinsVersion || stored.Plugins == nil:
		return nil, fmt.Errorf(`%s must have the form { "version": 1, "plugins": { "NAME": { ... } } }`, name)
	}
	var pins []Pin
	for _, key := range slices.Sorted(maps.Keys(stored.Plugins)) {
		pin := stored.Plugins[key]
		pin.Name = key
		if err := pin.check(); err != nil {
			return nil, fmt.Errorf("%s: plugin %.80q: %w", name, key, err)
		}
		pins = append(pins, pin)
	}
	return pins, nil
}

// Edit changes the pins on the disk, in one step, and returns the file's content before and after.
func (f *PinFile) Edit(change func(pins map[string]Pin)) (before, after []byte, err error) {
	err = statefile.Rewrite(f.Path, func(old []byte) ([]byte, error) {
		pins, err := parsePins(f.Path, old)
		if err != nil {
			return nil, err
		}
		stored := storedPins{pinsVersion, map[string]Pin{}}
		for _, pin := range pins {
			stored.Plugins[pin.Name] = pin
		}
		change(stored.Plugins)
		content, err := json.MarshalIndent(stored, "", "  ")
		content = append(content, '\n')
		before, after = old, content
		return after, err
	})
	return before, after, err
}
