package checkpoint

import (
	"fmt"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// maxNamed is how many paths a phrase about what is not covered names.
const maxNamed = 5

// gaps gathers what a call changed that cannot be undone.
type gaps struct {
	dirs  paths.Dirs
	paths [movedHead + 1][]string
}

func (g *gaps) add(why coverage, path string) { g.paths[why] = append(g.paths[why], path) }

func (g *gaps) has(why coverage) bool { return len(g.paths[why]) > 0 }

func (g *gaps) phrases() (phrases []string) {
	subjects := [...]string{
		ignored:   "what git ignores",
		large:     "very large files",
		unsaved:   "what could not be saved, being very large, unreadable, private to the agent or no ordinary file",
		gitFolder: "git's own folder",
		movedIn:   "files moved in from a place that is not covered",
		growing:   "files that keep growing",
		generated: "generated folders",
		appended:  "what was added to very large files",
		givenUp:   "what you let a command change unkept",
		unread:    "what a journal lists that is unreadable or from a newer version",
		movedHead: "commits and other moves of git's HEAD",
	}
	for why, paths := range g.paths {
		slices.Sort(paths)
		paths = slices.Compact(paths)
		if len(paths) == 0 {
			continue
		}
		var names []string
		for _, path := range paths {
			names = append(names, quote(g.dirs.Show(path)))
		}
		list := text.List(names, maxNamed)
		if coverage(why) == movedHead && len(paths) == 1 && paths[0] == g.dirs.Workspace {
			phrases = append(phrases, subjects[why])
		} else {
			phrases = append(phrases, fmt.Sprintf("%s (%s)", subjects[why], list))
		}
	}
	return phrases
}
