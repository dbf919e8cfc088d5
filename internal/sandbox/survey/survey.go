// Package survey finds what a sandbox made of mounts must hide or keep
// unchanged, which is whatever is on the disk now. It changes nothing.
package survey

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/sandbox/homeview"
)

// Limits on the search outside the roots, in folders.
const (
	maxShown = 3_000
	// grantedDepth reaches ~/code/owner/project/.env, if all of home is granted.
	grantedDepth = 3
	// besideDepth reaches ../project/api/.env.
	besideDepth = 2
)

// Kind says what a guard does to its path. Of two for one path, the later kind wins.
type Kind int

// The kinds of guard.
const (
	Frozen   Kind = iota // it can be read, but not changed, removed or renamed
	Replaced             // a frozen file with other content stands in for it
	Hidden               // it cannot be read either
)

// Guard is one thing that commands must be kept from.
type Guard struct {
	// Path has no links in it, but may be one.
	Path        string
	Kind        Kind
	Placeholder File
	// Marked names the settings for which Placeholder has marks.
	Marked []string
	// Version, unless zero, stays the same for as long as Path is the same file.
	Version uint64
}

// File is a file for the sandbox to make. Zeros follow Text up to Size.
type File struct {
	Text       string
	Size       int64
	Executable bool
}

func textFile(text string) File { return File{Text: text, Size: int64(len(text))} }

// Scope says what to survey.
type Scope struct {
	Dirs   paths.Dirs
	Bounds *confine.Bounds
	// Roots are the folders that commands work in, none inside another.
	Roots []string
	// Writable is set if commands can write the roots.
	Writable bool
	// Unasked is set if the commands are the read-only ones, which nobody has agreed to.
	Unasked bool
	// Visible reports whether the sandbox shows a path, or anything in it.
	Visible func(path string) bool
	// ShowsWhole reports whether the sandbox shows a folder with all that is in it.
	ShowsWhole func(dir string) bool
	// Git returns what git prints, or nothing if it fails.
	Git func(dir, input string, args ...string) string
	// Index is needed for Guards. It outlives the surveyor.
	Index *Index
	// Baseline is needed if Writable. It outlives the surveyor, since commands may have written by then.
	Baseline *Baseline
	// Provide makes a file that commands can read, and returns its path for them.
	Provide func(File) (string, error)
	// GitConfigDir is the folder of the user's own ignore and attributes files.
	GitConfigDir string
}

// Surveyor remembers what it has seen, so that a survey costs what has changed. It is not safe for concurrent use.
type Surveyor struct {
	Scope
	finder finder
	// insideTree has the roots, and shownTree the tops of other folders that commands can read.
	insideTree, shownTree *tree

	facts    memo[facts]
	marked   memo[File]
	dotenvs  memo[dotenv]
	settings memo[[]gitSetting]
	configs  memo[disarmed]
	indexes  memo[map[string]indexEntry]
	// repositories has a repository's settings with marks, or "" if they hold no credential.
	repositories memo[string]

	// last is the latest survey whose guards were asked for.
	last *survey
}

// New does no work.
func New(scope Scope) *Surveyor { return &Surveyor{Scope: scope} }

// Close frees the watches that are not the index's.
func (s *Surveyor) Close() {
	if s.shownTree != nil {
		s.shownTree.close()
	}
}

// survey is the state of the disk at one moment.
type survey struct {
	*Surveyor
	inside, shown listing
	guards        map[string]Guard
	// suspects are the paths that no command may create, whether or not they exist.
	suspects  []suspect
	worktrees []worktree
	histories map[worktree]*history
	// filtered has the tracked secrets that have a filter of their own.
	filtered map[string]bool
}

// Guards lists what must be in place before a command starts. Whatever exists
// now is taken to be the user's, so ask for Intrusions first if a command has run.
func (s *Surveyor) Guards(ctx context.Context) (map[string]Guard, error) {
	if s.insideTree == nil {
		s.chooseFolders()
	}
	inside, err := s.insideTree.refresh(ctx)
	if err != nil {
		return nil, err
	}
	v := s.begin(inside)
	v.noteBaseline()
	v.shown, err = s.shownTree.refresh(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(s.Bounds.Secret, s.Bounds.Denied) {
		if _, err := os.Lstat(path); err == nil {
			v.hideNamed(path)
		}
	}
	for _, m := range inside.marks {
		if m.kind == denied {
			v.hideNamed(m.path)
		}
	}
	v.markSettings()
	v.hideSockets()
	if s.Unasked {
		v.disarmGit()
	}
	if err := v.hideSecrets(); err != nil {
		return nil, err
	}
	v.markRepositories()
	if v.Writable {
		v.showDotenvs()
	}
	s.last = v
	return v.guards, nil
}

// chooseFolders picks the folders to skip, and those outside the roots that are searched for secrets.
func (s *Surveyor) chooseFolders() {
	s.finder = newFinder(s.Bounds, s.Roots)
	s.insideTree = s.Index.treeFor(s.finder, s.Dirs.Workspace)
	s.shownTree = &tree{read: s.finder.readShown, limit: maxShown}
	add := func(depth int, dirs ...string) {
		for _, path := range dirs {
			if info, err := os.Stat(path); err == nil && info.IsDir() && !s.within(path) {
				s.shownTree.tops = append(s.shownTree.tops, &folder{path: path, folderTraits: folderTraits{depth: depth}})
			}
		}
	}
	add(grantedDepth, homeview.Reals(s.Bounds.Read)...)
	isElsewhere := func(path string) bool { return !paths.Within(paths.Resolve(s.Dirs.Home), path) }
	add(0, slices.DeleteFunc(homeview.Reals(s.Bounds.Home.Toolchains), isElsewhere)...)
	// Outside home, the user's other projects are in sight.
	if parent := filepath.Dir(paths.Resolve(s.Dirs.Workspace)); parent != "/" && s.ShowsWhole(parent) {
		add(besideDepth, parent)
	}
}

// begin finds the repositories and all that must stay unchanged.
func (s *Surveyor) begin(inside listing) *survey {
	v := &survey{Surveyor: s, inside: inside, guards: map[string]Guard{}, histories: map[worktree]*history{}}
	for _, m := range inside.marks {
		switch m.kind {
		case unlistable:
			// There is no telling what it holds, and a file can be opened by its name all the same.
			v.guard(Guard{Path: m.path, Kind: Hidden})
		case dotGit:
			v.addWorktree(m)
		}
	}
	if s.Writable {
		v.freezeAll()
	}
	return v
}

func (v *survey) guard(g Guard) {
	if old, found := v.guards[g.Path]; !found || old.Kind < g.Kind {
		v.guards[g.Path] = g
	}
}

// within reports whether a path is in one of the roots.
func (s *Surveyor) within(path string) bool {
	return paths.WithinAny(s.Roots, path)
}
