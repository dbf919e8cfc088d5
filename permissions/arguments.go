package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

const (
	// maxGlobEntries is how many folder entries the wildcards of one line may be checked against.
	maxGlobEntries = 20_000
	// maxPathDepth bounds the work of resolving links, which is quadratic.
	maxPathDepth = 256
)

// harmlessDevices hold nothing and keep nothing.
var harmlessDevices = []string{
	"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty",
	"/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/0", "/dev/fd/1", "/dev/fd/2",
}

// arguments judges the paths that a line names, with wildcards expanded as bash would now.
func (e *evaluation) arguments(named []shell.Path) {
	budget := maxGlobEntries
	for _, p := range named {
		if strings.Count(p.Dir, "/")+strings.Count(p.Word.Text, "/") > maxPathDepth {
			e.addAbout(p.Word, exactly, asking(shell.Show(p.Word.Text)+" is too deep a path to check"))
			continue
		}
		e.argument(p, paths.Under(p.Dir, p.Word.Text), true)
		if p.Word.Glob == "" {
			continue
		}
		for _, match := range expandGlob(p.Dir, p.Word.Glob, &budget) {
			if strings.HasPrefix(match, "-") {
				matches := shell.Show(p.Word.Text) + " matches " + shell.Show(match)
				e.add(asking(matches + ", which would be taken for an option").as(unchecked))
			}
			e.argument(p, paths.Under(p.Dir, match), false)
		}
		if budget < 0 {
			e.addAbout(p.Word, exactly, asking(shell.Show(p.Word.Text)+" covers too many files to check").as(unchecked))
		}
	}
}

// argument judges one path. It is named unless a wildcard led to it.
func (e *evaluation) argument(p shell.Path, path string, named bool) {
	usesDevice := slices.Contains(harmlessDevices, path) && p.Access < shell.Remove
	readsDescriptor := p.Access == shell.Read && filepath.Dir(path) == "/dev/fd"
	if usesDevice || readsDescriptor {
		return
	}
	r, loc := e.resolved(), locate(path)
	root := r.rootOf(loc)
	e.namesUnsafePath = e.namesUnsafePath || root == "" || r.holdsHome(root) || loc.is(r.isSecret)
	denied := e.denied(loc)
	if denied || p.Access == shell.Read && e.isSavedOutput(loc) {
		return
	}
	if p.Access.Changes() {
		e.changedArgument(p, loc)
	}
	switch {
	case p.Access == shell.Read && loc.is(r.isSecret) && e.grantsByName(loc):
	case named && r.isSecret(loc.folded[0]):
		e.addAbout(p.Word, e.specificityFor(p), e.secret(loc))
	case loc.is(r.isSecret):
		// Whoever allowed this command may never have seen where it leads.
		e.add(e.secret(loc))
	case root != "":
	case p.Access != shell.Read:
		e.addAbout(p.Word, e.specificityFor(p), e.outside(loc))
	case !e.mayRead(loc):
		e.addAbout(p.Word, e.specificityFor(p), e.outsideRead(loc))
	}
}

func (e *evaluation) changedArgument(p shell.Path, loc location) {
	r := e.resolved()
	if why := r.whyDestructive(loc, p); why != "" {
		e.addAbout(p.Word, exactly, warning(destructive+why))
	}
	if f, locked := e.locked(loc); locked {
		e.addAbout(p.Word, e.specificityFor(p), f)
	}
	if e.isConfig(loc, configNames) {
		e.add(e.config(loc))
	}
	if p.Access != shell.RemoveTree {
		return
	}
	for _, protection := range r.protected {
		if protection.is(loc.holds) {
			e.addAbout(p.Word, e.specificityFor(p), e.protected(loc, "holds what matches", protection.Rule))
		}
	}
	for _, dir := range r.denied {
		if dir.is(loc.holds) {
			match := e.show(loc) + " holds deny_dir " + shell.Show(e.dirs.Show(dir.Pattern))
			e.add(denying(dir.WithReason(match), dir.Source))
		}
	}
}

// expandGlob lists at least the paths that bash would, with its default
// options. It counts the entries that it reads off the budget.
func expandGlob(dir, glob string, budget *int) []string {
	matches := []string{""}
	for i, part := range strings.Split(glob, "/") {
		separator := "/"
		if i == 0 {
			separator = ""
		}
		var next []string
		wanted := nameMatcher(part)
		for _, match := range matches {
			match += separator
			if wanted == nil {
				next = append(next, match+pathglob.Unquote(part))
				continue
			}
			if *budget < 0 {
				break
			}
			names := namesIn(paths.Under(dir, match), *budget+1)
			*budget -= len(names)
			// Before bash 5.2, .* matches .. too.
			for _, name := range append(names, "..") {
				if wanted(name) {
					next = append(next, match+name)
				}
			}
		}
		matches = next
	}
	return matches
}

// nameMatcher returns nil for a name with no wildcard.
func nameMatcher(part string) func(name string) bool {
	if _, rest := pathglob.Split("/" + part); rest == "" {
		return nil
	}
	// Some locales make [A-Z] match lower case.
	exact, err := pathglob.CompileText(part)
	folded, foldedErr := pathglob.CompileText(paths.Fold(part))
	understood := err == nil && foldedErr == nil && !strings.Contains(part, "[[=") && !strings.Contains(part, "[[.")
	return func(name string) bool {
		if name[0] == '.' && part[0] != '.' {
			return false
		}
		return !understood || exact.Match(name) || strings.Contains(part, "[") && folded.Match(paths.Fold(name))
	}
}

// namesIn lists up to limit names in a folder. What cannot be listed matches nothing in bash either.
func namesIn(dir string, limit int) []string {
	folder, err := os.Open(dir + "/.") // the dot keeps a named pipe from being opened
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(limit)
	slices.Sort(names)
	return names
}
