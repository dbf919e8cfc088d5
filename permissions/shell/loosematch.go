package shell

import (
	"path"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
)

// Certainty says how surely a pattern catches a command.
type Certainty int

// The certainties, weakest first.
const (
	No    Certainty = iota
	Maybe           // it depends on a variable, a wildcard or a command's input
	Yes
)

// Catches matches loosely, as a deny or ask rule must: the program may be
// called by path, other options may come between the words, and the pattern's
// own options may come in any order or cluster.
func (p *Pattern) Catches(c *Command) Certainty {
	if first := p.terms[0]; !first.anyWords && !first.namesProgram(c) {
		return No
	}
	if (catcher{p.terms, c, false}).catches() {
		return Yes
	}
	expands := slices.ContainsFunc(c.Words, func(word *Word) bool { return !word.fixed() })
	if expands && (catcher{p.terms, c, true}).catches() {
		return Maybe
	}
	return No
}

func (t term) namesProgram(c *Command) bool {
	if t.literal() {
		return programName(t.text) == c.name
	}
	typed := path.Clean(c.Words[0].Text)
	return slices.ContainsFunc([]string{c.name, c.Words[0].Text, path.Base(typed), typed, "./" + typed}, t.matches)
}

func (t term) isOption() bool { return len(t.text) > 1 && t.text[0] == '-' && t.text != "--" }

// catcher matches one pattern against one command.
type catcher struct {
	terms []term
	*Command
	// guess lets a word that is not fixed be whatever would match.
	guess bool
}

func (c catcher) catches() bool {
	if c.inOrder(false) {
		return true
	}
	isMissing := func(t term) bool { return t.isOption() && !c.hasOption(t) }
	return slices.ContainsFunc(c.terms, term.isOption) && !slices.ContainsFunc(c.terms, isMissing) && c.inOrder(true)
}

// inOrder tracks every position that the terms so far can lead to, which keeps it quadratic.
func (c catcher) inOrder(ignoreOptionTerms bool) bool {
	var buffer [32]bool
	end := len(c.Words)
	reached := append(buffer[:0], make([]bool, end+1)...)
	reached[1] = true // Catches has matched the program
	for index, t := range c.terms {
		switch {
		case t.anyWords:
			reached[0] = index == 0
			for i := 1; i <= end; i++ {
				reached[i] = reached[i] || reached[i-1]
			}
		case index == 0 || ignoreOptionTerms && t.isOption():
		default:
			c.skipOptions(reached, true)
			if !c.advance(reached, t) {
				return false
			}
		}
	}
	// Whoever denies `git push*` means its arguments too.
	if last := c.terms[len(c.terms)-1]; !last.literal() && strings.HasSuffix(last.text, "*") {
		return true
	}
	c.skipOptions(reached, false)
	return reached[end]
}

// advance moves each position past a word that matches the term, and reports whether any is left.
func (c catcher) advance(reached []bool, t term) bool {
	left := false
	reached[len(c.Words)] = false
	for i := len(c.Words) - 1; i >= 0; i-- {
		matched := reached[i] && c.wordMatches(t, c.Words[i])
		reached[i+1] = reached[i+1] || matched
		reached[i] = matched && c.guess && !c.Words[i].fixed() // it may be several words
		left = left || matched
	}
	return left
}

// skipOptions adds the positions beyond options and, if there is a word still
// to match, beyond what may be their values.
func (c catcher) skipOptions(reached []bool, guessValues bool) {
	// Only git's own options are all known, so only there is no value guessed.
	certain := c.name == "git"
	for i, word := range c.Words {
		certain = certain && word != c.sub
		if !reached[i] {
			continue
		}
		if !strings.HasPrefix(word.Text, "-") {
			mayBeOption := c.guess && word.unknown || strings.HasPrefix(word.Text, "+") || isAssignment(word.Text)
			reached[i+1] = reached[i+1] || mayBeOption
			continue
		}
		hasNext := i+1 < len(c.Words)
		valued := hasNext && c.Words[i+1].isValue
		reached[i+1] = reached[i+1] || !valued
		if valued || hasNext && guessValues && !certain && !strings.Contains(word.Text, "=") {
			reached[i+2] = true
		}
	}
}

func (c catcher) wordMatches(t term, word *Word) bool {
	if t.matches(word.Text) {
		return true
	}
	if strings.Contains(word.Text, "/") || strings.Contains(t.text, "/") {
		if clean := path.Clean(word.Text); t.matches(clean) || clean == path.Clean(t.text) {
			return true
		}
	}
	if !c.guess || word.fixed() {
		return false
	}
	glob, err := pathglob.CompileText(word.Glob)
	return word.unknown || err != nil || glob.Match(t.text)
}

// hasOption looks for an option anywhere, as --name=value too, and for -rf as -fr or -r -f.
func (c catcher) hasOption(t term) bool {
	for _, word := range c.Words[1:] {
		if name, _, _ := strings.Cut(word.Text, "="); t.matches(name) || c.wordMatches(t, word) {
			return true
		}
	}
	if !t.literal() || t.text[1] == '-' {
		return c.has(t.text) // abbreviated
	}
	for _, letter := range t.text[1:] {
		if !c.has("-" + string(letter)) {
			return false
		}
	}
	return true
}
