package checkpoint

import (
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

func kindAt(path string) kind {
	state, _ := readState(path, -1)
	return state.kind
}

// readState reads what stands at a path, all but its id. A file past limit is other.
func readState(path string, limit int64) (State, []byte) {
	p, err := nofollow.Reach(path)
	var info unix.Stat_t
	if err == nil {
		defer p.Close()
		info, err = p.Stat()
	}
	if nofollow.Missing(err) {
		return State{}, nil
	}
	state := shapeOf(&info)
	if state.kind == folder {
		return state, nil
	}
	if state.hasContent() && info.Size <= limit {
		if content, err := appendContent(nil, p, state.kind, info.Size, limit); err == nil {
			return state, content
		}
	}
	return State{kind: other, id: strconv.FormatUint(uint64(fingerprint.Of(&info).Hash()), 16)}, nil
}

// peek returns the state of a path, and saves nothing.
func (s *Store) peek(path string) State {
	state, content := readState(path, s.limits.target)
	if state.hasContent() {
		state.id = idOf(content)
	}
	return state
}

// capture returns the state of a path, and saves its content.
func (s *Store) capture(path string) (State, error) {
	state, _, err := s.captureContent(path)
	return state, err
}

// captureContent is capture, and also returns the content.
func (s *Store) captureContent(path string) (_ State, _ []byte, err error) {
	limit := s.limits.target
	if s.private(path) {
		limit = -1
	}
	state, content := readState(path, limit)
	if state.hasContent() {
		state.id, err = s.objects.put(content)
	}
	return state, content, err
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
