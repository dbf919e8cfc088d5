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

// location is a path both as it was typed and with its links resolved.
type location struct {
	typed, real string
	// folded holds the folded typed path and, if that differs, the folded real one.
	folded []string
}

// locate takes an absolute path, which may hold "..".
func locate(path string) location {
	loc := location{typed: filepath.Clean(path), real: paths.Resolve(path)}
	loc.folded = slices.Compact([]string{paths.Fold(loc.typed), paths.Fold(loc.real)})
	return loc
}

// is reports whether the test holds for either folded path.
func (loc location) is(test func(folded string) bool) bool {
	return slices.ContainsFunc(loc.folded, test)
}

// holds reports whether a folded path is the location or lies below it.
func (loc location) holds(folded string) bool {
	return loc.is(func(dir string) bool { return paths.Within(dir, folded) })
}

// ruleDir is a folder that a rule names.
type ruleDir struct {
	Rule
	location
}

// resolvedPaths holds the places that matter to a policy, with links resolved.
type resolvedPaths struct {
	home, workspace, launch location
	// roots are the workspace and the allowed folders.
	roots       []location
	denied      []ruleDir
	deniedGlobs []protection
	protected   []protection
	secretDirs  []string // folded
	gitDir      string   // folded
}

func resolvePaths(
	dirs paths.Dirs, protect, denyGlobs []compiled[*pathglob.Pattern], allowDirs, denyDirs []Rule,
) *resolvedPaths {
	r := &resolvedPaths{home: locate(dirs.Home), workspace: locate(dirs.Workspace), launch: locate(dirs.Dir)}
	r.roots, r.gitDir = []location{r.workspace}, paths.Fold(gitdir.Of(dirs.Workspace))
	for _, rule := range allowDirs {
		r.roots = append(r.roots, locate(rule.Pattern))
	}
	for _, rule := range denyDirs {
		r.denied = append(r.denied, ruleDir{rule, locate(deniedFolder(rule))})
	}
	for _, rule := range denyGlobs {
		r.deniedGlobs = append(r.deniedGlobs, newProtection(rule))
	}
	for _, rule := range protect {
		r.protected = append(r.protected, newProtection(rule))
	}
	for _, path := range secretfile.InHome {
		r.secretDirs = append(r.secretDirs, locate(filepath.Join(r.home.typed, path)).folded...)
	}
	if dirs.DataDir != "" {
		r.secretDirs = append(r.secretDirs, locate(dirs.DataDir).folded...)
	}
	return r
}

// rootOf returns the innermost of the workspace and allowed folders that holds the path, or "".
func (r *resolvedPaths) rootOf(loc location) string {
	innermost := ""
	for _, root := range r.roots {
		// The links in /proc lead elsewhere for a command than they do for the agent.
		throughProc := paths.Within("/proc", loc.typed) && !paths.Within(root.real, loc.typed)
		if paths.Within(root.real, loc.real) && len(root.real) > len(innermost) && !throughProc {
			innermost = root.real
		}
	}
	return innermost
}

// holdsHome reports whether a folder is the home folder or lies above it.
func (r *resolvedPaths) holdsHome(dir string) bool {
	folded := paths.Fold(dir)
	return r.home.is(func(home string) bool { return paths.Within(folded, home) })
}

func (r *resolvedPaths) workspaceHoldsHome() bool { return r.holdsHome(r.workspace.real) }

// namesOf splits a folded path into its names, without those of the workspace itself.
func (r *resolvedPaths) namesOf(folded string) []string {
	for _, workspace := range r.workspace.folded {
		if paths.Within(workspace, folded) {
			return strings.Split(folded[len(workspace):], "/")
		}
	}
	return strings.Split(folded, "/")
}
