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
	switch {
	case j.denied(s):
	case s.is(g.isSecret):
		j.addAbout(nil, exactly, j.secret(s))
	case root == "":
		f := asking("the command runs in " + j.show(s) + ", which is outside the workspace")
		f.Remedy = j.outside(s).Remedy
		j.addAbout(nil, exactly, f)
	}
	return s.real
}

// consentFor says what approves a path. A rule that spells out a relative one meant the launch folder's.
func (j *judge) consentFor(p shell.Path) consent {
	if j.elsewhere != "" && paths.Under(p.Dir, p.Word.Text) != p.Word.Text {
		return exactly
	}
	return spelledOut
}

// inFolder gives the line that does in any folder what text does in dir, so that a grant of it covers no more.
func inFolder(dir, text string) string {
	if dir == "" {
		return text
	}
	return "cd " + shell.Quote(dir) + " || exit; " + text
}
