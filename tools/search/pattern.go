package search

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// pattern is a regular expression that is matched against one line at a time.
type pattern struct {
	*regexp.Regexp
	tree *syntax.Regexp
	// A line can match only if it holds one of the clues, when there are any.
	// With folded set they are in lower case, and so must the line be.
	clues  [][]byte
	folded bool
}

func newPattern(expression string) (*pattern, error) {
	if expression == "" {
		return nil, errors.New("pattern is empty")
	}
	const maxLength = 32 << 10
	if len(expression) > maxLength {
		return nil, fmt.Errorf("pattern is longer than %d KiB; search for a part of it", maxLength>>10)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf(`%w; the syntax is RE2 (no lookaround or backreferences), and \ makes a character such as ( literal`, err)
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	anchorToLines(tree)
	p := &pattern{Regexp: compiled, tree: tree}
	literals := required(tree)
	p.folded = slices.ContainsFunc(literals, folds)
	for _, literal := range literals {
		clue := []byte(string(literal.Rune))
		if bytes.Contains(clue, []byte("\n")) {
			return nil, errors.New(`grep matches one line at a time, so a pattern cannot hold \n; search for one of the lines`)
		}
		if p.folded {
			clue = lowerASCII(nil, clue)
		}
		p.clues = append(p.clues, clue)
	}
	return p, nil
}

// anchorToLines changes nothing for a single line, but rg matches against many at once.
func anchorToLines(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpBeginText:
		re.Op = syntax.OpBeginLine
	case syntax.OpEndText:
		re.Op = syntax.OpEndLine
	}
	for _, part := range re.Sub {
		anchorToLines(part)
	}
}

func folds(literal *syntax.Regexp) bool { return literal.Flags&syntax.FoldCase != 0 }

// required returns literals of which every match holds at least one, or none if it knows of none.
func required(re *syntax.Regexp) (literals []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any invalid byte.
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r == utf8.RuneError || folds(re) && r >= utf8.RuneSelf }) {
			return []*syntax.Regexp{re}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if found := required(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}

// hasRareClue reports whether few lines will get as far as the regular
// expression. Only there is rg faster, and handing it the files takes time.
func (p *pattern) hasRareClue() bool {
	const rareLength = 7
	return !p.folded && len(p.clues) == 1 && len(p.clues[0]) >= rareLength
}

// mayMatch is the quick test. text must be in lower case if the pattern is folded.
func (p *pattern) mayMatch(text []byte) bool {
	return p.clues == nil || slices.ContainsFunc(p.clues, func(clue []byte) bool { return bytes.Contains(text, clue) })
}

// lowerASCII copies text into buffer. Unlike bytes.ToLower it moves no byte.
func lowerASCII(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	for i, b := range buffer {
		var shift byte
		if b-'A' <= 'Z'-'A' {
			shift = 'a' - 'A'
		}
		buffer[i] = b + shift
	}
	return buffer
}

// forRipgrep spells the pattern so that it means the same to rg, whose \w, \d
// and \b cover all of Unicode, and which refuses needless escapes such as \".
func (p *pattern) forRipgrep() string {
	return strings.NewReplacer(`\\`, `\\`, `\b`, `(?-u:\b)`, `\B`, `(?-u:\B)`).Replace(p.tree.String())
}
