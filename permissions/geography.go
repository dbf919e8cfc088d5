package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/secretfile"
)

// spot is a path both as it was typed and with its links resolved.
type spot struct {
	typed, real string
	// folded holds the folded typed path and, if that differs, the folded real one.
	folded []string
}

// locate takes an absolute path, which may hold "..".
func locate(path string) spot {
	s := spot{typed: filepath.Clean(path), real: paths.Resolve(path)}
	s.folded = slices.Compact([]string{paths.Fold(s.typed), paths.Fold(s.real)})
	return s
}

// is reports whether the test holds for either folded path.
func (s spot) is(test func(folded string) bool) bool { return slices.ContainsFunc(s.folded, test) }

// holds reports whether a folded path is the spot or lies below it.
func (s spot) holds(folded string) bool {
	return s.is(func(dir string) bool { return paths.Within(dir, folded) })
}

// zone is a folder that a rule names.
type zone struct {
	Rule
	spot
}

// geography holds the places that matter to a policy, with links resolved.
type geography struct {
	home, workspace, launch spot
	// roots are the workspace and the allowed folders.
	roots      []spot
	denied     []zone
	protected  []protection
	secretDirs []string // folded
	gitDir     string   // folded
}

func survey(dirs paths.Dirs, protect []compiled[*pathglob.Pattern], allowDirs, denyDirs []Rule) *geography {
	g := &geography{home: locate(dirs.Home), workspace: locate(dirs.Workspace), launch: locate(dirs.Dir)}
	g.roots, g.gitDir = []spot{g.workspace}, paths.Fold(gitdir.Of(dirs.Workspace))
	for _, rule := range allowDirs {
		g.roots = append(g.roots, locate(rule.Pattern))
	}
	for _, rule := range denyDirs {
		g.denied = append(g.denied, zone{rule, locate(rule.Pattern)})
	}
	for _, rule := range protect {
		g.protected = append(g.protected, newProtection(rule))
	}
	for _, path := range secretfile.InHome {
		g.secretDirs = append(g.secretDirs, locate(filepath.Join(g.home.typed, path)).folded...)
	}
	if dirs.DataDir != "" {
		g.secretDirs = append(g.secretDirs, locate(dirs.DataDir).folded...)
	}
	return g
}

// denial returns the denied folder that holds a folded path, or nil.
func (g *geography) denial(folded string) *zone {
	for i := range g.denied {
		if g.denied[i].holds(folded) {
			return &g.denied[i]
		}
	}
	return nil
}

// rootOf returns the innermost of the workspace and allowed folders that holds the spot, or "".
func (g *geography) rootOf(s spot) string {
	innermost := ""
	for _, root := range g.roots {
		// The links in /proc lead elsewhere for a command than they do for the agent.
		throughProc := paths.Within("/proc", s.typed) && !paths.Within(root.real, s.typed)
		if paths.Within(root.real, s.real) && len(root.real) > len(innermost) && !throughProc {
			innermost = root.real
		}
	}
	return innermost
}

// holdsHome reports whether a folder is the home folder or lies above it.
func (g *geography) holdsHome(dir string) bool {
	folded := paths.Fold(dir)
	return g.home.is(func(home string) bool { return paths.Within(folded, home) })
}

func (g *geography) workspaceHoldsHome() bool { return g.holdsHome(g.workspace.real) }

// namesOf splits a folded path into its names, without those of the workspace itself.
func (g *geography) namesOf(folded string) []string {
	for _, workspace := range g.workspace.folded {
		if paths.Within(workspace, folded) {
			return strings.Split(folded[len(workspace):], "/")
		}
	}
	return strings.Split(folded, "/")
}
