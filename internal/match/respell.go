package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// respell puts into given the file's spelling of all that it has kept of old. found folds as old does.
func respell(given, old, found string) string {
	if old == found {
		return given
	}
	if given == old {
		return found
	}
	was, now := tokens(old), tokens(given)
	spelled := spellings(was, found)
	var result strings.Builder
	// Without this, the last quote of `"a", "b"` may be taken for that of `"a"`.
	same := 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		result.WriteString(spelled[same])
		same++
	}
	was, now, spelled = was[same:], now[same:], spelled[same:]
	done := 0
	for _, change := range lcs.DiffLines(was, now) {
		result.WriteString(strings.Join(spelled[done:change.Start], ""))
		result.WriteString(strings.Join(now[change.ReplStart:change.ReplEnd], ""))
		done = change.End
	}
	result.WriteString(strings.Join(spelled[done:], ""))
	return result.String()
}

// spellings cuts found into the parts that stand for each token.
func spellings(tokens []string, found string) []string {
	parts := make([]string, len(tokens))
	token, start, end := 0, 0, 0
	missing := len(fold(tokens[0]))
	for raw, key := range glyphs(found) {
		// What has no width stays with the token before it.
		for missing <= 0 && key != "" && token+1 < len(tokens) {
			token++
			start = end
			missing += len(fold(tokens[token]))
		}
		end += len(raw)
		missing -= len(key)
		parts[token] = found[start:end]
	}
	return parts
}

// tokens cuts text into words, runs of dots and other characters.
func tokens(text string) (list []string) {
	start, end := 0, 0
	for raw, key := range glyphs(text) {
		token := text[start:end]
		goesOn := key == "" || splitsWord(token, raw) || raw == "." && strings.HasSuffix(token, ".")
		if token != "" && !goesOn {
			list = append(list, token)
			start = end
		}
		end += len(raw)
	}
	if start < end {
		list = append(list, text[start:])
	}
	return list
}

func isWordToken(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return isWord(first)
}

// likeness counts the tokens that two lines share, or is 0 if they are not versions of one line.
// Without that test, the curly quotes of a comment would pass to the code that replaces it.
func likeness(a, b []string) int {
	left := map[string]int{}
	for _, token := range a {
		left[token]++
	}
	shared, words := 0, 0
	for _, token := range b {
		if left[token] == 0 {
			continue
		}
		left[token]--
		shared++
		if isWordToken(token) {
			words++
		}
	}
	sameShape := slices.EqualFunc(a, b, func(x, y string) bool { return x == y || isWordToken(x) && isWordToken(y) })
	if len(a) > 0 && sameShape || words > 0 && shared*2 >= min(len(a), len(b)) {
		return shared + 1
	}
	return 0
}
