package lsp

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/fingerprint"
)

const (
	maxFiles     = 300_000
	sitePackages = "lib/*/site-packages"
)

// snapshot holds the fingerprints of a workspace's files. Unlike a search
// it takes in those that git ignores, for generated code is compiled too.
type snapshot map[string]fingerprint.Fingerprint

func scan(ctx context.Context, root string, expected int) (snapshot, error) {
	s := make(snapshot, expected)
	return s, s.add(ctx, root, true)
}

func (s snapshot) add(ctx context.Context, dir string, top bool) error {
	entries, _ := os.ReadDir(dir) // a server cannot read it either
	// These mark build caches and Python environments.
	isMarker := func(e fs.DirEntry) bool { return e.Name() == "CACHEDIR.TAG" || e.Name() == "pyvenv.cfg" }
	if !top && slices.ContainsFunc(entries, isMarker) {
		s.addPackages(dir, sitePackages)
		return nil
	}
	if len(s)+len(entries) > maxFiles {
		return fmt.Errorf("the workspace has over %d files, too many to keep a language server up to date; "+
			"start in a smaller folder", maxFiles)
	}
	for _, entry := range entries {
		name, path := entry.Name(), strings.TrimSuffix(dir, "/")+"/"+entry.Name()
		switch {
		case !entry.IsDir():
			s[path] = fingerprint.At(path)
		case name == ".venv":
			s.addPackages(path, sitePackages)
		case name[0] == '.' || name == "__pycache__":
		case name == "node_modules":
			s[path] = fingerprint.At(path)
			s.addPackages(path, "@*")
		default:
			if err := s.add(ctx, path, false); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// addPackages stamps only the folders that hold packages, which change when one comes or goes.
func (s snapshot) addPackages(dir, pattern string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is right
	for _, name := range names {
		s[dir+"/"+name] = fingerprint.At(dir + "/" + name)
	}
}

// readsOnlyAtStart reports whether path is such a folder, of the server's language, or a build script.
func (s Server) readsOnlyAtStart(path string) bool {
	switch filepath.Base(path) {
	case "site-packages":
		return s.serves(".py")
	case "build.rs": // rust-analyzer would not notice that it has begun to fail
		return s.serves(".rs")
	}
	nodeModules := filepath.Base(path) == "node_modules" || filepath.Base(filepath.Dir(path)) == "node_modules"
	return nodeModules && (s.serves(".ts") || s.serves(".js"))
}

// since lists what has happened to the files that are not hidden.
func (s snapshot) since(old snapshot, hidden func(string) bool) (events []fileEvent) {
	add := func(path string, kind int) {
		if !hidden(path) {
			events = append(events, fileEvent{uriOf(path), kind})
		}
	}
	for path := range old {
		if _, kept := s[path]; !kept {
			add(path, fileDeleted)
		}
	}
	for path, now := range s {
		if then, known := old[path]; !known {
			add(path, fileCreated)
		} else if then != now {
			add(path, fileChanged)
		}
	}
	return events
}
