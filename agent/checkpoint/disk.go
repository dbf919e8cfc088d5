package checkpoint

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"agentrc/internal/fingerprint"
	"agentrc/internal/nofollow"
	"agentrc/internal/paths"
)

const modeBits = 0o7777

// appendContent appends a file's bytes or a link's target to buffer. It expects size bytes, and fails past limit.
func appendContent(buffer []byte, at nofollow.Path, k kind, size, limit int64) ([]byte, error) {
	if k == link {
		return at.AppendTarget(buffer)
	}
	return at.AppendContent(buffer, size, limit)
}

func kindOf(info *unix.Stat_t) kind {
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return file
	case unix.S_IFLNK:
		return link
	case unix.S_IFDIR:
		return folder
	default:
		return other
	}
}

// shapeOf is a state without its content.
func shapeOf(info *unix.Stat_t) State {
	state := State{kind: kindOf(info)}
	if state.kind == file || state.kind == folder {
		state.mode = uint16(info.Mode & modeBits)
	}
	if state.kind == file && info.Nlink > 1 {
		state.inode = info.Ino
	}
	return state
}

func kindAt(path string) kind { return read(path, -1).kind }

// found is what stands at a path now.
type found struct {
	State
	path string
	info unix.Stat_t
	// content is that of a link or a small file. Of other files, only the version is known.
	content []byte
	hashed  bool
}

// read looks at a path, following no link. It reads a file only up to limit.
func read(path string, limit int64) found {
	now := found{path: path}
	at, err := nofollow.Reach(path)
	if err == nil {
		defer at.Close()
		now.info, err = at.Stat()
	}
	if nofollow.Missing(err) {
		return now
	}
	now.State = shapeOf(&now.info)
	if now.hasContent() && now.info.Size <= limit {
		now.content, err = appendContent(nil, at, now.kind, now.info.Size, limit)
		now.hashed = err == nil
	}
	switch {
	case now.hashed:
		now.id = idOf(now.content)
	case now.kind == file:
		now.id = versionOf(&now.info)
	case now.kind == other:
		now.State = now.unsaved()
	}
	return now
}

// unsaved is the state of what cannot be saved.
func (f *found) unsaved() State {
	return State{kind: other, id: strconv.FormatUint(uint64(fingerprint.Of(&f.info).Hash()), 16)}
}

// look reads a path and saves nothing. If the content is that of one of the known states, it gets that one's id.
func (s *Store) look(path string, known ...State) found {
	now := read(path, s.limits.hashed)
	if now.info.Nlink == 2 && s.objects.shares(now.id, path) {
		now.inode = 0 // the other name is the store's
	}
	for _, state := range known {
		if state.id == now.id {
			return now
		}
	}
	for _, state := range known {
		if now.kind == file && state.kind == file && s.holds(path, now.id, state.id) {
			now.id, now.hashed = state.id, false
			break
		}
	}
	return now
}

// equal is State.same for a path's states that may name one content in different ways.
func (s *Store) equal(path string, a, b State) bool {
	if a.same(b) || a.kind != file || b.kind != file || a.mode != b.mode {
		return a.same(b)
	}
	savedA, savedB := s.objects.path(a.id), s.objects.path(b.id)
	return s.holds(savedA, a.id, b.id) || s.holds(savedB, b.id, a.id) || s.sameIndex(path, savedA, savedB)
}

// holds reports whether the file at path, which has one id, has the content that another names.
func (s *Store) holds(path, own, id string) bool {
	switch {
	case isVersion(id):
		return sameBytes(path, s.objects.path(id))
	case isVersion(own):
		return read(path, s.limits.target).id == id
	default:
		return false
	}
}

func sameBytes(pathA, pathB string) bool {
	a, errA := os.Open(pathA)
	b, errB := os.Open(pathB)
	defer a.Close()
	defer b.Close()
	infoA, _ := a.Stat()
	infoB, _ := b.Stat()
	if errors.Join(errA, errB) != nil || infoA == nil || infoB == nil || infoA.Size() != infoB.Size() {
		return false
	}
	pieceA, pieceB := make([]byte, batchSize), make([]byte, batchSize)
	for left := infoA.Size(); left > 0; left -= batchSize {
		size := min(left, batchSize)
		_, errA = io.ReadFull(a, pieceA[:size])
		_, errB = io.ReadFull(b, pieceB[:size])
		if errA != nil || errB != nil || !bytes.Equal(pieceA[:size], pieceB[:size]) {
			return false
		}
	}
	return true
}

// capture returns the state of a path, and saves a copy of its content.
func (s *Store) capture(path string) (State, error) {
	now := s.look(path)
	if now.hasContent() && (now.info.Size > s.limits.target || s.private(path)) {
		return now.unsaved(), nil
	}
	err := s.objects.copy(&now, s.hasRoom)
	if errors.Is(err, os.ErrPermission) && unix.Access(path, unix.R_OK) != nil {
		return now.unsaved(), nil //nolint:nilerr // undo names what is unreadable as not covered
	}
	return now.State, err
}

// private reports whether a path is in the agent's own data, which holds
// credentials and the store itself. A workspace that lies there is not.
func (s *Store) private(path string) bool {
	data, workspace := s.mirror.dataDir(), s.dirs.Workspace
	if paths.Within(data, workspace) && paths.Within(workspace, path) {
		return false
	}
	return paths.Within(data, path)
}
