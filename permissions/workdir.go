package permissions

import (
	"path/filepath"
	"strings"

	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// workingFolder judges the folder in which the command starts, and returns it with its links resolved.
func (e *evaluation) workingFolder() string {
	if e.Effects.Dir == "" {
		return e.dirs.Dir
	}
	r, loc := e.resolved(), locate(e.Effects.Dir)
	if loc.real == r.launch.real {
		return e.dirs.Dir
	}
	e.otherDir = loc.real
	root := r.rootOf(loc)
	e.namesUnsafePath = root == "" || r.holdsHome(root)
	denied := e.denied(loc)
	switch {
	case denied:
	case loc.is(r.isSecret):
		e.addAbout(nil, exactly, e.secret(loc))
	case root == "":
		f := asking("the command runs in " + e.show(loc) + ", which is outside the workspace")
		f.Remedy = e.outside(loc).Remedy
		if e.Temp != nil && e.inTemp(locate(e.Temp().OnDisk(e.Effects.Dir))) {
			f.kind = outsidePath // which does not count in the sandbox
		}
		e.addAbout(nil, exactly, f)
	}
	return loc.real
}

// staysInWorkspace reports whether a cd from dir to target ends in the workspace or an allowed folder.
func (p *Policy) staysInWorkspace(dir, target string) bool {
	if target == "" || strings.Count(target, "/") > maxPathDepth {
		return false
	}
	// bash takes .. by the names, and by the links if that fails.
	r, path := p.resolved(), paths.Under(dir, target)
	return r.rootOf(locate(filepath.Clean(path))) != "" && r.rootOf(locate(path)) != ""
}

// specificityFor says how specific a rule must be to approve a path. A relative path in a rule is
// relative to the launch folder, so in any other folder only the exact command will do.
func (e *evaluation) specificityFor(p shell.Path) specificity {
	if p.Dir != e.dirs.Dir && paths.Under(p.Dir, p.Word.Text) != p.Word.Text {
		return exactly
	}
	return spelledOut
}

// inFolder prefixes a command line with a cd to dir, so that a grant of the result holds in that folder alone.
func inFolder(dir, text string) string {
	if dir == "" {
		return text
	}
	return "cd " + shell.Quote(dir) + " || exit; " + text
}
