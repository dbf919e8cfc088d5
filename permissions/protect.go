package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
)

// protection is one protect rule. Its ruleDir is the literal path that its pattern starts with.
type protection struct {
	ruleDir
	// asWritten is set for a pattern with a class, since folding changes what [^a-z] means.
	asWritten *pathglob.Pattern
	// globs match the folded path below the ruleDir. With none, all of it is protected.
	globs []*pathglob.Pattern
}

func newProtection(rule compiled[*pathglob.Pattern]) protection {
	base, rest := pathglob.Split(rule.Pattern)
	p := protection{ruleDir: ruleDir{rule.Rule, locate(base)}}
	if rest == "" {
		return p
	}
	readings := []string{paths.Fold(rest)}
	if strings.Contains(rest, "[") {
		p.asWritten = rule.matcher
		// A pattern such as app/[id]/page.tsx may be meant literally.
		readings = append(readings, strings.ReplaceAll(paths.Fold(rest), "[", `\[`))
	}
	for _, rest := range readings {
		// What names a folder covers what is in it.
		if glob, err := pathglob.Compile("." + rest + "/**"); err == nil {
			p.globs = append(p.globs, glob)
		}
	}
	return p
}

func (p *protection) covers(loc location) bool {
	if !loc.is(p.holds) {
		return false
	}
	for _, path := range []string{loc.typed, loc.real} {
		for ; p.asWritten != nil && path != "/"; path = filepath.Dir(path) {
			if p.asWritten.Match(path) {
				return true
			}
		}
	}
	return p.globs == nil || loc.is(p.coversFolded)
}

func (p *protection) coversFolded(path string) bool {
	return p.is(func(base string) bool {
		below := strings.TrimPrefix(strings.TrimPrefix(path, base), "/")
		matches := func(glob *pathglob.Pattern) bool { return glob.Match(below) }
		return paths.Within(base, path) && slices.ContainsFunc(p.globs, matches)
	})
}
