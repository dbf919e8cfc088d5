package paths

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold gives one spelling for all that a case-insensitive file system takes as
// the same path. Whatever restricts compares folded paths, on every system;
// whatever permits compares exactly. So neither kind of file system opens a hole.
func Fold(path string) string {
	if !strings.ContainsFunc(path, func(char rune) bool { return char >= utf8.RuneSelf }) {
		return strings.ToLower(path)
	}
	folded := strings.Map(func(char rune) rune {
		if unicode.Is(unicode.Cf, char) { // HFS+ ignores zero-width characters
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(char))
	}, norm.NFKC.String(path))
	return strings.ReplaceAll(folded, "ß", "ss")
}
