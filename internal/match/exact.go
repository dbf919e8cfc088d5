package match

import (
	"slices"
	"strings"
)

// replaceExact takes replacement as it stands, unless old starts within a line's indentation
// and the added lines have plainly been written as if there were no more of it.
func (t *Text) replaceExact(start int, old, replacement string) (Replacement, error) {
	result := Replacement{Start: start, End: start + len(old), New: replacement}
	lead := t.raw[strings.LastIndexByte(t.raw[:start], '\n')+1 : start]
	if lead == "" || Indent(lead) != lead || strings.Count(replacement, "\n") <= strings.Count(old, "\n") {
		return result, nil
	}
	was, now := splitLines(old), splitLines(replacement)
	result.Doubtful = was[0].indent != ""
	second := 1 + slices.IndexFunc(now[1:], hasBody)
	// Where old has further lines, they show that the model knows the true indentation.
	if second == 0 || !hasBody(was[0]) || !hasBody(now[0]) || slices.ContainsFunc(was[1:], hasBody) {
		return result, nil
	}
	if inLiteral(now)[second] || closer().MatchString(now[second].body) {
		return result, nil
	}
	own, next := len(lead+now[0].indent), len(now[second].indent)
	sibling := now[second].indent == now[0].indent
	opensBlock := blockOpener().MatchString(now[0].body) && !caseLabel().MatchString(now[second].body)
	child := opensBlock && next > len(now[0].indent) && next <= own
	if !sibling && !child {
		return result, nil
	}
	result.Doubtful = result.Doubtful || second == 1
	if now[0].indent != was[0].indent || !endsLine(old, t.raw[result.End:]) {
		return result, nil
	}
	if was[0].indent == "" && !interruptsBlock(now, t.raw[result.End:]) {
		return result, nil
	}
	if was[0].indent != "" && (second > 1 || leavesIndent(now)) {
		return result, nil
	}
	first := strings.Count(t.raw[:start], "\n")
	fitted, err := place{found: splitLines(lead + old), around: t.around(first, first)}.fit(was, now)
	replacement = strings.Join(fitted, "\n")
	return Replacement{Start: start - len(lead), End: result.End, New: replacement, Level: Indentation}, err
}

func endsLine(old, rest string) bool {
	tail, _, _ := strings.Cut(rest, "\n")
	return strings.HasSuffix(old, "\n") || Indent(tail) == tail
}

// leavesIndent reports whether any line lies further left than the first.
func leavesIndent(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool {
		return hasBody(l) && !strings.HasPrefix(l.indent, lines[0].indent)
	})
}

// interruptsBlock reports whether lines are simple statements in column 0 with indented text after them, which
// no dedent explains. Anything else there may be a heading, a label or a rule that the text is to come under.
func interruptsBlock(lines []line, rest string) bool {
	for i, l := range lines {
		if !hasBody(l) {
			continue
		}
		simple := statement().MatchString(l.body)
		if keyed().MatchString(l.body) {
			simple = keyed().MatchString(lines[0].body)
		}
		if l.indent != "" || opener().MatchString(l.body) || i > 0 && (!simple || closer().MatchString(l.body)) {
			return false
		}
	}
	for text := range strings.Lines(rest) {
		if following := parseLine(text); hasBody(following) {
			return following.indent != ""
		}
	}
	return false
}
