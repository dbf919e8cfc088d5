// Package cachestore keeps what confined commands write to caches. Only one sandbox can use
// a slot of it at a time, so those of one repository take slots in turn.
package cachestore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
)

// Slot is a folder that one sandbox has to itself.
type Slot struct {
	Dir string

	lock *os.File
	// stop is nil for a temporary slot.
	stop    context.CancelFunc
	pruning sync.WaitGroup
}

func nameOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// Take returns the first of an owner's slots in store that is free.
func Take(store, owner string) (*Slot, error) {
	for i := 0; ; i++ {
		dir := filepath.Join(store, fmt.Sprintf("%s-%d", nameOf(owner), i))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		held, err := lock(dir)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			continue
		} else if err != nil {
			return nil, err
		}
		// This also fails if the disk has become read-only.
		if err := os.Chtimes(dir, time.Now(), time.Now()); err != nil {
			return nil, errors.Join(err, held.Close())
		}
		if _, err := os.Lstat(filepath.Join(dir, fullName)); err == nil {
			empty(dir)
		}
		ctx, stop := context.WithCancel(context.Background())
		slot := &Slot{Dir: dir, lock: held, stop: stop}
		slot.pruning.Go(func() { prune(ctx, store, maxBytes) })
		return slot, nil
	}
}

// temporaryPrefix starts the names of temporary slots, in the system's folder for such.
const temporaryPrefix = "agent-cache-"

// Temporary returns a slot that is not kept. If its run is killed, RemoveAbandoned removes it.
func Temporary() (*Slot, error) {
	RemoveAbandoned()
	dir, err := os.MkdirTemp("", temporaryPrefix)
	if err != nil {
		return nil, err
	}
	slot := &Slot{Dir: paths.Resolve(dir)}
	slot.lock, err = lock(dir)
	if err == nil { // else it works all the same
		_ = os.WriteFile(filepath.Join(dir, lockedName), nil, 0o600)
	}
	return slot, nil
}

// lockedName marks a temporary slot that was locked when it was made. So one that is free now was left by a kill.
const lockedName = "locked"

// RemoveAbandoned removes the temporary slots of this user's killed runs.
func RemoveAbandoned() {
	marks, _ := filepath.Glob(filepath.Join(os.TempDir(), temporaryPrefix+"*", lockedName))
	for _, mark := range marks {
		dir := filepath.Dir(mark)
		var info syscall.Stat_t
		if syscall.Lstat(dir, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFDIR || int(info.Uid) != os.Getuid() {
			continue
		}
		if held, err := lock(dir); err == nil {
			(&Slot{Dir: dir, lock: held}).Release()
		}
	}
}

func lock(dir string) (*os.File, error) {
	held, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, held.Close())
	}
	return held, nil
}

// Release frees the slot. Nothing may be running in its sandbox any more.
func (s *Slot) Release() {
	if s.stop == nil {
		_ = safewrite.RemoveTree(s.Dir)
		_ = s.lock.Close()
		return
	}
	s.stop()
	s.pruning.Wait()
	// A child that is being started may hold the descriptor for a moment.
	_ = syscall.Flock(int(s.lock.Fd()), syscall.LOCK_UN)
	_ = s.lock.Close()
}

// Layer makes the folder for the writes to one cache, and returns it. Beside it is room for an overlay's work.
func (s *Slot) Layer(cache string) (string, error) {
	upper := filepath.Join(s.Dir, nameOf(cache), "upper")
	if paths.Resolve(upper) != upper {
		return "", fmt.Errorf("a link has been put on the way to %s; remove it", upper)
	}
	if err := errors.Join(os.MkdirAll(upper, 0o700), os.Chmod(upper, 0o700)); err != nil {
		return "", err
	}
	dropOutdated(upper, cache)
	return upper, nil
}

// dropOutdated removes the copy of an index, such as pre-commit's database, that would hide the user's newer one.
func dropOutdated(upper, cache string) {
	entries, _ := os.ReadDir(upper) // what cannot be listed stays
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		ours, ourErr := entry.Info()
		theirs, theirErr := os.Lstat(filepath.Join(cache, entry.Name()))
		if ourErr == nil && theirErr == nil && theirs.ModTime().After(ours.ModTime()) {
			_ = os.Remove(filepath.Join(upper, entry.Name()))
		}
	}
}

// empty removes all in a folder. What stays only takes room.
func empty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		_ = safewrite.RemoveTree(filepath.Join(dir, entry.Name()))
	}
}
