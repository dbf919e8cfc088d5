package survey

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
)

// suspect is a path that no command may create. No mount can prevent that.
type suspect struct {
	path string
	// harmless, if set, excuses what git itself would have made there.
	harmless func(path string) bool
	// neverByUser marks what a person hardly ever creates, so that even a background process can be blamed for it.
	neverByUser bool
	// inert marks what runs no program until the user has trusted it.
	inert bool
}

func (v *survey) freezeAll() {
	for _, path := range v.Bounds.Config {
		v.freezeWithLinks(path)
	}
	for _, pattern := range v.Bounds.Protect {
		if base, rest := pathglob.Split(pattern); rest == "" || v.Bounds.Protects(base) {
			v.freeze(base)
		} else {
			_, links := paths.Trace(base)
			v.forbidAll(links)
		}
	}
	for _, root := range v.Roots {
		if v.Bounds.Protects(root) {
			v.freeze(root)
		}
	}
	for _, m := range v.inside.marks {
		name := filepath.Base(m.path)
		switch {
		case m.kind == gitFolder:
			v.freezeGitFolder(m.path)
		case m.kind == configLink:
			v.freeze(m.path)
		case m.kind == config && (m.link || v.Bounds.ConfigAt(name)[0] != name):
			for _, config := range v.Bounds.ConfigAt(name) {
				path := filepath.Join(filepath.Dir(m.path), config)
				v.suspects = append(v.suspects, suspect{path: path, inert: true})
				v.freezeWithLinks(path)
			}
		case m.kind == protected && m.link:
			v.forbid(suspect{path: m.path, inert: true})
		case m.kind == config || m.kind == protected:
			v.suspects = append(v.suspects, suspect{path: m.path, inert: true})
			v.guard(Guard{Path: m.path, Version: m.listing})
		}
	}
	for _, w := range v.worktrees {
		v.freezeWorktree(w)
	}
}

// forbid freezes a path whose folder has no links in it, and suspects it if it is new.
func (v *survey) forbid(s suspect) (exists bool) {
	if !v.within(s.path) {
		return false
	}
	v.suspects = append(v.suspects, s)
	info, err := os.Lstat(s.path)
	switch {
	case err != nil:
	case info.Mode().Type() == os.ModeSymlink:
		v.freeze(s.path)
	default:
		v.guard(Guard{Path: s.path})
	}
	return err == nil
}

func (v *survey) forbidAll(paths []string) {
	for _, path := range paths {
		v.forbid(suspect{path: path})
	}
}

// freeze keeps a path leading to the same content. The target becomes a suspect only
// if it is missing. Otherwise a new link to an old file would get that file quarantined.
func (v *survey) freeze(path string) {
	end := v.freezeLinks(path)
	if !v.within(end) {
		return
	}
	if _, err := os.Lstat(end); err == nil {
		v.guard(Guard{Path: end})
	} else {
		v.suspects = append(v.suspects, suspect{path: end})
	}
}

// freezeLinks keeps a path leading to the same place, which it returns.
func (v *survey) freezeLinks(path string) string {
	end, links := paths.Trace(path)
	for _, link := range links {
		if v.Writable && v.within(link) {
			v.guard(Guard{Path: link})
		}
	}
	return end
}

func (v *survey) freezeWithLinks(path string) {
	for _, path := range append(paths.LinksBelow(path), path) {
		v.freeze(path)
	}
}

// Intrusion is something that has appeared where no command may put it.
type Intrusion struct {
	Path string
	// Unlistable means that it is a folder that the survey may not read.
	Unlistable bool
}

// Author is who made a path, as far as held calls tell.
type Author int

// The authors.
const (
	Unknown Author = iota
	Command
	// User is anyone outside the sandbox. A process that races its own call could pass for one.
	User
)

// blames reports whether the path is to be taken for a command's. With no author known, a background
// process is blamed only for what a person hardly ever creates.
func (s suspect) blames(author Author, commandRan bool) bool {
	if author == User && s.inert {
		return false
	}
	return author == Command || commandRan || s.neverByUser
}

// Intrusions lists what commands have created since Guards. commandRan is unset if only background processes have run.
func (s *Surveyor) Intrusions(commandRan bool, authorOf func(path string) Author) ([]Intrusion, error) {
	if s.last == nil {
		return nil, nil
	}
	inside, err := s.insideTree.refresh(context.Background()) // an interrupt must not leave one in place
	if err != nil || inside.version == s.last.inside.version {
		return nil, err
	}
	now := s.begin(inside)
	var found []Intrusion
	add := func(intrusion Intrusion) {
		if s.within(intrusion.Path) && !s.last.covers(intrusion.Path) && !slices.Contains(found, intrusion) {
			found = append(found, intrusion)
		}
	}
	for _, m := range inside.marks {
		if m.kind == unlistable && commandRan {
			add(Intrusion{m.path, true})
		}
	}
	for _, suspect := range slices.Concat(now.suspects, s.last.suspects) {
		if s.last.covers(suspect.path) {
			continue
		}
		made := suspect.path
		_, links := paths.Trace(made)
		if len(links) > 0 {
			made = links[0]
		}
		if !suspect.blames(authorOf(made), commandRan) {
			continue
		}
		// Git's own files, which have a test for what is harmless, never come from a commit.
		if suspect.harmless == nil && now.leadsToCommitted(suspect.path, map[string]bool{}) {
			continue
		}
		if len(links) > 0 {
			add(Intrusion{Path: made})
			continue
		}
		_, err := os.Lstat(suspect.path)
		if err == nil && (suspect.harmless == nil || !suspect.harmless(suspect.path)) {
			add(Intrusion{Path: suspect.path})
		}
	}
	return found, nil
}

// Covers reports whether one of the latest guards keeps commands from changing a path.
func (s *Surveyor) Covers(path string) bool {
	return s.last != nil && filepath.IsAbs(path) && s.last.covers(path)
}

// covers reports whether a path was out of the commands' reach.
func (v *survey) covers(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if _, found := v.guards[path]; found {
			return true
		}
	}
	return false
}
