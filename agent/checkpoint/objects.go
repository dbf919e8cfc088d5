package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/fingerprint"
)

const (
	objectFolder = "objects"
	// idBytes is how much of a SHA-256 names a content.
	idBytes = 20
	// versionPrefix starts an id that is no hash of the content.
	versionPrefix = "00000000"
)

var errLost = errors.New("the saved content is gone")

// objects is the folder of the contents that changes mention. A small one is named by its hash. A large one is named
// by its version, so that it need not be read, and may be a hard link to a file that was removed.
type objects struct {
	dir string
	// claims hears of each content before it is saved.
	claims *claims
}

func idOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:idBytes])
}

// versionOf changes with each write to a file, but not when it is renamed or linked.
func versionOf(info *unix.Stat_t) string {
	return versionPrefix + idOf(fmt.Append(nil, info.Ino, info.Size, info.Mtim.Nano()))[len(versionPrefix):]
}

func isID(id string) bool { return len(id) == 2*idBytes && isHex(id) }

func isHex(text string) bool {
	return len(text) >= 2*idBytes && strings.Trim(text, "0123456789abcdef") == ""
}

func isVersion(id string) bool { return strings.HasPrefix(id, versionPrefix) }

func (o objects) path(id string) string { return filepath.Join(o.dir, id) }

// reuse reports whether a content is saved, and notes for the pruner and the sweep that it is needed.
// A power cut can leave a file short. If a pruner takes it meanwhile, Chtimes fails.
func (o objects) reuse(id string, size int64) bool {
	o.claims.add(id)
	modified := time.Now()
	if isVersion(id) {
		modified = time.Time{} // that time is part of the version
	}
	info, err := os.Lstat(o.path(id))
	return err == nil && info.Size() == size && os.Chtimes(o.path(id), time.Now(), modified) == nil
}

func (o objects) put(content []byte) (string, error) {
	id := idOf(content)
	if o.reuse(id, int64(len(content))) {
		return id, nil
	}
	return id, writeWhole(o.path(id), bytes.NewReader(content))
}

// copy saves a content so that no write to its file can reach it. room may refuse the bytes that this takes.
func (o objects) copy(now *found, room func(size int64) error) error {
	if !now.hasContent() || o.reuse(now.id, now.info.Size) && !o.shares(now.id, now.path) {
		return nil
	}
	if err := room(now.info.Size); err != nil {
		return err
	}
	if now.hashed {
		return writeWhole(o.path(now.id), bytes.NewReader(now.content))
	}
	// Within one tick of the clock, the next write would leave the version as it is.
	if !fingerprint.Of(&now.info).Settled() {
		defer time.Sleep(fingerprint.Tick)
	}
	source, err := os.OpenFile(now.path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeWhole(o.path(now.id), io.LimitReader(source, now.info.Size))
}

// link saves a file that is about to lose its name, at no cost. It reports whether the object is new.
func (o objects) link(now *found) (made bool, err error) {
	if o.reuse(now.id, now.info.Size) {
		return false, nil
	}
	if err := os.MkdirAll(o.dir, 0o700); err != nil {
		return false, err
	}
	err = os.Link(now.path, o.path(now.id))
	return err == nil, err
}

// shares reports whether an object is the very file at path.
func (o objects) shares(id, path string) bool {
	object, err := os.Lstat(o.path(id))
	if err != nil {
		return false
	}
	live, _ := os.Lstat(path)
	return os.SameFile(object, live)
}

// release removes an object if it is the very file at path, which has kept or regained its name.
func (o objects) release(id, path string) {
	if o.shares(id, path) {
		_ = os.Remove(o.path(id)) // else it only goes on sharing
	}
}

// get reads a content of up to limit bytes.
func (o objects) get(id string, limit int64) ([]byte, error) {
	if info, err := os.Lstat(o.path(id)); err == nil && info.Size() > limit {
		return nil, errTooLarge
	}
	content, err := os.ReadFile(o.path(id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !isVersion(id) && idOf(content) != id {
		return nil, errLost
	}
	return content, err
}

var errTooLarge = errors.New("the saved content is too large to show")

// writeWhole makes a private file appear complete or not at all. It does not
// wait for the disk, which would take longer than the call itself; readers check hashes.
func writeWhole(path string, content io.Reader) error {
	pending, err := createIn(filepath.Dir(path), "pending-")
	if err != nil {
		return err
	}
	_, err = io.Copy(pending, content)
	err = errors.Join(err, pending.Close())
	if err == nil {
		err = unix.Rename(pending.Name(), path)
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
