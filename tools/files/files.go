// Package files holds the tools that read and change one file, and Several,
// on which a tool that changes several files builds.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/internal/suggest"
	"agentrc/tools"
)

// These bound the search of a crowded folder for a near name, and for one that looks the same.
const (
	maxNeighbours          = 5000
	maxLookAlikeNeighbours = 100_000
)

// maxPath is the longest that Linux opens. Resolving links takes time by the square of the length.
const maxPath = 4096

// Tools returns read_file, write_file and edit_file.
func Tools() []tools.Tool {
	changes := &changer{}
	return []tools.Tool{
		tools.New(tools.Spec{
			Name: tools.ReadTool,
			Kind: tools.KindRead,
			Description: "Read a text file or notebook, or look at an image. " +
				"Each line comes after its number and a tab, which are not part of the file.",
			Aliases: readAliases,
			Adapt:   adaptRead,
		}, prepareRead),
		tools.New(tools.Spec{
			Name: tools.WriteTool,
			Kind: tools.KindEdit,
			Description: "Create a file, with its folders, or replace all of its content. " +
				"To change part of a file, use edit_file.",
			Aliases: writeAliases,
			Adapt:   adaptWrite,
		}, changes.prepareWrite),
		tools.New(tools.Spec{
			Name:    tools.EditTool,
			Example: `{"path": "...", "old_string": "...", "new_string": "..."}`,
			Kind:    tools.KindEdit,
			Description: "Replace old_string with new_string in a file. Copy old_string exactly, " +
				"with enough around it to occur once, or set replace_all. " +
				"For several changes give edits instead: all land or none.",
			Aliases: editAliases,
			Adapt:   adaptEdit,
		}, changes.prepareEdit),
	}
}

// Target is the file or folder that a call names.
type Target struct {
	// Path is absolute and clean: the path to list in the call's effects.
	Path string
	// Real is Path with its links resolved.
	Real string
	// Name is Path as it is shown.
	Name string
	env  *tools.Env
	// respelled is set if the model gave a name that only looks like Name.
	respelled bool
}

// NewTarget locates a path from the model or, if nothing is there, the one that looks the same.
func NewTarget(env *tools.Env, path string) (Target, error) {
	target, err := exactTarget(env, path)
	if err != nil {
		return Target{}, err
	}
	found := Respell(env, target.Path)
	if found == target.Path {
		return target, nil
	}
	target, err = exactTarget(env, found)
	target.respelled = true
	return target, err
}

func exactTarget(env *tools.Env, path string) (Target, error) {
	if strings.Contains(path, "\x00") {
		return Target{}, errors.New("path holds a NUL byte")
	}
	if path == "" {
		return Target{}, errors.New("path is empty")
	}
	if len(path) > maxPath {
		return Target{}, fmt.Errorf("path is longer than %d bytes", maxPath)
	}
	abs := env.Abs(path)
	return Target{Path: abs, Real: paths.Resolve(abs), Name: env.Show(abs), env: env}, nil
}

// stat fails if a link has been turned elsewhere since the call was judged.
func (t Target) stat() (fs.FileInfo, error) {
	if paths.Resolve(t.Path) != t.Real {
		return nil, fmt.Errorf("a link on the way to %s has just changed; make the call again", t.Name)
	}
	return os.Stat(t.Real)
}

// Find describes the target, which must be a folder or a regular file. For a
// missing one the error suggests a near name that is not hidden.
func (t Target) Find(hidden func(string) bool) (fs.FileInfo, error) {
	info, err := t.stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, t.missing(hidden)
	case err != nil:
		return nil, err
	case info.IsDir():
		return info, nil
	}
	return info, safewrite.CheckRegular(t.Name, info)
}

func (t Target) missing(hidden func(string) bool) error {
	if err := LookAlikeError(t.env, t.Path); err != nil {
		return fmt.Errorf("%s does not exist: %w", t.Name, err)
	}
	if near := nearName(t.Path); near != "" && (hidden == nil || !hidden(near)) {
		return fmt.Errorf("%s does not exist; did you mean %s?", t.Name, t.env.Show(near))
	}
	const advice = `list_files with a pattern finds a file by name, and "." is the current folder`
	return fmt.Errorf("%s does not exist; %s", t.Name, advice)
}

// nearName mends the first part of path that does not exist, if that gives a path that does.
func nearName(path string) string {
	dir, name, rest := filepath.Dir(path), filepath.Base(path), ""
	for dir != "/" && !exists(dir) {
		dir, name, rest = filepath.Dir(dir), filepath.Base(dir), filepath.Join(name, rest)
	}
	nearest, found := suggest.Nearest(name, neighbours(dir, maxNeighbours))
	if near := filepath.Join(dir, nearest, rest); found && exists(near) {
		return near
	}
	return ""
}

func exists(path string) bool { return fingerprint.At(path).Exists() }

// Open opens a regular file for reading. It cannot hang on a pipe that has taken the file's place.
func Open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
