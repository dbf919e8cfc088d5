// Package pathglob matches slash-separated paths against glob patterns.
//
// Within one name, `*` is any text (a leading dot included), `?` is one
// character and `[a-zA-Z]`, `[!a]`, `[^a]` and `[[:digit:]]` are classes. `**`
// is any number of names, none included. `{a,b}` gives alternatives and `\`
// makes the next character literal.
//
// gobwas/glob can take exponential time over braces and separators, so it is
// only ever handed one name with its braces already expanded.
package pathglob

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxLength is the longest pattern, in bytes.
const maxLength = 4096

// Pattern is a compiled glob. It is safe for concurrent use.
type Pattern struct {
	alternatives []sequence
}

// sequence is a pattern with no braces, as one matcher for each name.
type sequence []name

// Compile parses a pattern. It is anchored at both ends, so `*.go` matches
// `a.go` but not `x/a.go`. A leading `./` and a trailing `/` are ignored.
func Compile(pattern string) (*Pattern, error) { return compile(pattern, compileName) }

func compile(pattern string, compileName func(string) (name, error)) (*Pattern, error) {
	alternatives, err := compileAlternatives(pattern, func(text string) (sequence, error) {
		return compileSequence(text, compileName)
	})
	if err != nil {
		return nil, err
	}
	return &Pattern{alternatives}, nil
}

func compileAlternatives[T name | sequence](pattern string, compile func(string) (T, error)) ([]T, error) {
	if pattern == "" {
		return nil, errors.New("the glob is empty")
	}
	if len(pattern) > maxLength {
		return nil, fmt.Errorf("the glob is longer than %d bytes", maxLength)
	}
	texts, err := expandBraces(pattern)
	alternatives := make([]T, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		alternatives[i], err = compile(texts[i])
	}
	if err != nil {
		return nil, fmt.Errorf("glob %q: %w", pattern, err)
	}
	return alternatives, nil
}

func compileSequence(text string, compileName func(string) (name, error)) (sequence, error) {
	var names sequence
	for i, part := range splitNames(text) {
		if part == "." || part == "" && i > 0 {
			continue
		}
		// People write `**.go` for `**/*.go`.
		if strings.HasPrefix(part, "**") {
			names = append(names, name{anyDepth: true})
			if strings.Trim(part, "*") == "" {
				continue
			}
		}
		n, err := compileName(part)
		if err != nil {
			return nil, err
		}
		names = append(names, n)
	}
	return names, nil
}

// splitNames splits at each slash that is not inside a class such as `[^/]`.
func splitNames(text string) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i += tokenLength(text[i:]) {
		if text[i] == '/' {
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

// Quote returns a pattern that matches only the literal path.
func Quote(literal string) string {
	var quoted strings.Builder
	for i := range len(literal) {
		if strings.IndexByte(`*?[]{},\`, literal[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(literal[i])
	}
	return quoted.String()
}

// Unquote removes a pattern's escapes. It undoes Quote.
func Unquote(pattern string) string {
	var literal strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		literal.WriteByte(pattern[i])
	}
	return literal.String()
}

// Split cuts an absolute pattern into the literal path that it starts with and
// the rest, which is empty or starts with a slash.
func Split(pattern string) (base, rest string) {
	end := 0
	for i := 0; i < len(pattern); i += tokenLength(pattern[i:]) {
		switch pattern[i] {
		case '/':
			end = i
		case '*', '?', '[', '{':
			return path.Clean("/" + Unquote(pattern[:end])), pattern[end:]
		}
	}
	return path.Clean(Unquote(pattern)), ""
}

// Match reports whether the whole of a clean path matches.
func (p *Pattern) Match(slashPath string) bool {
	slashPath = strings.TrimSuffix(slashPath, "/")
	return slices.ContainsFunc(p.alternatives, func(s sequence) bool { return s.match(slashPath) })
}

// CouldMatchBelow reports whether some path below dir might match, so that a
// walk may skip dir if not. The top of a relative walk is "" or ".".
func (p *Pattern) CouldMatchBelow(dir string) bool {
	if dir == "" || dir == "." {
		return true
	}
	dir = strings.TrimSuffix(dir, "/")
	return slices.ContainsFunc(p.alternatives, func(s sequence) bool { return s.couldMatchBelow(dir) })
}

// match only ever backtracks to the latest `**`, which keeps it quadratic.
func (s sequence) match(path string) bool {
	next, offset := 0, 0
	retryNext, retryOffset := -1, 0
	for offset <= len(path) {
		current := firstName(path[offset:])
		switch {
		case next < len(s) && s[next].anyDepth:
			next++
			retryNext, retryOffset = next, offset
		case next < len(s) && s[next].match(current):
			next++
			offset += len(current) + 1
		case retryNext >= 0:
			retryOffset += len(firstName(path[retryOffset:])) + 1
			next, offset = retryNext, retryOffset
		default:
			return false
		}
	}
	return !slices.ContainsFunc(s[next:], func(n name) bool { return !n.anyDepth })
}

func (s sequence) couldMatchBelow(dir string) bool {
	for current := range strings.SplitSeq(dir, "/") {
		if len(s) > 0 && s[0].anyDepth {
			return true
		}
		if len(s) == 0 || !s[0].match(current) {
			return false
		}
		s = s[1:]
	}
	return len(s) > 0
}

func firstName(path string) string {
	first, _, _ := strings.Cut(path, "/")
	return first
}
