package verify

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/permissions/shell"
)

// The options of git add and git commit that take the next word as their value.
const (
	valuedShort = "mFCct"
	valuedLong  = "message file reuse-message reedit-message template author date fixup squash cleanup trailer " +
		"chmod pathspec-from-file"
)

// gitCall is a git command, as far as it bears on what is staged.
type gitCall struct {
	where   []string // git's own options that choose the repository
	verb    string
	options []string // without their dashes and values
	paths   []string // as pathspecs
}

func gitCalls(commands []*shell.Command, dir, home string) (calls []gitCall) {
	where := []string{"-C", dir}
	for _, c := range commands {
		switch filepath.Base(c.Words[0].Text) {
		case "cd":
			to := home
			if len(c.Words) > 1 {
				to = c.Words[len(c.Words)-1].Text
			}
			where = append(where, "-C", to)
		case "git":
			call := gitCall{where: slices.Clone(where)}
			call.readArguments(call.readVerb(c.Words[1:]))
			calls = append(calls, call)
		}
	}
	return calls
}

func (g *gitCall) readVerb(words []*shell.Word) (rest []*shell.Word) {
	for i := 0; i < len(words); i++ {
		text := words[i].Text
		switch {
		case !strings.HasPrefix(text, "-"):
			g.verb = text
			return words[i+1:]
		case text == "-c" || text == "--config-env" || text == "--namespace":
			i++
		case (text == "-C" || text == "--git-dir" || text == "--work-tree") && i+1 < len(words):
			i++
			g.where = append(g.where, text, words[i].Text)
		case strings.HasPrefix(text, "--git-dir=") || strings.HasPrefix(text, "--work-tree="):
			g.where = append(g.where, text)
		}
	}
	return nil
}

func (g *gitCall) readArguments(words []*shell.Word) {
	onlyPaths := false
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case onlyPaths || !strings.HasPrefix(word.Text, "-"):
			if word.Glob == "" {
				g.paths = append(g.paths, word.Text)
			} else { // the shell's wildcards, unlike git's, stop at a slash
				g.paths = append(g.paths, ":(glob)"+word.Glob, ":(glob)"+word.Glob+"/**")
			}
		case word.Text == "--":
			onlyPaths = true
		default:
			takesNext := g.readOption(word.Text)
			if takesNext {
				i++
			}
		}
	}
}

func (g *gitCall) readOption(text string) (takesNext bool) {
	if long, ok := strings.CutPrefix(text, "--"); ok {
		name, _, attached := strings.Cut(long, "=")
		g.options = append(g.options, name)
		return !attached && slices.Contains(strings.Fields(valuedLong), name)
	}
	for i, letter := range text[1:] {
		g.options = append(g.options, string(letter))
		if strings.ContainsRune(valuedShort, letter) {
			return i == len(text)-2
		}
		if g.verb == "commit" && (letter == 'u' || letter == 'S') { // any value is attached
			break
		}
	}
	return false
}

func (g *gitCall) has(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(g.options, option) })
}

// restages reports whether the call stages the working copies of its paths, or of all if it has none.
func (g *gitCall) restages() bool {
	switch {
	case g.has("p", "patch", "interactive", "dry-run", "pathspec-from-file"):
		return false
	case g.verb == "add":
		copiesContent := !g.has("n", "i", "e", "edit", "N", "intent-to-add", "refresh")
		return copiesContent && (len(g.paths) > 0 || g.has("A", "all", "u", "update"))
	default:
		return g.verb == "commit" && (len(g.paths) > 0 || g.has("a", "all"))
	}
}

// commitsIndex is false for a commit of named paths, which takes only their working copies.
func (g *gitCall) commitsIndex() bool {
	onlyPaths := (len(g.paths) > 0 || g.has("o", "only")) && !g.has("i", "include", "p", "patch", "interactive")
	return g.verb == "commit" && !onlyPaths
}
