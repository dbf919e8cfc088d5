package match

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// neighbourhood is how many lines on each side of a match show how the file is indented.
	neighbourhood = 200
	// maxCandidates is how many of the lines that go are compared with each one that comes.
	maxCandidates = 16
)

// place is where a text was found.
type place struct {
	// found holds what the file has for each line of the text.
	found  []line
	around []line
	// midLine is set if the first line starts within one of the file's, and openEnded if the last ends so.
	midLine, openEnded bool
}

func (t *Text) around(first, last int) []line {
	return parseLines(t.split()[max(0, first-neighbourhood):min(len(t.lines), last+neighbourhood)])
}

// FitLines gives each line of replacement as it should be written, where FindLines found old at a line.
// Its error is ErrIndentation or a GuessError.
func (t *Text) FitLines(at int, old, replacement []string) ([]string, error) {
	p := place{found: parseLines(t.split()[at : at+len(old)]), around: t.around(at, at+len(old))}
	return p.fit(parseLines(old), parseLines(replacement))
}

// fit makes to the file's lines the change that leads from old to replacement.
func (p place) fit(old, replacement []line) ([]string, error) {
	if len(replacement) == 0 {
		_, err := p.reindent(old, nil)
		return nil, err
	}
	found := joinLines(p.found)
	slipped := inventsMarks(joinLines(old), found)
	was, now := straighten(joinLines(old), joinLines(replacement), found)
	old, replacement = splitLines(was), splitLines(now)
	fitted, err := p.rewrite(old, replacement)
	if err != nil {
		return nil, err
	}
	result := strings.Join(fitted, "\n")
	if slipped && addsMarks(old, replacement) || mismatchesQuotes(was, found, result) {
		return nil, errMarks
	}
	around := "\n" + joinLines(p.around)
	mixed := MixedIndentation(around, around+"\n"+result)
	if mixed != "" && MixedIndentation(around, around+"\n"+found) == "" {
		return nil, GuessError(mixed)
	}
	return fitted, nil
}

// rewrite gives replacement the file's indentation, and its spelling of what is kept.
func (p place) rewrite(old, replacement []line) ([]string, error) {
	indents, err := p.reindent(old, replacement)
	if err != nil {
		return nil, err
	}
	if err := checkIndents(old, replacement, indents); err != nil {
		return nil, err
	}
	fitted := make([]string, len(replacement))
	for i, origin := range origins(old, replacement) {
		result := replacement[i]
		result.indent = indents[i]
		if origin >= 0 {
			result = keep(result, replacement[i], old[origin], p.found[origin])
		}
		fitted[i] = result.String()
	}
	return fitted, nil
}

// keep gives a line the file's own characters wherever the model left them as it believed them to be.
func keep(result, given, old, found line) line {
	if given == old && old.body == "" {
		return found
	}
	result.body = respell(given.body, old.body, found.body)
	// Space after a new backslash would end the line that it is to continue.
	continues := given.body != old.body && strings.HasSuffix(given.body, `\`)
	if given.trail == old.trail && !continues {
		result.trail = found.trail
	}
	return result
}

// origins gives for each line of replacement the line of old that it stems from, or -1.
func origins(old, replacement []line) []int {
	was, now := bodies(old), bodies(replacement)
	origins := make([]int, len(now))
	elsewhere := map[string]int{}
	for i, body := range was {
		elsewhere[body] = i
	}
	from, to := 0, 0
	end := lcs.Diff{Start: len(was), End: len(was), ReplStart: len(now), ReplEnd: len(now)}
	for _, change := range append(lcs.DiffLines(was, now), end) {
		for ; to < change.ReplStart; to++ {
			origins[to] = from
			from++
		}
		for ; to < change.ReplEnd; to++ {
			origin, moved := elsewhere[now[to]]
			if !moved || now[to] == "" {
				opposite := change.Start + to - change.ReplStart
				first := max(change.Start, min(opposite-maxCandidates/2, change.End-maxCandidates))
				origin = mostAlike(now[to], was, first, min(change.End, first+maxCandidates))
			}
			origins[to] = origin
		}
		from = change.End
	}
	return origins
}

func bodies(lines []line) []string {
	bodies := make([]string, len(lines))
	for i, line := range lines {
		bodies[i] = line.body
	}
	return bodies
}

// mostAlike gives the candidate, from first to end, of which body is most likely an edit, or -1.
func mostAlike(body string, candidates []string, first, end int) int {
	best, bestScore := -1, 0
	for i := first; i < end; i++ {
		score := likeness(tokens(candidates[i]), tokens(body))
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}
