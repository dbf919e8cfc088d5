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

const maxPattern = 32 << 10

var errMultiline = errors.New(`grep matches one line at a time; search for one of the lines, as in ` +
	`grep {"pattern": "first line", "context": 5}`)

// pattern is a regular expression that is matched against one line at a time.
type pattern struct {
	*regexp.Regexp
	tree *syntax.Regexp
	// prefix is how every match starts.
	prefix []byte
}

func newPattern(expression string) (*pattern, error) {
	if expression == "" {
		return nil, errors.New("pattern is empty")
	}
	if len(expression) > maxPattern {
		return nil, fmt.Errorf("pattern is longer than %d KiB; search for a part of it", maxPattern>>10)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, adviceFor(expression))
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if needsNewline(tree) {
		return nil, errMultiline
	}
	anchorToLines(tree)
	prefix, _ := compiled.LiteralPrefix()
	return &pattern{compiled, tree, []byte(prefix)}, nil
}

// matches spares most lines the engine, whose set-up costs more than a look for the prefix.
func (p *pattern) matches(line []byte) bool { return bytes.Contains(line, p.prefix) && p.Match(line) }

func needsNewline(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		return slices.ContainsFunc(re.Sub, needsNewline)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(choice *syntax.Regexp) bool { return !needsNewline(choice) })
	default:
		return false
	}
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

// forRipgrep spells the pattern so that it means the same to rg, whose \w, \d
// and \b cover all of Unicode, and which refuses needless escapes such as \".
func (p *pattern) forRipgrep() string {
	return strings.NewReplacer(`\\`, `\\`, `\b`, `(?-u:\b)`, `\B`, `(?-u:\B)`).Replace(p.tree.String())
}

// hints say why a valid pattern may have matched nothing.
func (p *pattern) hints() []string {
	if strings.Contains(p.String(), `\|`) {
		return []string{`In RE2, \| is a literal bar; write a|b for either.`}
	}
	return nil
}
