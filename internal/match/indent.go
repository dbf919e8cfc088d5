package match

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// ErrIndentation says that a text fits but for indentation, and that no one shift or change of unit explains that.
var ErrIndentation = errors.New("its lines are indented otherwise than the file's, relative to each other")

const (
	usualUnit  = "    "
	widestUnit = 8
)

// conversion turns the model's indentation into the file's.
type conversion struct {
	// from and to are one level of each.
	from, to string
	// shifts is set if the whole block may lie deeper or shallower, by shift levels.
	shifts bool
	shift  int
}

// pair is the indent of one line, as the model gave it and as the file has it.
type pair struct{ given, found string }

// reindent gives the indent of each line of replacement.
func (p place) reindent(old, replacement []line) ([]string, error) {
	if p.midLine {
		return p.reindentBelowFirst(old, replacement, true)
	}
	if len(replacement) > 0 && p.alreadyIndented(old[0], replacement[0]) {
		return nil, ErrIndentation
	}
	indents, fits := p.convert(old, p.found, replacement, true)
	if fits {
		return indents, nil
	}
	// The model may have started after the first line's indent, and given the others in full.
	if old[0].indent == "" && p.found[0].indent != "" {
		return p.reindentBelowFirst(old, replacement, false)
	}
	return nil, ErrIndentation
}

// alreadyIndented spots a replacement that has the file's indent where old has not.
// It may be meant as it stands, or to go deeper still.
func (p place) alreadyIndented(old, replacement line) bool {
	found := fold(p.found[0].indent)
	return old.body != "" && replacement.body != "" && fold(old.indent) != found && fold(replacement.indent) == found
}

func (p place) reindentBelowFirst(old, replacement []line, shifts bool) ([]string, error) {
	if len(replacement) == 0 {
		return nil, nil
	}
	indents, fits := p.convert(old[1:], p.found[1:], replacement[1:], shifts)
	if !fits {
		return nil, ErrIndentation
	}
	first := replacement[0].indent
	if first == old[0].indent {
		first = p.found[0].indent
	}
	return append([]string{first}, indents...), nil
}

// convert tries the likely conversions in turn, and takes the first that explains every line.
func (p place) convert(old, found, replacement []line, shifts bool) ([]string, bool) {
	var pairs []pair
	for i := range old {
		if p.showsIndent(old, i) {
			pairs = append(pairs, pair{old[i].indent, found[i].indent})
		}
	}
	if !slices.ContainsFunc(pairs, func(p pair) bool { return p.given != p.found }) {
		return indentsOf(replacement), true
	}
	to := cmp.Or(unit(cmp.Or(character(found), character(p.around)), p.around), usualUnit)
	style := cmp.Or(character(old), character(replacement), to[:1])
	from := cmp.Or(unit(style, old, replacement), firstIndent(old), usualUnit)
	conversions := []conversion{{from: from, to: to}}
	if style == to[:1] {
		conversions = append(conversions, conversion{from: style, to: style, shifts: shifts})
	}
	conversions = append(conversions, conversion{from: from, to: to, shifts: shifts})
	conversions = append(conversions, conversion{from: usualUnit, to: to})
	for _, c := range conversions {
		indents, fits := p.apply(c, pairs, replacement)
		if fits {
			return indents, true
		}
	}
	return nil, false
}

// showsIndent reports whether a line's indent counts: it has text, or the file's text goes on after it.
func (p place) showsIndent(lines []line, i int) bool {
	return lines[i].body != "" || p.openEnded && i == len(lines)-1 && lines[i].indent != ""
}

func (p place) apply(c conversion, pairs []pair, replacement []line) ([]string, bool) {
	if c.shifts {
		given, _ := depth(fold(pairs[0].given), c.from)
		found, _ := depth(fold(pairs[0].found), c.to)
		c.shift = found - given
	}
	known := map[string]string{}
	for _, pair := range pairs {
		indent, fits := c.convert(pair.given)
		if !fits || indent != fold(pair.found) {
			return nil, false
		}
		known[pair.given] = pair.found
	}
	indents := indentsOf(replacement)
	for i, given := range indents {
		if !p.showsIndent(replacement, i) {
			continue
		}
		indent, fits := c.convert(given)
		if !fits {
			return nil, false
		}
		indents[i] = cmp.Or(known[given], indent)
	}
	return indents, true
}

// convert keeps the spaces that follow the last whole level, which align a line.
func (c conversion) convert(indent string) (string, bool) {
	levels, rest := depth(fold(indent), c.from)
	mixed := strings.Trim(rest, " ") != "" || c.from == "\t" && levels == 0 && len(rest) > 1
	if mixed || levels+c.shift < 0 {
		return "", false
	}
	return strings.Repeat(c.to, levels+c.shift) + rest, true
}

func depth(indent, unit string) (levels int, rest string) {
	for strings.HasPrefix(indent, unit) {
		indent = indent[len(unit):]
		levels++
	}
	return levels, indent
}

// firstIndent stands in for the unit of lines that all lie at one depth.
func firstIndent(lines []line) string {
	for _, line := range lines {
		if line.body != "" {
			return fold(line.indent)
		}
	}
	return ""
}

func indentsOf(lines []line) []string {
	indents := make([]string, len(lines))
	for i, line := range lines {
		indents[i] = line.indent
	}
	return indents
}

// character gives what most of the lines are indented with: a tab, a space or nothing.
func character(lines []line) string {
	tabs, spaces := 0, 0
	for _, line := range lines {
		switch {
		case line.body == "":
		case strings.HasPrefix(line.indent, "\t"):
			tabs++
		case len(line.indent) > 1:
			spaces++
		}
	}
	switch {
	case tabs+spaces == 0:
		return ""
	case tabs >= spaces:
		return "\t"
	default:
		return " "
	}
}

// unit gives one level of the indentation of blocks that use a character, or nothing if they do not show it.
func unit(character string, blocks ...[]line) string {
	if character == "\t" {
		return character
	}
	var votes [widestUnit + 1]int
	for _, block := range blocks {
		above := -1
		for _, line := range block {
			if line.body == "" {
				continue
			}
			width := len(fold(line.indent))
			step := max(width-above, above-width)
			if above >= 0 && step > 1 && step <= widestUnit {
				votes[step]++
			}
			above = width
		}
	}
	return strings.Repeat(" ", slices.Index(votes[:], slices.Max(votes[:])))
}
