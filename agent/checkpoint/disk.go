package checkpoint

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
)

const (
	modeBits = 0o7777
	// openFlags keep a link or a pipe that has taken a file's place from being followed or waited for.
	openFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_CLOEXEC
)

// spot is a name in an open folder. Working on spots means that no link, even
// one that appears meanwhile, leads a read or a write elsewhere.
type spot struct {
	dir  int
	name string
}

// reach opens the folder of an absolute path, following no link. Close the result.
func reach(path string) (spot, error) {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return spot{}, fs.ErrInvalid
	}
	dir, err := unix.Open("/", searchOnly|unix.O_CLOEXEC, 0)
	for name := range strings.FieldsFuncSeq(filepath.Dir(path), func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		above := dir
		dir, err = unix.Openat(above, name, searchOnly|unix.O_DIRECTORY|openFlags, 0)
		_ = unix.Close(above)
	}
	return spot{dir, filepath.Base(path)}, err
}

func (p spot) close() { _ = unix.Close(p.dir) }

func (p spot) stat() (info unix.Stat_t, err error) {
	err = unix.Fstatat(p.dir, p.name, &info, unix.AT_SYMLINK_NOFOLLOW)
	return info, err
}

// read appends a file's bytes or a link's target to buffer. It expects size
// bytes, and fails past limit.
func (p spot) read(buffer []byte, k kind, size, limit int64) ([]byte, error) {
	start := len(buffer)
	if k == link {
		buffer = slices.Grow(buffer, unix.PathMax)
		n, err := unix.Readlinkat(p.dir, p.name, buffer[start:cap(buffer)])
		return buffer[:start+max(n, 0)], err
	}
	fd, err := unix.Openat(p.dir, p.name, unix.O_RDONLY|openFlags, 0)
	if err != nil {
		return buffer, err
	}
	defer func() { _ = unix.Close(fd) }()
	for buffer = slices.Grow(buffer, int(size)+1); ; buffer = slices.Grow(buffer, 1) {
		n, err := unix.Read(fd, buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+max(n, 0)]
		switch got := int64(len(buffer) - start); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return buffer[:start], err
		case got > limit:
			return buffer[:start], unix.EFBIG
		case n == 0 || got == size && len(buffer) < cap(buffer):
			return buffer, nil
		}
	}
}

// missing reports whether an error means that nothing is there, as below a link or a file.
func missing(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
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
	state, _ := look(path, -1)
	return state.kind
}

// look reads what stands at a path, all but its id. A file past limit is other.
func look(path string, limit int64) (State, []byte) {
	p, err := reach(path)
	var info unix.Stat_t
	if err == nil {
		defer p.close()
		info, err = p.stat()
	}
	if missing(err) {
		return State{}, nil
	}
	state := shapeOf(&info)
	if state.kind == folder {
		return state, nil
	}
	if state.hasContent() && info.Size <= limit {
		if content, err := p.read(nil, state.kind, info.Size, limit); err == nil {
			return state, content
		}
	}
	return State{kind: other, id: strconv.FormatUint(stampOf(&info), 16)}, nil
}

// peek returns the state of a path, and saves nothing.
func (s *Store) peek(path string) State {
	state, content := look(path, s.limits.target)
	if state.hasContent() {
		state.id = idOf(content)
	}
	return state
}

// capture returns the state of a path, and saves its content.
func (s *Store) capture(path string) (_ State, err error) {
	limit := s.limits.target
	if s.private(path) {
		limit = -1
	}
	state, content := look(path, limit)
	if state.hasContent() {
		state.id, err = s.objects.put(content)
	}
	return state, err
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
