package match

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Spell writes out, as <U+202F>, the characters of text that pass for others or cannot be seen.
func Spell(text string) string {
	var spelled strings.Builder
	for raw, key := range glyphs(text) {
		if raw == key {
			spelled.WriteString(raw)
			continue
		}
		for _, r := range raw {
			if r < utf8.RuneSelf {
				spelled.WriteRune(r)
			} else {
				fmt.Fprintf(&spelled, "<%U>", r)
			}
		}
	}
	return spelled.String()
}
