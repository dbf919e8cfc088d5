package seatbelt

import (
	"regexp"
	"strings"
	"unicode"
)

// globRegex translates a valid glob. Letters match in either case, as they do on the usual file system.
func globRegex(glob string) string {
	var out strings.Builder
	// closers holds how each open brace ends.
	// An empty alternative, which POSIX leaves undefined, makes the group optional.
	var closers []string
	for rest := []rune(glob); len(rest) > 0; rest = rest[1:] {
		ahead := string(rest[:min(len(rest), 4)])
		char := rest[0]
		switch {
		case char == '\\' && len(rest) > 1:
			rest = rest[1:]
			out.WriteString(literalRegex(string(rest[0])))
		case ahead == "/**/" || ahead == "/**":
			rest = rest[2:]
			out.WriteString("(/.*)?")
		case strings.HasPrefix(ahead, "**"):
			rest = rest[1:]
			out.WriteString(".*")
		case char == '*':
			out.WriteString("[^/]*")
		case char == '?':
			out.WriteString("[^/]")
		case char == '[' && classLength(rest) > 0:
			class := string(rest[:classLength(rest)])
			rest = rest[classLength(rest)-1:]
			// As the policy does, take app/[id] both ways.
			out.WriteString("(" + classRegex(class) + "|" + literalRegex(class) + ")")
		case char == '{':
			closers = append(closers, ")")
			out.WriteString("(")
			if strings.HasPrefix(ahead, "{,") {
				closers[len(closers)-1], rest = ")?", rest[1:]
			}
		case len(closers) > 0 && (strings.HasPrefix(ahead, ",,") || strings.HasPrefix(ahead, ",}")):
			closers[len(closers)-1] = ")?"
		case len(closers) > 0 && char == ',':
			out.WriteString("|")
		case len(closers) > 0 && char == '}':
			out.WriteString(closers[len(closers)-1])
			closers = closers[:len(closers)-1]
		default:
			out.WriteString(literalRegex(string(char)))
		}
	}
	return out.String()
}

// classRegex takes a last dash out of a class, since Apple's parser may read it as an unfinished range.
func classRegex(class string) string {
	if rest, negated := strings.CutPrefix(class, "[!"); negated {
		return "[^" + rest
	}
	if start, found := strings.CutSuffix(class, "-]"); found && start != "[" && start[1] != '^' {
		return start + "]|-"
	}
	return class
}

// classLength measures the class that a glob starts with, or is 0.
func classLength(glob []rune) int {
	for i, depth := 1, 1; i < len(glob); i++ {
		if glob[i] == '[' && i+1 < len(glob) && glob[i+1] == ':' {
			depth++
		} else if glob[i] == ']' && i > 1 {
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func literalRegex(text string) string {
	var out strings.Builder
	for _, char := range text {
		if lower, upper := string(unicode.ToLower(char)), string(unicode.ToUpper(char)); lower == upper {
			out.WriteString(regexp.QuoteMeta(string(char)))
		} else if char < unicode.MaxASCII {
			out.WriteString("[" + lower + upper + "]")
		} else {
			out.WriteString("(" + lower + "|" + upper + ")")
		}
	}
	return out.String()
}
