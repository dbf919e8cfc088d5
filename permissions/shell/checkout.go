package shell

import (
	"path"
	"slices"

	"agentrc/internal/sandbox/confine"
)

// Checkouts judges each command as if those before it had changed nothing.
func (l *Line) Checkouts() (checkouts []confine.Checkout) {
	stashed := false
	for _, c := range l.Commands {
		if !c.is("git") || c.sub == nil || slices.ContainsFunc(c.Words, func(w *Word) bool { return !w.fixed() }) {
			continue
		}
		before, operands, paths := c.gitArguments()
		var listings, guess [][]string
		switch {
		case c.sub.Text != "stash":
			listings = c.revisionListings(operands, paths)
			if listed("checkout switch", c.sub.Text) && len(operands) == 1 {
				guess = c.revisionListings([]string{"origin/" + operands[0]}, paths)
			}
		case len(operands) == 0 || listed("push save", operands[0]):
			listings, stashed = c.stashListings(operands, paths), true
		case listed("pop apply", operands[0]) && !stashed:
			listings = [][]string{changed(nil, stashNamed(operands[1:])+"^", stashNamed(operands[1:]))}
		}
		if listings == nil {
			continue
		}
		for _, dir := range c.dirs {
			for i, word := range before {
				if i > 0 && before[i-1] == "-C" {
					if path.IsAbs(word) {
						dir = "/"
					}
					dir = path.Join(dir, word)
				}
			}
			checkout := confine.Checkout{Name: "git " + c.sub.Text, Dir: dir, Listings: listings, Guess: guess}
			checkouts = append(checkouts, checkout)
		}
	}
	return checkouts
}

// gitArguments returns the words before the subcommand, and its operands before and after --.
func (c *Command) gitArguments() (before, operands, paths []string) {
	sub := slices.Index(c.Words, c.sub)
	end := slices.IndexFunc(c.Words, func(w *Word) bool { return w.Text == "--" })
	for i, word := range c.Words {
		switch {
		case i < sub:
			before = append(before, word.Text)
		case end >= 0 && i > end:
			paths = append(paths, word.Text)
		case slices.Contains(c.operands, word):
			operands = append(operands, word.Text)
		}
	}
	return before, operands, paths
}

func changed(paths []string, revisions ...string) []string {
	diff := []string{"diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules"}
	return slices.Concat(diff, revisions, []string{"--"}, paths)
}

func stashNamed(operands []string) string {
	switch {
	case len(operands) == 0:
		return "stash"
	case len(operands[0]) < 4: // too short for a commit's name
		return "stash@{" + operands[0] + "}"
	}
	return operands[0]
}

func (c *Command) stashListings(operands, paths []string) [][]string {
	if len(operands) > 0 && operands[0] == "push" {
		paths = append(paths, operands[1:]...)
	}
	if len(paths) == 0 {
		paths = []string{":/"}
	}
	switch {
	case c.has("-S --staged"):
		return [][]string{changed(paths, "--cached")}
	case c.has("-a --all"):
		return [][]string{changed(paths, "HEAD"), modified(paths, "--others")}
	case c.has("-u --include-untracked"):
		return [][]string{changed(paths, "HEAD"), modified(paths, "--others", "--exclude-standard")}
	}
	return [][]string{changed(paths, "HEAD"), modified(paths)}
}

// modified also lists a file that git would rewrite though a filter hides its change.
func modified(paths []string, options ...string) []string {
	return slices.Concat([]string{"ls-files", "-z", "--full-name", "--modified"}, options, []string{"--"}, paths)
}

func (c *Command) revisionListings(operands, paths []string) (listings [][]string) {
	verb := c.sub.Text
	switch {
	case listed("checkout switch", verb) && c.has("-b -B -c -C --create --force-create --orphan"):
		operands = operands[min(1, len(operands)):]
	case verb == "checkout" && len(operands) > 1:
		operands, paths = operands[:1], append(paths, operands[1:]...)
	case verb == "reset" && len(operands) == 0:
		operands = []string{"HEAD"}
	case listed("merge rebase", verb) && len(operands) == 0 && !c.has("--continue --abort --skip --quit"):
		operands = []string{"@{upstream}"}
	}
	for _, revision := range operands {
		if revision == "-" {
			revision = "@{-1}"
		}
		switch {
		case verb == "reset" && c.has("--hard"),
			listed("checkout switch", verb) && (len(paths) > 0 || c.has("-f --force --discard-changes")):
			listings = append(listings, changed(paths, revision))
		case verb == "reset" && c.has("--merge --keep"), listed("checkout switch rebase", verb):
			listings = append(listings, changed(nil, "HEAD", revision))
		case verb == "merge":
			listings = append(listings, changed(nil, "HEAD..."+revision))
		case listed("cherry-pick revert", verb):
			listings = append(listings, changed(nil, revision+"^", revision))
		}
	}
	return listings
}
