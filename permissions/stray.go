package permissions

import (
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/paths"
)

// Stray marks a call that only creates ordinary files outside the workspace and the allowed folders.
// The work may well be finished without them. The values are stored in sessions.
type Stray string

// The kinds of stray write.
const (
	NotStray  Stray = ""
	Scratch   Stray = "scratch"   // in a temporary folder
	Misplaced Stray = "misplaced" // anywhere else
)

var tempDirs = append([]string{"/tmp", "/private/tmp"}, scratchDirs...)

// strayOf classifies the writes of an evaluation.
func strayOf(e *evaluation) Stray {
	stray := NotStray
	for _, path := range e.Effects.Writes {
		r, loc := e.resolved(), locate(path)
		_, err := os.Lstat(loc.real)
		switch {
		case !paths.IsAbsent(err) || r.rootOf(loc) != "" || loc.is(r.isSecret) || e.isConfig(loc, configNames):
			return NotStray
		case stray != Misplaced && r.isTemporary(loc.real):
			stray = Scratch
		default:
			stray = Misplaced
		}
	}
	return stray
}

// isTemporary reports whether a path lies in a temporary folder, and not in the part that holds the workspace or home.
func (r *resolvedPaths) isTemporary(path string) bool {
	for _, dir := range tempDirs {
		if rest, found := strings.CutPrefix(path, dir+"/"); found {
			name, _, _ := strings.Cut(rest, "/")
			part := filepath.Join(dir, name)
			return !paths.Within(part, r.workspace.real) && !r.holdsHome(part)
		}
	}
	return false
}
