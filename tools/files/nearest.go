package files

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"agentrc/internal/match"
	"agentrc/internal/text"
)

const (
	maxNearestLines = 40
	maxNearestWidth = 300
	// maxVotes keeps a line that old_string repeats, such as "}", from making the search quadratic.
	maxVotes = 4
)

// explain words a failure of the matcher, and shows the part of text that is most like old.
func explain(text, old string, err error) error {
	_, isGuess := errors.AsType[match.GuessError](err)
	switch {
	case isGuess:
		return fmt.Errorf("old_string nearly fits, but %w; copy it exactly. %s", err, nearest(text, old))
	case errors.Is(err, match.ErrIndentation):
		return fmt.Errorf("old_string fits but for its indentation, so that of the new text would be a guess. %s",
			nearest(text, old))
	case !errors.Is(err, match.ErrNotFound):
		return fmt.Errorf("old_string %w; add the text around the one you mean, or set replace_all", err)
	case strings.ContainsRune(old, utf8.RuneError) && !utf8.ValidString(text):
		return fmt.Errorf("old_string %w: \uFFFD stands for bytes that are not UTF-8, "+
			"so match only the text around it", err)
	case !utf8.ValidString(text):
		return fmt.Errorf("old_string %w; the file is not UTF-8, so only ASCII can match. %s", err, nearest(text, old))
	default:
		return fmt.Errorf("old_string %w. %s", err, nearest(text, old))
	}
}

func nearest(content, old string) string {
	wanted := strings.Split(strings.TrimSuffix(old, "\n"), "\n")
	first, found := alignByLines(content, wanted)
	if !found {
		first, found = alignByLikeness(content, wanted)
	}
	if !found {
		return "There is nothing like it; read the file again."
	}
	var excerpt strings.Builder
	index := 0
	for line := range strings.Lines(content) {
		if index >= max(first, 0)+min(len(wanted), maxNearestLines) {
			break
		}
		index++
		if index > first {
			excerpt.WriteString(numbered(index, text.Clip([]byte(strings.TrimSuffix(line, "\n")), maxNearestWidth)))
		}
	}
	shown := "The nearest text is:\n" + excerpt.String()
	for line := range strings.Lines(excerpt.String()) {
		if match.Spell(line) != line {
			return shown + "Spelled out, the first line with unusual characters is:\n" + match.Spell(line)
		}
	}
	return shown
}

// alignByLines finds the line from which most of wanted matches but for
// indentation. Each line of text votes, with its length, for the starts that it implies.
func alignByLines(text string, wanted []string) (first int, found bool) {
	places, total := map[string][]int{}, 0
	for i, line := range wanted {
		line = strings.TrimSpace(line)
		total += len(line)
		if line != "" && len(places[line]) < maxVotes {
			places[line] = append(places[line], i)
		}
	}
	// Only the last len(wanted) starts can still get votes, so they share a ring.
	votes, best, index := make([]int, len(wanted)), 0, 0
	for line := range strings.Lines(text) {
		votes[index%len(votes)] = 0
		line = strings.TrimSpace(line)
		for _, place := range places[line] {
			slot := &votes[(index-place+len(votes))%len(votes)]
			*slot += len(line)
			if *slot > best {
				best, first = *slot, index-place
			}
		}
		index++
	}
	return first, best*4 > total
}

// alignByLikeness finds the line that shares the most letter pairs with the longest of wanted.
func alignByLikeness(text string, wanted []string) (first int, found bool) {
	anchor, place := "", 0
	for i, line := range wanted {
		line = strings.TrimSpace(line)
		if len(line) > len(anchor) {
			anchor, place = line, i
		}
	}
	pair := func(line string, i int) int { return int(line[i-1])<<8 | int(line[i]) }
	// For each of the anchor's pairs, one more than the number of the last line that had it.
	lastSeen, pairs := make([]int, 1<<16), 0
	for i := 1; i < len(anchor); i++ {
		pairs += 1 - lastSeen[pair(anchor, i)]
		lastSeen[pair(anchor, i)] = 1
	}
	best, number := 0.0, 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		shared := 0
		for i := 1; i < len(line); i++ {
			if seen := &lastSeen[pair(line, i)]; *seen != 0 && *seen <= number {
				*seen = number + 1
				shared++
			}
		}
		if score := float64(shared) / float64(len(anchor)+len(line)); shared*2 > pairs && score > best {
			best, first = score, number-1-place
		}
	}
	return first, best > 0
}
