package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const embeddedMark = markOpen + "credential" + markClose

// embeddedHints: text with none of these matches no pattern.
var embeddedHints = [...]string{"://", "_auth"}

// embedded finds credentials by where they stand. Each pattern's group is one.
// Each starts with literal text, so that the search skips the rest quickly.
var embedded = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`://[\w.%+-]*:([\w.%+=~!*^&-]{12,})@`),
		regexp.MustCompile(`://([\w-]{20,})@`),
		regexp.MustCompile(`_authToken ?= ?"?([\w.+/=-]{12,})`),
		regexp.MustCompile(`_auth ?= ?"?([A-Za-z0-9+/=]{12,})(?:"|\r|\n|$)`),
	}
})

func maskEmbedded(text string) string {
	if !slices.ContainsFunc(embeddedHints[:], func(hint string) bool { return strings.Contains(text, hint) }) {
		return text
	}
	for _, pattern := range embedded() {
		text = pattern.ReplaceAllStringFunc(text, func(found string) string {
			at := pattern.FindStringSubmatchIndex(found)
			// With no digit, it is most likely a sample.
			if !strings.ContainsAny(found[at[2]:at[3]], "0123456789") {
				return found
			}
			return found[:at[2]] + embeddedMark + found[at[3]:]
		})
	}
	return text
}
