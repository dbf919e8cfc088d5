// Package survey finds what a sandbox made of mounts must hide or keep
// unchanged, which is whatever is on the disk now. It changes nothing.
package survey

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/sandbox/homeview"
)

// Limits on the search, in folders.
const (
	maxInside = 250_000
	maxShown  = 3_000
	// grantedDepth reaches ~/code/owner/project/.env, if all of home is granted.
	grantedDepth = 3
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
	// Git returns what git prints, or nothing if it fails.
	Git func(dir, input string, args ...string) string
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
	inside, shown tree
	// skipped folders are hidden whole.
	skipped []string

	facts    memo[facts]
	marked   memo[File]
	dotenvs  memo[dotenv]
	settings memo[[]gitSetting]
	configs  memo[disarmed]
	indexes  memo[map[string]indexEntry]

	// last is the latest survey whose guards were asked for.
	last *survey
}

// New does no work.
func New(scope Scope) *Surveyor {
	s := &Surveyor{Scope: scope}
	s.inside, s.shown = tree{read: s.readInside, limit: maxInside}, tree{read: s.readShown, limit: maxShown}
	for _, root := range s.Roots {
		inGit := strings.HasSuffix(root, ".git") && root != s.Dirs.Workspace
		s.inside.tops = append(s.inside.tops, &folder{path: root, folderTraits: folderTraits{inGit: inGit}})
	}
	return s
}

// Close frees the watches.
func (s *Surveyor) Close() {
	s.inside.notifier.Close()
	s.shown.notifier.Close()
}

// survey is the state of the disk at one moment.
type survey struct {
	*Surveyor
	listings uint64
	guards   map[string]Guard
	// suspects are the paths that no command may create, whether or not they exist.
	suspects  []suspect
	worktrees []worktree
	histories map[worktree]*history
	// filtered has the tracked secrets that have a filter of their own.
	filtered map[string]bool
}

// Guards lists what must be in place before a command starts. Whatever exists
// now is taken to be the user's, so ask for Intrusions first if a command has run.
func (s *Surveyor) Guards() (map[string]Guard, error) {
	if s.last == nil {
		s.chooseFolders()
	}
	v, err := s.begin()
	if err != nil {
		return nil, err
	}
	v.noteBaseline()
	s.shown.refresh()
	for _, path := range slices.Concat(s.Bounds.Secret, s.Bounds.Denied) {
		if _, err := os.Lstat(path); err == nil {
			v.hideNamed(path)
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
	if v.Writable {
		v.showDotenvs()
	}
	s.last = v
	return v.guards, nil
}

// chooseFolders picks the folders to skip, and those outside the roots that are searched for secrets.
func (s *Surveyor) chooseFolders() {
	s.skipped, s.shown.tops = nil, nil
	for _, path := range slices.Concat(s.Bounds.Secret, s.Bounds.Denied) {
		s.skipped = append(s.skipped, paths.Resolve(path))
	}
	add := func(depth int, places ...[]homeview.Place) {
		for _, path := range homeview.Reals(places...) {
			if info, err := os.Stat(path); err == nil && info.IsDir() && !s.within(path) {
				s.shown.tops = append(s.shown.tops, &folder{path: path, folderTraits: folderTraits{depth: depth}})
			}
		}
	}
	add(grantedDepth, s.Bounds.Read)
	isElsewhere := func(place homeview.Place) bool { return !paths.Within(paths.Resolve(s.Dirs.Home), place.Real) }
	add(0, slices.DeleteFunc(slices.Clone(s.Bounds.Home.Toolchains), isElsewhere))
}

// begin finds the repositories and all that must stay unchanged.
func (s *Surveyor) begin() (*survey, error) {
	v := &survey{Surveyor: s, guards: map[string]Guard{}, histories: map[worktree]*history{}}
	v.listings = s.inside.refresh()
	if s.inside.count > s.inside.limit {
		return nil, fmt.Errorf("%s: more than %d folders are too many to search for secrets; "+
			"start in a smaller folder, or name the bulk in deny_dir",
			strings.Join(s.Roots, ", "), s.inside.limit)
	}
	for _, m := range s.inside.marks {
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
	return v, nil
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

// memo remembers what was learnt from some files, until one of them changes.
type memo[T any] map[string]remembered[T]

type remembered[T any] struct {
	value T
	from  map[string]fingerprint.Fingerprint
}

// get calls learn, which returns the value and any further files that it depends on, unless the value is known.
func (m *memo[T]) get(key, file string, learn func() (T, []string)) T {
	old, fresh := (*m)[key]
	for path, then := range old.from {
		fresh = fresh && fingerprint.At(path) == then
	}
	if fresh {
		return old.value
	}
	from := map[string]fingerprint.Fingerprint{file: fingerprint.At(file)}
	settled := from[file].Settled()
	value, others := learn()
	for _, path := range others {
		if path != file {
			from[path] = fingerprint.At(path)
		}
	}
	if *m == nil {
		*m = memo[T]{}
	}
	delete(*m, key)
	if settled {
		(*m)[key] = remembered[T]{value, from}
	}
	return value
}
