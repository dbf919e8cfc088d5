package code

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// query is the words that a symbol should match, any one of which will do. Nil matches all.
type query []string

func newQuery(text string) (q query) {
	separates := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		q = append(q, word)
	}
	return q
}

// inPath reports, for each word, whether a file's path holds it.
func (q query) inPath(path string) (found []bool) {
	for _, word := range q {
		found = append(found, containsFold(path, word))
	}
	return found
}

// match adds up how well each word fits a symbol. Two words that fit at all beat one that fits exactly.
func (q query) match(o *outline, s *symbol, inPath []bool) (steps int) {
	owner, name, _ := o.parts(s)
	for i, word := range q {
		switch {
		case name == word:
			steps += 9
		case len(name) == len(word) && strings.EqualFold(name, word):
			steps += 8
		case containsFold(name, word), strings.EqualFold(owner, word):
			steps += 6
		case inPath[i] || containsFold(owner, word):
			steps += 5
		}
	}
	return steps
}

// containsFold ignores case without making a copy, since it is asked about every symbol.
func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if (text[i]|0x20 == word[0]|0x20 || word[0] >= utf8.RuneSelf) && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}
