// Package statefile keeps small state files that several agents may change at once.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// File is a versioned JSON file that holds one T.
type File[T any] struct {
	Path    string
	Version int
	// Secret makes each update private to the user, since a rewrite otherwise
	// keeps the file's mode, which a copy or a restore may have widened.
	Secret bool
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read returns the stored value, or the zero T if there is no file.
func (f File[T]) Read() (T, error) {
	content, err := readIfPresent(f.Path)
	if err != nil {
		var none T
		return none, err
	}
	stored, err := f.decode(content)
	return stored.Data, err
}

// Update changes the stored value under a lock. If change fails, or the file
// cannot be understood, the file is left as it is.
func (f File[T]) Update(change func(*T) error) error {
	return Rewrite(f.Path, func(old []byte) ([]byte, error) {
		stored, err := f.decode(old)
		if err != nil {
			return nil, err
		}
		if f.Secret {
			if err := os.Chmod(f.Path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		if err := change(&stored.Data); err != nil {
			return nil, err
		}
		content, err := json.MarshalIndent(envelope[T]{f.Version, stored.Data}, "", "  ")
		return append(content, '\n'), err
	})
}

func (f File[T]) decode(content []byte) (envelope[T], error) {
	var stored envelope[T]
	if len(content) == 0 {
		return stored, nil
	}
	// A newer format may not fit T; the version is decoded all the same.
	err := text.Unmarshal(content, &stored)
	if stored.Version > f.Version {
		return stored, NewerError(f.Path, stored.Version, f.Version)
	}
	if err != nil {
		return stored, fmt.Errorf("%s is damaged; repair or remove it: %w", f.Path, err)
	}
	return stored, nil
}

// NewerError refuses a file whose format is newer than this program knows.
func NewerError(path string, found, known int) error {
	return fmt.Errorf("%s has format version %d, but this agent reads up to %d; upgrade agent", path, found, known)
}

// Rewrite atomically replaces a file's content, under a lock, by what change
// makes of it. A missing file is empty and is created private. A link is kept.
func Rewrite(path string, change func(old []byte) ([]byte, error)) error {
	path = paths.Resolve(path)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer lock.Close()

	old, err := readIfPresent(path)
	if err != nil {
		return err
	}
	content, err := change(old)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(dir))
}

// lockFolder stands in for a lock on a file, which is itself replaced.
func lockFolder(dir string) (*flock.Flock, error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return lock, nil
}

const maxSize = 64 << 20

// ReadFile is os.ReadFile, but refuses what would hang the agent or fill its memory.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; move it away", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; move it away", path, maxSize>>20)
	}
	return os.ReadFile(path)
}

func readIfPresent(path string) ([]byte, error) {
	content, err := ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}
