package repl

import (
	"cmp"
	"path/filepath"
	"strings"

	"agentrc/cmd/agent/internal/render"
)

const titleCells = 60

// title is the window's. Its first sign tells, on a tab, whether the agent works or waits for an answer.
func (v *view) title(folder string) string {
	title := folder + separator + "agent"
	if topic := cmp.Or(v.status.name, v.topic); topic != "" {
		title = render.Line(firstLine(topic), titleCells) + separator + folder
	}
	switch {
	case v.questions > 0:
		return "? " + title
	case !v.busySince.IsZero():
		return "… " + title
	}
	return title
}

func (t *Terminal) folder() string {
	return render.Line(filepath.Base(t.host.Dirs.Workspace), titleCells)
}

// notification returns the sequence for a desktop notification. Terminals ignore those that they do not know,
// but some know two, so only one is sent.
func notification(getenv func(string) string, text string) string {
	start, name := "9;", getenv("TERM")
	switch {
	case strings.Contains(name, "kitty"):
		start = "99;;"
	case strings.HasPrefix(name, "foot"), strings.HasPrefix(name, "rxvt"), getenv("VTE_VERSION") != "":
		start, text = "777;notify;agent;", strings.ReplaceAll(text, ";", ",")
	}
	return "\x1b]" + start + text + "\x1b\\"
}

// notify names no more than the folder, since a notification may show on a locked screen.
func (r *repl) notify(reason string) {
	news := " has finished"
	if reason == "question" {
		news = " needs an answer"
	}
	if r.hasOSC() {
		r.input.Send(notification(r.getenv, "The agent in "+r.folder()+news))
	}
}
