package pathglob

import (
	"slices"
)

// Text is a glob for text that is not a path, so its `*` crosses slashes.
type Text struct {
	alternatives []name
}

// CompileText parses a pattern in the syntax of Compile, with `/` as an ordinary character.
func CompileText(pattern string) (*Text, error) {
	alternatives, err := compileAlternatives(pattern, compileName)
	if err != nil {
		return nil, err
	}
	return &Text{alternatives}, nil
}

// Match reports whether the whole text matches.
func (t *Text) Match(text string) bool {
	return slices.ContainsFunc(t.alternatives, func(n name) bool { return n.match(text) })
}
