package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/text"
)

// dotenvEntry matches what comes first in the text: a key's block, an assignment or another line. The groups of
// an assignment are all before the value, the name, and the value. A quote that is never closed takes the rest.
var dotenvEntry = sync.OnceValue(func() *regexp.Regexp {
	const block = `-----BEGIN(?s:.*?)(?:-----END.*|\z)`
	const quoted = `"(?s:[^"\\]|\\.)*"?|'[^']*'?|` + "`[^`]*`?"
	const value = `(?:` + quoted + `|` + block + `|\\\r?\n|.)*`
	const assignment = `([ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*?)`
	const comment = `(?:[ \t]+#.*)?`
	return regexp.MustCompile(`(?m)^(?:` + assignment + `(` + value + `?)` + comment + `\r?$|.*?` + block + `|.*)`)
})

// unbroken is too long a run of letters and digits for a word.
var unbroken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+]{16,}`) })

// Dotenv returns the assignments of a .env file, with a mark for each value that may be secret, and the names of
// those. Comments are left out, since old passwords are kept in them.
func Dotenv(content string) (plain string, marked []string) {
	var kept strings.Builder
	for _, match := range dotenvEntry().FindAllStringSubmatch(string(text.UTF8([]byte(content))), -1) {
		head, name, value := match[1], match[2], match[3]
		switch {
		case name == "" || strings.HasPrefix(value, "=") || looksRandom(name): // as the last line of base64 does
		case isDoubtful(name, unquote(strings.TrimSpace(value))):
			kept.WriteString(head + "'" + Mark(name) + "'\n")
			marked = append(marked, name)
		default:
			kept.WriteString(head + value + "\n")
		}
	}
	return kept.String(), marked
}

func unquote(value string) string {
	if len(value) >= 2 && strings.ContainsAny(value[:1], `"'`) && value[0] == value[len(value)-1] {
		return value[1 : len(value)-1]
	}
	return value
}

// isDoubtful is stricter than MayBeSecret, as a file that is kept out of git is there to hold secrets.
func isDoubtful(name, value string) bool {
	if value == "" || slices.Contains(switches, strings.ToLower(value)) {
		return false
	}
	words := wordsOf(name)
	isSuspect := func(word string) bool {
		return slices.Contains(doubtfulWords, word) || slices.Contains([]string{"PASS", "PW", "PWD", "PIN", "SEED"}, word)
	}
	named := slices.ContainsFunc(words, isSuspect) && !slices.Contains(pointerWords, words[len(words)-1])
	holdsMore := strings.ContainsAny(value, "\n\"'`") || strings.Contains(value, "=") && strings.ContainsAny(value, " ;")
	return named || holdsMore || MayBeSecret(name, value) || unbroken().MatchString(value)
}
