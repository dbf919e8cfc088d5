package code

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var variables = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*`)
})

type node struct{ Text string }

// captures is what a match gave the pattern's variables.
type captures struct {
	Single map[string]node
	Multi  map[string][]node
}

// accountFor reports whether the pattern spells out or captures all of some matched text. ast-grep
// passes over modifiers, comments and what follows the pattern's end, and a rewrite drops them: with
// "func f($$$A)" it would take the function's body away.
func (c captures) accountFor(pattern, text string) bool {
	const gap = "\x00" // for a variable that captures nothing; no pattern holds it
	filled := variables().ReplaceAllStringFunc(pattern, func(variable string) string {
		name := strings.TrimLeft(variable, "$")
		if one, found := c.Single[name]; found {
			return one.Text
		}
		if name == "" || name[0] == '_' {
			return gap
		}
		list, found := c.Multi[name]
		if !found && !strings.HasPrefix(variable, "$$$") {
			return variable // it is only text, as in a string
		}
		var all strings.Builder
		for _, one := range list {
			all.WriteString(one.Text)
		}
		return all.String()
	})
	pieces := strings.Split(withoutLayout(filled), gap)
	rest, fits := strings.CutPrefix(withoutLayout(text), pieces[0])
	if len(pieces) == 1 {
		return fits && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		fits = fits && found
	}
	return fits && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// withoutLayout is code without its layout and separators.
func withoutLayout(code string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == ',' || r == ';' {
			return -1
		}
		return r
	}, code)
}

// guard keeps a rewrite from taking more than the model can have meant. An empty replacement means all of the match.
func (m *match) guard(pattern string) {
	size := m.ReplacementOffsets.End - m.Range.ByteOffset.Start
	if m.Replacement == "" || size < 0 || size > len(m.Text) {
		return
	}
	replaced := m.Text[:size]
	m.lossy = !m.MetaVariables.accountFor(pattern, replaced)
	for _, separator := range []string{";", ","} {
		ends := func(text string) bool { return strings.HasSuffix(strings.TrimSpace(text), separator) }
		if strings.HasSuffix(replaced, separator) && !ends(pattern) && !ends(m.Replacement) {
			m.ReplacementOffsets.End--
		}
	}
}
