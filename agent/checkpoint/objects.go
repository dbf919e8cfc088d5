package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	objectFolder = "objects"
	// idBytes is how much of a SHA-256 names a content.
	idBytes = 20
)

var errLost = errors.New("the saved content is gone")

// objects is the folder of the contents that changes mention, each named by
// its hash. A file's time says when it was last needed.
type objects string

func idOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:idBytes])
}

func isID(id string) bool { return len(id) == 2*idBytes && strings.Trim(id, "0123456789abcdef") == "" }

func (o objects) put(content []byte) (string, error) {
	id := idOf(content)
	path := filepath.Join(string(o), id)
	// A power cut can leave a file short. If a pruner takes it meanwhile, Chtimes fails.
	if info, err := os.Lstat(path); err == nil && info.Size() == int64(len(content)) {
		if err := os.Chtimes(path, time.Time{}, time.Now()); err == nil {
			return id, nil
		}
	}
	return id, writeWhole(path, content)
}

func (o objects) get(id string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(string(o), id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && idOf(content) != id {
		return nil, errLost
	}
	return content, err
}

// writeWhole makes a private file appear complete or not at all. It does not
// wait for the disk, which would take longer than the call itself; readers check hashes.
func writeWhole(path string, content []byte) error {
	pending, err := createIn(filepath.Dir(path), "pending-")
	if err != nil {
		return err
	}
	_, err = pending.Write(content)
	err = errors.Join(err, pending.Close())
	if err == nil {
		err = os.Rename(pending.Name(), path)
	}
	if err != nil {
		_ = os.Remove(pending.Name())
	}
	return err
}

// createIn makes a private file with a new name, and its folder if need be.
func createIn(dir, prefix string) (*os.File, error) {
	created, err := os.CreateTemp(dir, prefix)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(dir, 0o700)
		if err == nil {
			return os.CreateTemp(dir, prefix)
		}
	}
	return created, err
}
