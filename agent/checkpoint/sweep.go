package checkpoint

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
)

// Session is a saved session, as a sweep knows it.
type Session struct {
	// Log is the path of its log, in its own folder.
	Log string
	// Workspace is empty if that cannot be told.
	Workspace string
}

// Sweep removes the contents that only the deleted sessions had saved, in whatever workspace, and the mirror's
// copy of a workspace that has no session left. Other sessions may run meanwhile, and may lie in any folder.
// remaining are those beside the deleted ones, which may be forks or copies of them.
func Sweep(dirs paths.Dirs, deleted, remaining []Session) (err error) {
	sweeps := map[string]*sweep{}
	of := func(workspace string) *sweep {
		dirs.Workspace = workspace
		return sweeps[dirs.StateDir()]
	}
	gone := map[string]bool{}
	for _, session := range deleted {
		gone[claimName(filepath.Dir(session.Log))] = true
	}
	// A session whose workspace has moved has claims in the stores of both places.
	parent := filepath.Dir(dirs.StateDir())
	workspaces, _ := os.ReadDir(parent) // there are none before the first change
	for _, workspace := range workspaces {
		state := filepath.Join(parent, workspace.Name())
		sweeps[state] = &sweep{store: filepath.Join(state, storeFolder), gone: gone, ids: idSet{}}
	}
	for _, session := range deleted {
		if s := of(session.Workspace); s != nil {
			s.affected = true
		}
	}
	var unplaced []Session
	for _, session := range remaining {
		if session.Workspace == "" {
			unplaced = append(unplaced, session)
		} else if s := of(session.Workspace); s != nil {
			s.sessions = append(s.sessions, session)
		}
	}
	for _, s := range sweeps {
		err = errors.Join(err, s.run(unplaced))
	}
	return err
}

// sweep is the work on one store.
type sweep struct {
	store string
	// gone has the names of the deleted sessions' claims.
	gone map[string]bool
	// affected is set if one of them has used the store.
	affected bool
	sessions []Session
	// ids are the objects to remove.
	ids idSet
	idReader
}

func (s *sweep) run(unplaced []Session) error {
	dropped, others, err := s.lists()
	if err != nil || len(dropped) == 0 && !s.affected {
		return err
	}
	if len(dropped) > 0 {
		if err := s.free(dropped, slices.Concat(s.sessions, unplaced)); err != nil {
			return err
		}
	}
	inUse := func(list string) bool {
		return !strings.HasPrefix(filepath.Base(list), olderPrefix) && !isExpired(list)
	}
	if len(s.sessions) > 0 || slices.ContainsFunc(others, inUse) {
		return nil
	}
	return s.removeMirror()
}

// lists returns the paths of the deleted sessions' claims, and of the others.
func (s *sweep) lists() (dropped, others []string, err error) {
	dir := filepath.Join(s.store, claimsFolder)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); s.gone[entry.Name()] {
			dropped = append(dropped, path)
		} else {
			others = append(others, path)
		}
	}
	return dropped, others, unlessMissing(err)
}

// isExpired reports whether all that a list claims has outlived its time, as after its session was deleted by hand.
func isExpired(list string) bool {
	info, err := os.Lstat(list)
	return err == nil && time.Since(info.ModTime()) > contentAge
}

func (s *sweep) free(dropped []string, sessions []Session) error {
	for _, list := range dropped {
		if err := s.eachID(list, func(id []byte) { s.ids[string(id)] = true }); err != nil {
			return err
		}
	}
	for _, session := range sessions {
		if err := s.handOver(session); err != nil {
			return err
		}
	}
	folder, err := os.Open(filepath.Join(s.store, claimsFolder))
	if err != nil {
		return err
	}
	defer folder.Close()
	defer lock(folder, unix.LOCK_EX)()
	_, others, err := s.lists()
	for _, list := range others {
		if len(s.ids) > 0 && !isExpired(list) {
			err = errors.Join(err, s.eachID(list, func(id []byte) { delete(s.ids, string(id)) }))
		}
	}
	if err != nil {
		return err
	}
	for id := range s.ids {
		err = errors.Join(err, unlessMissing(os.Remove(filepath.Join(s.store, objectFolder, id))))
	}
	for _, list := range dropped {
		err = errors.Join(err, unlessMissing(os.Remove(list)))
	}
	return err
}

// handOver gives a session the claims to what its log mentions, as a fork's does.
func (s *sweep) handOver(session Session) error {
	mentioned := idSet{}
	err := s.eachID(session.Log, func(id []byte) {
		if s.ids[string(id)] {
			mentioned[string(id)] = true
		}
	})
	if err != nil || len(mentioned) == 0 {
		return err
	}
	list, err := openClaims(s.store, filepath.Dir(session.Log))
	if err != nil {
		return err
	}
	_, err = list.WriteString(strings.Join(slices.Collect(maps.Keys(mentioned)), "\n") + "\n")
	return errors.Join(err, list.Close())
}

// removeMirror harms no process that uses the copy, since that keeps it open.
func (s *sweep) removeMirror() error {
	entries, err := os.ReadDir(s.store)
	err = unlessMissing(err)
	for _, entry := range entries {
		if entry.Name() == indexName || strings.HasPrefix(entry.Name(), packPrefix) {
			err = errors.Join(err, unlessMissing(os.Remove(filepath.Join(s.store, entry.Name()))))
		}
	}
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
