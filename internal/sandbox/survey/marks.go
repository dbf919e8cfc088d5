package survey

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/secretfile"
)

// mark is an entry whose name or type calls for a closer look.
type mark struct {
	path string
	kind markKind
	link bool
	// listing differs if the folder has been listed again.
	listing uint64
}

type markKind int

const (
	secret markKind = iota
	denied          // a glob of deny_dir matches it
	socket
	unlistable
	protected
	config
	configLink // a link inside a folder of configuration
	dotGit
	gitFolder
)

// folderTraits is what a folder's path says about what is in it.
type folderTraits struct {
	depth int
	// installed is set among a project's dependencies, which ship sample keys and their own configuration.
	installed                    bool
	inGit, inConfig, isProtected bool
}

var installedNames = []string{"node_modules", "site-packages"}

// finder picks the marks from a folder's entries.
type finder struct {
	bounds *confine.Bounds
	roots  []string
	// skipped folders are hidden whole.
	skipped []string
}

func newFinder(bounds *confine.Bounds, roots []string) finder {
	f := finder{bounds: bounds, roots: roots}
	for _, path := range slices.Concat(bounds.Secret, bounds.Denied) {
		f.skipped = append(f.skipped, paths.Resolve(path))
	}
	return f
}

// readInside reads a folder that commands are there to work in.
func (s finder) readInside(f *folder, entries []fs.DirEntry) (marks []mark, children []*folder) {
	isGit := isGitFolder(func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	})
	if isGit {
		marks = append(marks, mark{path: f.path, kind: gitFolder})
	}
	for _, entry := range entries {
		name, link, below := entry.Name(), entry.Type() == fs.ModeSymlink, f.folderTraits
		path := strings.TrimSuffix(f.path, "/") + "/" + name // filepath.Join would take a fifth of the time
		note := func(kind markKind) { marks = append(marks, mark{path: path, kind: kind, link: link}) }
		if len(s.bounds.DeniedGlobs) > 0 && s.bounds.MatchesDenied(path) {
			note(denied)
			continue
		}
		if strings.EqualFold(name, ".git") {
			note(dotGit)
			below.inGit = true
		}
		if !f.isProtected && !below.inGit && s.bounds.Protects(path) {
			note(protected)
			below.isProtected = true
		}
		if f.inConfig && link {
			note(configLink)
		}
		if !f.installed && !f.inGit {
			if at := s.bounds.ConfigAt(name); at != nil {
				note(config)
				below.inConfig = at[0] == name
			}
			if !entry.IsDir() && secretfile.IsName(name) {
				note(secret)
			}
		}
		if entry.Type() == fs.ModeSocket {
			note(socket)
		}
		bulk := isGit && f.inGit && (name == "objects" || name == "refs" || name == "logs" || name == "lfs")
		if entry.IsDir() && !bulk && !slices.Contains(s.skipped, path) {
			below.installed = below.installed || slices.Contains(installedNames, name)
			children = append(children, &folder{path: path, folderTraits: below})
		}
	}
	return marks, children
}

// readShown reads a folder near the top of one that commands may only read.
func (s finder) readShown(f *folder, entries []fs.DirEntry) (marks []mark, children []*folder) {
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(f.path, name)
		switch {
		case !entry.IsDir() && secretfile.IsName(name):
			marks = append(marks, mark{path: path, kind: secret, link: entry.Type() == fs.ModeSymlink})
		case entry.Type() == fs.ModeSocket:
			marks = append(marks, mark{path: path, kind: socket})
		case entry.IsDir() && name == ".git":
			marks = append(marks, mark{path: path, kind: dotGit})
		case entry.IsDir() && f.depth > 0 && name[0] != '.' && !slices.Contains(installedNames, name) &&
			!slices.Contains(s.skipped, path) && !slices.Contains(s.roots, path):
			children = append(children, &folder{path: path, folderTraits: folderTraits{depth: f.depth - 1}})
		}
	}
	return marks, children
}

// isGitFolder reports whether git may take a folder with these names for a repository's own.
func isGitFolder(has func(name string) bool) bool {
	return has("HEAD") && (has("commondir") || has("objects") && has("refs"))
}
