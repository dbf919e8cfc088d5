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
func (j *judge) arguments(named []shell.Path) {
	budget := maxGlobEntries
	for _, p := range named {
		if strings.Count(p.Dir, "/")+strings.Count(p.Word.Text, "/") > maxPathDepth {
			j.addAbout(p.Word, exactly, asking(shell.Show(p.Word.Text)+" is too deep a path to check"))
			continue
		}
		j.argument(p, paths.Under(p.Dir, p.Word.Text), true)
		if p.Word.Glob == "" {
			continue
		}
		for _, match := range expandGlob(p.Dir, p.Word.Glob, &budget) {
			if strings.HasPrefix(match, "-") {
				matches := shell.Show(p.Word.Text) + " matches " + shell.Show(match)
				j.add(asking(matches + ", which would be taken for an option"))
			}
			j.argument(p, paths.Under(p.Dir, match), false)
		}
		if budget < 0 {
			j.addAbout(p.Word, exactly, asking(shell.Show(p.Word.Text)+" covers too many files to check"))
		}
	}
}

// argument judges one path. It is named unless a wildcard led to it.
func (j *judge) argument(p shell.Path, path string, named bool) {
	usesDevice := slices.Contains(harmlessDevices, path) && p.Access < shell.Remove
	readsDescriptor := p.Access == shell.Read && filepath.Dir(path) == "/dev/fd"
	if usesDevice || readsDescriptor {
		return
	}
	g, s := j.geography(), locate(path)
	root := g.rootOf(s)
	j.strays = j.strays || root == "" || g.holdsHome(root) || s.is(g.isSecret)
	denied := j.denied(s)
	if denied || p.Access == shell.Read && j.isSavedOutput(s) {
		return
	}
	if p.Access.Changes() {
		j.changedArgument(p, s)
	}
	switch {
	case named && g.isSecret(s.folded[0]):
		j.addAbout(p.Word, j.consentFor(p), j.secret(s))
	case s.is(g.isSecret):
		// Whoever allowed this command may never have seen where it leads.
		j.add(j.secret(s))
	case root != "":
	case p.Access != shell.Read:
		j.addAbout(p.Word, j.consentFor(p), j.outside(s))
	case !j.mayRead(s):
		j.addAbout(p.Word, j.consentFor(p), j.outsideRead(s))
	}
}

func (j *judge) changedArgument(p shell.Path, s spot) {
	g := j.geography()
	if harm := g.harm(s, p); harm != "" {
		j.addAbout(p.Word, exactly, warning(destructive+harm))
	}
	if f, locked := j.locked(s); locked {
		j.addAbout(p.Word, j.consentFor(p), f)
	}
	if j.isConfig(s) {
		j.add(j.config(s))
	}
	if p.Access != shell.RemoveTree {
		return
	}
	for _, protection := range g.protected {
		if protection.is(s.holds) {
			j.addAbout(p.Word, j.consentFor(p), j.protected(s, "holds what matches", protection.Rule))
		}
	}
	for _, zone := range g.denied {
		if zone.is(s.holds) {
			j.add(denying(j.show(s)+" holds deny_dir "+shell.Show(j.dirs.Show(zone.Pattern)), zone.Source))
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
