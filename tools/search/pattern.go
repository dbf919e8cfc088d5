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

// lowerASCII copies text into buffer, eight bytes at a time. Unlike bytes.ToLower it moves no byte.
func lowerASCII(buffer, text []byte) []byte {
	const each = 0x0101010101010101
	buffer = append(append(buffer[:0], text...), "padding"...)
	for b := buffer; len(b) >= 8; b = b[8:] {
		// Spelled out, since a release inlines nothing here. It compiles to one load and one store.
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		low := w & (0x7f * each)
		capitals := ((low + (0x80-'A')*each) ^ (low + (0x7f-'Z')*each)) &^ w & (0x80 * each)
		w |= capitals >> 2
		b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7] = byte(w), byte(w>>8), byte(w>>16), byte(w>>24), byte(w>>32), byte(w>>40), byte(w>>48), byte(w>>56)
	}
	return buffer[:len(text)]
}

// forRipgrep spells the pattern so that it means the same to rg, whose \w, \d
// and \b cover all of Unicode, and which refuses needless escapes such as \".
func (p *pattern) forRipgrep() string {
	return strings.NewReplacer(`\\`, `\\`, `\b`, `(?-u:\b)`, `\B`, `(?-u:\B)`).Replace(p.tree.String())
}
