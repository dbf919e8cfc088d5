package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits what was typed after a command at white space. A quote that
// opens a word and is closed later groups what it encloses; any other, such as
// the one in "don't", is text.
func Words(typed string) []string {
	found := []string{}
	for typed = strings.TrimSpace(typed); typed != ""; typed = strings.TrimSpace(typed) {
		if quote := typed[:1]; quote == `"` || quote == "'" {
			if word, rest, closed := strings.Cut(typed[1:], quote); closed {
				found, typed = append(found, word), rest
				continue
			}
		}
		end := strings.IndexAny(typed, " \t\r\n")
		if end < 0 {
			end = len(typed)
		}
		found, typed = append(found, typed[:end]), typed[end:]
	}
	return found
}

// IsAlphanumeric reports whether r is a letter or a digit of ASCII.
func IsAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
