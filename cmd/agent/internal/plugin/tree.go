package plugin

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentrc/internal/diff"
	"agentrc/internal/paths"
)

const (
	maxFiles = 10_000
	maxBytes = 64 << 20
)

// Tree lists a plugin's files and links.
type Tree struct {
	dir   string
	files []treeFile
}

type treeFile struct {
	name   string
	isLink bool
	stat   unix.Stat_t
}

// Scan reads no content. It refuses a link that leads out, since no pin covers what is there.
func Scan(dir string) (Tree, error) {
	tree, size := Tree{dir: paths.Resolve(dir)}, int64(0)
	err := filepath.WalkDir(tree.dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, tree.dir+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		file := treeFile{name: name, isLink: entry.Type()&fs.ModeSymlink != 0}
		if err := unix.Lstat(path, &file.stat); err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
		size += file.stat.Size
		tree.files = append(tree.files, file)
		switch {
		case len(tree.files) > maxFiles || size > maxBytes:
			return fmt.Errorf("a plugin may have %d files and %d MiB, and this has more", maxFiles, maxBytes>>20)
		case !file.isLink && !entry.Type().IsRegular():
			return fmt.Errorf("%q is not a regular file", name)
		case file.isLink && !paths.Within(tree.dir, paths.Resolve(path)):
			return fmt.Errorf("%q is a link that leads out of the plugin", name)
		}
		return nil
	})
	return tree, err
}

// stamps changes with any write to any file, even one that sets its time back.
func (t Tree) stamps() string {
	var all []byte
	for _, file := range t.files {
		all = fmt.Appendln(all, file.name, file.stat.Ino, file.stat.Size, file.stat.Mtim.Nano(), file.stat.Ctim.Nano())
	}
	return digest(all)
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Contents holds each file of a plugin as a reader is shown it, by its name.
type Contents map[string]string

// ReadContents reads all of a folder.
func ReadContents(dir string) (Contents, error) {
	tree, err := Scan(dir)
	if err != nil {
		return nil, err
	}
	return tree.Read()
}

// Read reads the files.
func (t Tree) Read() (Contents, error) {
	contents := Contents{}
	for _, file := range t.files {
		shown, err := show(filepath.Join(t.dir, file.name), file.isLink)
		if err != nil {
			return nil, err
		}
		contents[file.name] = shown
	}
	return contents, nil
}

func show(path string, isLink bool) (string, error) {
	if isLink {
		target, err := os.Readlink(path)
		return fmt.Sprintf("(a link to %q)\n", target), err
	}
	content, err := os.ReadFile(path)
	// A shell reads past a later NUL, so only one in the first line makes a file binary.
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	isImage := bytes.HasPrefix(content, []byte("\x89PNG"))
	if bytes.IndexByte(firstLine, 0) >= 0 || isImage && filepath.Ext(path) == ".png" {
		return fmt.Sprintf("(binary, %d bytes, SHA-256 %s)\n", len(content), digest(content)), err
	}
	return string(content), err
}

// Listing is all the files in one text.
func (c Contents) Listing() (listing []byte) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		listing = fmt.Appendf(listing, "==> %q, %d bytes\n%s\n", name, len(c[name]), c[name])
	}
	return listing
}

// Diff shows what has changed since an earlier version, which may be nil.
// What runs by itself comes last, so that it is on the screen when the question is.
func (c Contents) Diff(earlier Contents) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c)), maps.Keys(earlier))
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	var text strings.Builder
	for _, name := range slices.Compact(names) {
		if earlier[name] != c[name] {
			text.WriteString(diff.Unified(name, name, earlier[name], c[name]))
		}
	}
	return text.String()
}

func rank(name string) int {
	top, _, _ := strings.Cut(name, "/")
	return slices.Index([]string{".claude-plugin", "lua", "hooks", "hooks.json", ".mcp.json", "init.lua"}, top)
}
