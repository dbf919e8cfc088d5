package files

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentrc/internal/paths"
)

// Kind is the sort of thing that stands at a path.
type Kind int

// The kinds. A change may find a Folder, but makes one only to hold a file.
const (
	Absent Kind = iota
	Regular
	Executable
	Link
	Folder
)

// IsFile reports whether the kind is Regular or Executable.
func (k Kind) IsFile() bool { return k == Regular || k == Executable }

// IsLeaf reports whether the kind is a file or a link.
func (k Kind) IsLeaf() bool { return k.IsFile() || k == Link }

func (k Kind) String() string {
	return [...]string{"absent", "a file", "an executable file", "a link", "a folder"}[k]
}

// Entry is what stands at a path. The zero value is nothing.
type Entry struct {
	Kind Kind
	// Content is a file's bytes, or a link's target.
	Content []byte
	// perm goes along with a loaded file, so that a private one stays so when it moves.
	perm fs.FileMode
}

func (e Entry) equal(other Entry) bool {
	return e.Kind == other.Kind && bytes.Equal(e.Content, other.Content)
}

// mode gives a file's mode the executable bits that the entry's kind calls for.
func (e Entry) mode(mode fs.FileMode) fs.FileMode {
	switch {
	case kindOf(mode) == e.Kind:
		return mode
	case e.Kind == Executable:
		return mode | 0o100 | mode&0o044>>2
	default:
		return mode &^ 0o111
	}
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode&0o100 != 0:
		return Executable
	default:
		return Regular
	}
}

// Load reads what stands at an absolute, clean path. It follows no link: below
// one, as below a file, there is nothing.
func Load(path string) (Entry, error) {
	info, err := look(path)
	if info == nil {
		return Entry{}, err
	}
	entry := Entry{Kind: kindOf(info.Mode())}
	switch {
	case entry.Kind == Folder:
	case entry.Kind == Link:
		var target string
		target, err = os.Readlink(path)
		entry.Content = []byte(target)
	case !info.Mode().IsRegular():
		err = checkRegular(path, info)
	default:
		entry.perm = info.Mode().Perm()
		entry.Content, err = readWhole(path, path, info)
	}
	return entry, err
}

func readWhole(name, path string, info fs.FileInfo) ([]byte, error) {
	if info.Size() > maxChanged {
		return nil, fmt.Errorf("%s is over %d MB; change it with a command such as sed", name, maxChanged>>20)
	}
	return os.ReadFile(path)
}

// look describes what stands at path, or gives nil if nothing does.
func look(path string) (fs.FileInfo, error) {
	if dir := filepath.Dir(path); paths.Resolve(dir) != dir {
		return nil, nil
	}
	info, err := os.Lstat(path)
	if paths.IsAbsent(err) {
		return nil, nil
	}
	return info, err
}
