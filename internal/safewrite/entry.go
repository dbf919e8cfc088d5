package safewrite

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentrc/internal/paths"
)

// MaxSize is that of the largest file that is changed, which takes all of it in memory.
const MaxSize = 128 << 20

// Kind is the sort of thing that stands at a path.
type Kind int

// The kinds. All may find a Folder, but makes one only to hold a file.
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
	// Perm holds the bits that chmod sets. Load gives a file's, so that a private one stays so when it moves.
	Perm uint32
	// Source, for Restore alone, names a file that has the content. If Linkable, that very file may take the place.
	Source   string
	Linkable bool
}

// Equal compares kind and content.
func (e Entry) Equal(other Entry) bool {
	return e.Kind == other.Kind && bytes.Equal(e.Content, other.Content)
}

// adjustPerm gives a file's permissions the executable bits that the entry's kind calls for.
func (e Entry) adjustPerm(perm uint32) uint32 {
	switch {
	case (perm&0o100 != 0) == (e.Kind == Executable):
		return perm
	case e.Kind == Executable:
		return perm | 0o100 | perm&0o044>>2
	default:
		return perm &^ 0o111
	}
}

// KindOf is the kind of what has a mode.
func KindOf(mode fs.FileMode) Kind {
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
	info, err := Lstat(path)
	if info == nil {
		return Entry{}, err
	}
	entry := Entry{Kind: KindOf(info.Mode())}
	switch {
	case entry.Kind == Folder:
	case entry.Kind == Link:
		var target string
		target, err = os.Readlink(path)
		entry.Content = []byte(target)
	case !info.Mode().IsRegular():
		err = CheckRegular(path, info)
	default:
		entry.Perm = uint32(info.Mode().Perm())
		entry.Content, err = ReadWhole(path, path, info)
	}
	return entry, err
}

// ReadWhole reads a file that is to be changed, which errors call name.
func ReadWhole(name, path string, info fs.FileInfo) ([]byte, error) {
	if info.Size() > MaxSize {
		return nil, fmt.Errorf("%s is over %d MB; change it with a command such as sed", name, MaxSize>>20)
	}
	return os.ReadFile(path)
}

// Lstat describes what stands at path, or gives nil if nothing does. It follows no link on the way.
func Lstat(path string) (fs.FileInfo, error) {
	if dir := filepath.Dir(path); paths.Resolve(dir) != dir {
		return nil, nil
	}
	info, err := os.Lstat(path)
	if paths.IsAbsent(err) {
		return nil, nil
	}
	return info, err
}
