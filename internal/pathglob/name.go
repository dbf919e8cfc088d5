package pathglob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gobwas/glob"
)

// maxClassSize is how many characters a class with several parts may hold.
const maxClassSize = 1024

// name matches one name of a path or, if anyDepth is set, any number of them.
type name struct {
	anyDepth bool
	literal  string
	wildcard *glob.Pattern // nil for a literal
	either   []name        // the readings of a loose name
}

func (n name) match(text string) bool {
	if n.either != nil {
		return slices.ContainsFunc(n.either, func(reading name) bool { return reading.match(text) })
	}
	if n.wildcard == nil {
		return text == n.literal
	}
	// The empty name is the root of an absolute path.
	return text != "" && n.wildcard.Match(text)
}

// compileName translates one name into the syntax that gobwas/glob accepts.
func compileName(text string) (name, error) {
	var translated, literal strings.Builder
	wild := false
	for text != "" {
		token := text[:tokenLength(text)]
		text = text[len(token):]
		switch {
		case token == `\`:
			return name{}, errors.New(`a name ends in \; write \\ for the character itself`)
		case token == "[":
			return name{}, errors.New(`a [ is not closed; write \[ for the character itself`)
		case token[0] == '[':
			class, err := translateClass(token[1 : len(token)-1])
			if err != nil {
				return name{}, err
			}
			wild = true
			translated.WriteString(class)
		case token == "*" || token == "?":
			wild = true
			translated.WriteString(token)
		default:
			char := token[len(token)-1:]
			literal.WriteString(char)
			translated.WriteString(Quote(char))
		}
	}
	if !wild {
		return name{literal: literal.String()}, nil
	}
	wildcard, err := glob.Compile(translated.String())
	return name{wildcard: wildcard}, err
}

// tokenLength measures the escape, class or single byte that text starts with.
func tokenLength(text string) int {
	if text[0] == '\\' && len(text) > 1 && text[1] != '/' {
		return 2
	}
	if text[0] != '[' {
		return 1
	}
	members, _ := cutNegation(text[1:])
	first := len(text) - len(members)
	for i := first; i < len(text); i++ {
		if _, length := namedClass(text[i:]); length > 0 {
			i += length - 1
		} else if text[i] == '\\' {
			i++
		} else if text[i] == ']' && i > first {
			return i + 1
		}
	}
	return 1
}

func cutNegation(class string) (members string, negated bool) {
	if strings.HasPrefix(class, "!") || strings.HasPrefix(class, "^") {
		return class[1:], true
	}
	return class, false
}

// namedClasses give each POSIX class as pairs of first and last characters.
var namedClasses = []struct{ name, bounds string }{
	{"[:alnum:]", "09AZaz"}, {"[:alpha:]", "AZaz"}, {"[:ascii:]", "\x01\x7f"}, {"[:blank:]", "  \t\t"},
	{"[:cntrl:]", "\x01\x1f\x7f\x7f"}, {"[:digit:]", "09"}, {"[:graph:]", "!~"}, {"[:lower:]", "az"},
	{"[:print:]", " ~"}, {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "  \t\r"}, {"[:upper:]", "AZ"},
	{"[:word:]", "09AZaz__"}, {"[:xdigit:]", "09AFaf"},
}

func namedClass(text string) (bounds string, length int) {
	if strings.HasPrefix(text, "[:") {
		for _, class := range namedClasses {
			if strings.HasPrefix(text, class.name) {
				return class.bounds, len(class.name)
			}
		}
	}
	return "", 0
}

// classBounds reads a class's members as pairs of first and last characters.
func classBounds(members string) []rune {
	var bounds []rune
	next := func() rune {
		members = strings.TrimPrefix(members, `\`)
		char, size := utf8.DecodeRuneInString(members)
		members = members[size:]
		return char
	}
	for members != "" {
		if named, length := namedClass(members); length > 0 {
			bounds, members = append(bounds, []rune(named)...), members[length:]
			continue
		}
		first := next()
		last := first
		if len(members) > 1 && members[0] == '-' {
			members = members[1:]
			last = next()
		}
		bounds = append(bounds, first, last)
	}
	return bounds
}

// translateClass spells a class out, since gobwas/glob takes either one range
// or a list of characters, and negates only with `!`.
func translateClass(class string) (string, error) {
	members, negated := cutNegation(class)
	open := "["
	if negated {
		open = "[!"
	}
	bounds := classBounds(members)
	var list strings.Builder
	size, dash := 0, ""
	for pair := range slices.Chunk(bounds, 2) {
		first, last := pair[0], pair[1]
		if first > last {
			return "", fmt.Errorf("the range %c-%c runs backwards", first, last)
		}
		if len(bounds) == 2 && first != '!' {
			return fmt.Sprintf("%s%c-%c]", open, first, last), nil
		}
		size += int(last-first) + 1
		if size > maxClassSize {
			return "", fmt.Errorf("[%s] holds more than %d characters; use one range for each class", class, maxClassSize)
		}
		for char := first; char <= last; char++ {
			if char == '-' {
				dash = "-" // anywhere but last, even escaped, it could start a range
			} else {
				list.WriteString(`\` + string(char))
			}
		}
	}
	return open + list.String() + dash + "]", nil
}
