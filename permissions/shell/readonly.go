package shell

import (
	"slices"
	"strings"
)

// reader describes commands that change nothing. Their options that write a file
// or run a program are in programs, and raise a Concern.
type reader struct {
	titles string
	// never lists options that change something, never end, or read files that the line does not name.
	never string
	// listing, if set, lists the options without which an operand names something to create or change.
	listing string
	// verbs, if set, lists what the first operand must be.
	verbs string
	// script lists words that must not occur in a filter's script.
	script string
}

// gitNever also keeps secrets that are in the history from being shown as text.
const gitNever = "--no-index --textconv --filters --show-signature --text --binary --help"

var readers = []reader{
	{
		titles: "cd, pwd, echo, printf, true, false, test, [, sleep, seq, expr, " +
			"basename, dirname, which, type, whoami, id, uname, nproc",
	},
	{
		titles: "cat, head, nl, tac, rev, cut, paste, tr, comm, cmp, column, fold, od, " +
			"hexdump, xxd, uniq, stat, realpath, readlink",
	},
	{titles: "wc, sort", never: "--files0-from"},
	{titles: "md5sum, sha1sum, sha256sum, shasum", never: "-c --check"},
	{titles: "tail", never: "-f -F --follow"},
	{titles: "ls, du", never: "-L --dereference --files0-from"},
	{titles: "tree", never: "-l -R"},
	{titles: "file", never: "-f --files-from"},
	{titles: "date", never: "-s --set", listing: "-d --date"},
	{titles: "diff", never: "-r --recursive -l --paginate"},
	{titles: "grep, egrep, fgrep", never: "-R -S --dereference-recursive"},
	{titles: "rg, fd, fdfind", never: "-L --follow"},
	{titles: "find", never: "-delete -L -follow -files0-from"},
	{titles: "sed"},
	{titles: "awk", script: "ENVIRON"},
	{titles: "jq", never: "-f --from-file", script: "env ENV import include"},

	{
		titles: "git status, git rev-parse, git ls-files, git ls-tree, git describe, " +
			"git merge-base, git show-ref, git check-ignore, git shortlog",
		never: gitNever,
	},
	{titles: "git log, git show, git diff, git blame, git grep, git rev-list", never: gitNever + " -a"},
	{
		titles: "git branch",
		never: "-d -D -m -M -c -C -u -f --delete --move --copy --force " +
			"--set-upstream-to --unset-upstream --edit-description",
		listing: gitListing,
	},
	{titles: "git tag", never: "-d -v -a -s -f --delete --verify", listing: gitListing},
	{titles: "git remote", listing: noOption},
	{titles: "git stash", never: gitNever + " -a", verbs: "list show"},
	{titles: "git worktree", verbs: "list"},
}

const (
	gitListing = "-l --list --contains --merged --no-merged --points-at"
	noOption   = "none"
)

// onlyReads reports whether the line's commands, as far as they are known, change nothing.
func (l *Line) onlyReads() bool {
	return l.Unclear == "" && len(l.Concerns) == 0 &&
		!slices.ContainsFunc(l.Paths, func(p Path) bool { return p.Access.Changes() }) &&
		!slices.ContainsFunc(l.Commands, func(c *Command) bool { return !c.onlyReads() })
}

func (c *Command) onlyReads() bool {
	// A program that is called by its path may be anything.
	if c.Words[0].Text != c.name || strings.Contains(c.name, " ") {
		return false
	}
	if c.asksVersion() {
		return true
	}
	title := c.title()
	index := slices.IndexFunc(readers, func(r reader) bool {
		return slices.Contains(strings.Split(r.titles, ", "), title)
	})
	if index < 0 || !c.plainGlobalOptions() {
		return false
	}
	r, first := readers[index], ""
	if len(c.operands) > 0 {
		first = c.operands[0].Text
	}
	for _, script := range c.scripts() {
		inScript := func(word string) bool { return strings.Contains(script.Text, word) }
		if slices.ContainsFunc(strings.Fields(r.script), inScript) {
			return false
		}
	}
	isFormat := c.is("date") && strings.HasPrefix(first, "+")
	return !c.has(r.never) && (r.verbs == "" || listed(r.verbs, first)) &&
		(r.listing == "" || first == "" || isFormat || c.has(r.listing))
}

// plainGlobalOptions checks what comes before a subcommand.
func (c *Command) plainGlobalOptions() bool {
	if c.sub == nil {
		return true
	}
	for words := c.Words[1:]; words[0] != c.sub; words = words[1:] {
		switch {
		case listed("--no-pager -P --no-optional-locks", words[0].Text):
		// These two take files from anywhere, and their operands are not judged from that folder.
		case words[0].Text == "-C" && !listed("diff blame", c.sub.Text):
			words = words[1:]
		default:
			return false
		}
	}
	return true
}
