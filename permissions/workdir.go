package permissions

import (
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// workingFolder judges the folder in which the command starts, and returns it with its links resolved.
func (j *judge) workingFolder() string {
	if j.Effects.Dir == "" {
		return j.dirs.Dir
	}
	g, s := j.geography(), locate(j.Effects.Dir)
	if s.real == g.launch.real {
		return j.dirs.Dir
	}
	j.elsewhere = s.real
	root := g.rootOf(s)
	j.strays = root == "" || g.holdsHome(root)
	denied := j.denied(s)
	switch {
	case denied:
	case s.is(g.isSecret):
		j.addAbout(nil, exactly, j.secret(s))
	case root == "":
		f := asking("the command runs in " + j.show(s) + ", which is outside the workspace")
		f.Remedy = j.outside(s).Remedy
		j.addAbout(nil, exactly, f)
	}
	return s.real
}

// consentFor says how specific a rule must be to approve a path. A relative path in a rule is
// relative to the launch folder, so in any other folder only the exact command will do.
func (j *judge) consentFor(p shell.Path) consent {
	if j.elsewhere != "" && paths.Under(p.Dir, p.Word.Text) != p.Word.Text {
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
