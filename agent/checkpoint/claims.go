package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
)

const (
	// claimsFolder lies in a store. It has a file for each session, wherever that is kept,
	// with a line for each object that the session has saved.
	claimsFolder = "claims"
	// olderPrefix starts the name of the list of what a store held before it had claims. Nobody knows whose that is.
	olderPrefix = "older-"
)

func claimName(sessionDir string) string { return idOf([]byte(paths.Resolve(sessionDir))) }

// claims adds to the list of the present session. It is safe for concurrent use.
type claims struct {
	store string

	mu      sync.Mutex // guards what follows
	session string
	// folder and list are opened for the first object.
	folder, list *os.File
}

// use changes to the session whose folder is dir, or to none.
func (c *claims) use(dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.list != nil {
		_ = errors.Join(c.list.Close(), c.folder.Close())
	}
	c.session, c.folder, c.list = dir, nil, nil
}

// add claims an object before it is saved. So a sweep either sees the claim, or is
// over by then. If the disk has no room for it, there is still the session's log.
func (c *claims) add(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session == "" || c.open() != nil {
		return
	}
	defer lock(c.folder, unix.LOCK_SH)()
	_, _ = c.list.WriteString(id + "\n")
}

func (c *claims) open() error {
	if c.list != nil {
		return nil
	}
	if err := claimOlder(c.store); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Join(c.store, claimsFolder))
	if err != nil {
		return err
	}
	list, err := openClaims(c.store, c.session)
	if err != nil {
		return errors.Join(err, folder.Close())
	}
	c.folder, c.list = folder, list
	return nil
}

func openClaims(store, sessionDir string) (*os.File, error) {
	path := filepath.Join(store, claimsFolder, claimName(sessionDir))
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// lock waits for a lock, on a file system that has them.
func lock(file *os.File, how int) (unlock func()) {
	_ = unix.Flock(int(file.Fd()), how)
	return func() { _ = unix.Flock(int(file.Fd()), unix.LOCK_UN) }
}

// claimOlder lists, once, the objects that a store holds already.
func claimOlder(store string) error {
	// Adopt brings in the lists of other stores, so each has a name of its own.
	path := filepath.Join(store, claimsFolder, olderPrefix+idOf([]byte(store)))
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(store, objectFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(entry.Name() + "\n")
	}
	return writeWhole(path, strings.NewReader(list.String()))
}
