package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"agentrc/internal/text"
)

const errMarks = GuessError("its quotes, dashes or spaces are not the file's, so new ones would be a guess")

var (
	// plainMarks are what the typographic marks and odd spaces fold to.
	plainMarks = []string{`"`, "'", "-", "...", " ", ""}
	// nestedQuote finds a quote that would end the one around it, if both were straight.
	nestedQuote = text.LazyRegexp(`“[^”\n]*“|‘[^’\n]*(?:‘|’\pL)`)
	apostrophe  = text.LazyRegexp(`(\pL)['’](\pL)`)
)

// straighten takes out of both texts each kind of mark that old has only as typographic, and the file only as plain.
func straighten(old, replacement, found string) (string, string) {
	for _, plain := range plainMarks {
		if oddMarks(old, plain) == nil || oddMarks(found, plain) != nil {
			continue
		}
		if isQuote(plain) && (strings.Contains(old, plain) || nestedQuote().MatchString(replacement)) {
			continue
		}
		old, replacement = withPlain(old, plain), withPlain(replacement, plain)
	}
	return old, replacement
}

// inventsMarks reports whether old has typographic marks or odd spaces that the file has not.
func inventsMarks(old, found string) bool {
	return slices.ContainsFunc(plainMarks, func(plain string) bool {
		return len(oddMarks(old, plain)) > len(oddMarks(found, plain))
	})
}

// addsMarks reports whether a line of replacement has typographic marks or odd spaces
// other than those that it keeps of old, with the text between them.
func addsMarks(old, replacement []line) bool {
	isPlain := func(r rune) bool { return r < utf8.RuneSelf || !slices.Contains(plainMarks, fold(string(r))) }
	for i, origin := range origins(old, replacement) {
		marked := strings.TrimFunc(replacement[i].body, isPlain)
		if marked != "" && (origin < 0 || marked != strings.TrimFunc(old[origin].body, isPlain)) {
			return true
		}
	}
	return false
}

// mismatchesQuotes reports whether result may open a quotation in the file's style and close it in the model's.
func mismatchesQuotes(old, found, result string) bool {
	return slices.ContainsFunc([]string{`"`, "'"}, func(plain string) bool {
		was, now := quotes(found, plain), quotes(result, plain)
		if slices.Equal(quotes(old, plain), was) || slices.Equal(was, now) {
			return false
		}
		for pair := range slices.Chunk(now, 2) {
			if len(pair) < 2 || (pair[0] == plain) != (pair[1] == plain) {
				return true
			}
		}
		return false
	})
}

func isQuote(plain string) bool { return plain == `"` || plain == "'" }

// quotes lists the marks of text that fold to plain, but for apostrophes within words.
func quotes(text, plain string) (marks []string) {
	for raw, key := range glyphs(apostrophe().ReplaceAllString(text, "$1$2")) {
		if key == plain {
			marks = append(marks, raw)
		}
	}
	return marks
}

// oddMarks lists the marks of text that are not plain, but fold to it.
func oddMarks(text, plain string) (marks []string) {
	for raw, key := range glyphs(text) {
		if key == plain && raw[0] >= utf8.RuneSelf {
			marks = append(marks, raw)
		}
	}
	return marks
}

func withPlain(text, plain string) string {
	var result strings.Builder
	for raw, key := range glyphs(text) {
		if key == plain {
			raw = plain
		}
		result.WriteString(raw)
	}
	return result.String()
}
