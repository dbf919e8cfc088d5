package plugin

import (
	"errors"
	"os"
	"path/filepath"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/statefile"
)

// Why a pin has no copy that may run.
var (
	ErrMissing  = errors.New("is not installed")
	ErrTampered = errors.New("has been changed since it was installed")
)

// Store holds a copy of each installed commit. A copy is never updated in place.
type Store struct {
	Dirs     paths.Dirs
	Launcher *proc.Launcher
}

// root lies in the config folder, which the policy and the sandbox guard, but whose files a skill may read.
func (s Store) root() string { return filepath.Join(s.Dirs.ConfigDir, "plugins") }

func copyName(pin Pin) string { return pin.Name + "-" + digest([]byte(pin.Commit + pin.Folder))[:24] }

// Dir is where the pin's copy is, or would be. It has the plugin's name, by which some plugins import themselves.
func (s Store) Dir(pin Pin) string { return filepath.Join(s.root(), copyName(pin), pin.Name) }

// receipt says what a copy was when it was installed.
type receipt struct {
	Contents string `json:"contents"`
	// Stamps spares a start the reading of files that have not been touched.
	Stamps string `json:"stamps"`
}

func (s Store) receiptOf(pin Pin) statefile.File[receipt] {
	return statefile.File[receipt]{Path: filepath.Join(s.Dirs.DataDir, "plugins", copyName(pin)+".json"), Version: 1}
}

// Verify returns nil if the pin's copy is as it was installed.
func (s Store) Verify(pin Pin) error {
	installed, err := s.receiptOf(pin).Read()
	if err != nil {
		return err
	}
	tree, err := Scan(s.Dir(pin))
	switch {
	case installed.Contents == "" || paths.IsAbsent(err):
		return ErrMissing
	case err != nil:
		return ErrTampered
	case tree.stamps() == installed.Stamps:
		return nil
	}
	contents, err := tree.Read()
	if err != nil || digest(contents.Listing()) != installed.Contents {
		return ErrTampered
	}
	return nil
}

// Install makes a download the pin's copy. Until the receipt is written, the copy counts as missing.
func (s Store) Install(d *Download) error {
	if s.Verify(d.Pin) == nil {
		return nil
	}
	contents, err := ReadContents(d.Dir)
	if err != nil {
		return err
	}
	if err := s.Remove(d.Pin); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Dir(s.Dir(d.Pin)), 0o755); err != nil {
		return err
	}
	if err := os.Rename(d.Dir, s.Dir(d.Pin)); err != nil {
		return err
	}
	tree, err := Scan(s.Dir(d.Pin))
	if err != nil {
		return err
	}
	return s.receiptOf(d.Pin).Update(func(r *receipt) error {
		*r = receipt{Contents: digest(contents.Listing()), Stamps: tree.stamps()}
		return nil
	})
}

// Remove deletes the pin's copy.
func (s Store) Remove(pin Pin) error {
	if err := os.RemoveAll(s.receiptOf(pin).Path); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Dir(s.Dir(pin)))
}
