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
	errLiteral = GuessError("its indentation is not the file's, and that within a new string of several lines " +
		"may be meant as it stands")
	errTwoReadings = GuessError("its indentation is not the file's, and that of the new lines " +
		"may be meant as it stands, or to go deeper")
)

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
		indents, fits := p.apply(c, pairs[0], old, found, replacement)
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

// apply converts replacement, if c turns old into found. first is the first line that shows an indent.
func (p place) apply(c conversion, first pair, old, found, replacement []line) ([]string, bool) {
	if c.shifts {
		from, _ := depth(fold(first.given), c.from)
		to, _ := depth(fold(first.found), c.to)
		c.shift = to - from
	}
	expected, fits := p.convertAll(c, old)
	if !fits {
		return nil, false
	}
	spelled := map[string]string{}
	for i, indent := range expected {
		if !p.showsIndent(old, i) {
			continue
		}
		if indent != fold(found[i].indent) {
			return nil, false
		}
		spelled[indent] = found[i].indent
	}
	indents, fits := p.convertAll(c, replacement)
	for i, indent := range indents {
		if p.showsIndent(replacement, i) {
			indents[i] = cmp.Or(spelled[indent], indent)
		}
	}
	return indents, fits
}

// convertAll fails if two lines that follow each other at different depths would come to lie at one, or swap.
func (p place) convertAll(c conversion, lines []line) ([]string, bool) {
	indents, above := indentsOf(lines), -1
	inSpaces := c.from != "\t" && c.to != "\t"
	for i, owner := range listOwners(lines) {
		if !p.showsIndent(lines, i) {
			continue
		}
		given := fold(lines[i].indent)
		indent, fits := c.convert(given)
		if owner >= 0 && inSpaces {
			indent = indents[owner] + strings.TrimPrefix(given, fold(lines[owner].indent))
		}
		if above >= 0 && inSpaces {
			step := cmp.Compare(len(given), len(fold(lines[above].indent)))
			fits = fits && cmp.Compare(len(indent), len(indents[above])) == step
		}
		if !fits {
			return nil, false
		}
		indents[i], above = indent, i
	}
	return indents, true
}

// checkIndents refuses to move a line that may be meant as it stands, unless old has one like it.
func checkIndents(old, replacement []line, indents []string) error {
	type kind struct {
		indent    string
		inLiteral bool
	}
	shown := map[kind]bool{}
	for i, inside := range inLiteral(old) {
		if hasBody(old[i]) {
			shown[kind{old[i].indent, inside}] = true
		}
	}
	above := -1
	for i, inside := range inLiteral(replacement) {
		given := replacement[i]
		if !hasBody(given) {
			continue
		}
		switch {
		case given.indent == indents[i] || shown[kind{given.indent, inside}]:
		case inside:
			return errLiteral
		case above >= 0 && followsAsItStands(replacement[above], indents[above], given.indent):
			return errTwoReadings
		}
		above = i
	}
	return nil
}

// followsAsItStands reports whether an indent suits the line above as the file will have it, with the indent fitted.
func followsAsItStands(above line, fitted, indent string) bool {
	width := func(indent string) int { return len(strings.ReplaceAll(fold(indent), "\t", usualUnit)) }
	switch {
	case width(above.indent) >= width(fitted):
		return false
	case opener().MatchString(above.body):
		return width(indent) > width(fitted)
	default:
		return width(indent) >= width(fitted) && !listItem().MatchString(above.body)
	}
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
		owners := listOwners(block)
		for i, line := range block {
			if line.body == "" || owners[i] >= 0 {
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
