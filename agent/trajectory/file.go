package trajectory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// File is a place that can take a trajectory.
type File struct{ path string }

// Reserve finds out now whether path, which is absolute, can be written later. It leaves nothing there. Links
// are resolved now, so that a link that the run puts in the file's place is not followed.
func Reserve(path string) (File, error) {
	if err := checkReplaceable(path); err != nil {
		return File{}, err
	}
	file := File{paths.Resolve(path)}
	pending, err := file.begin()
	if err != nil {
		return File{}, err
	}
	return file, pending.Cleanup()
}

// checkReplaceable keeps a slip such as "agent run --trajectory-out work.lua" from destroying a file.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name one, such as trajectory.json", path)
	}
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	head, err := io.ReadAll(io.LimitReader(old, 4<<10))
	if err == nil && len(head) > 0 && !bytes.Contains(head, []byte(`"ATIF-v`)) {
		return fmt.Errorf("%s holds something other than a trajectory; remove it, or name another file", path)
	}
	return err
}

func (f File) begin() (*renameio.PendingFile, error) {
	dir := filepath.Dir(f.path)
	pending, err := renameio.NewPendingFile(f.path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600))
	// The temporary file's name would confuse the user, so it is left out of the error.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot write in %s: %w", dir, failure.Err)
	}
	return pending, err
}

// Write replaces the file atomically with one that only its owner can read.
func (f File) Write(trajectory *Trajectory) error {
	// The run may have cleaned the folder away.
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	pending, err := f.begin()
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := text.NewEncoder(pending).Encode(trajectory); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
