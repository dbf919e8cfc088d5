package search

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// pattern is a regular expression that is matched against one line at a time.
type pattern struct {
	*regexp.Regexp
	tree *syntax.Regexp
	// A line can match only if it holds one of the clues, when there are any.
	// With folded set they are in lower case, and so must the line be.
	clues  []clue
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
		text := []byte(string(literal.Rune))
		if bytes.Contains(text, []byte("\n")) {
			return nil, errors.New(`grep matches one line at a time, so a pattern cannot hold \n; search for one of the lines`)
		}
		if p.folded {
			text = lowerASCII(nil, text)
		}
		p.clues = append(p.clues, newClue(text))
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
