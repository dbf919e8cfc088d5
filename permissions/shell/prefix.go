package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// wholePrograms have no subcommands, and do one job whatever their arguments.
	wholePrograms = "echo mkdir touch pytest tsc eslint prettier jest vitest mypy black gofmt rspec rubocop shellcheck"
	// nestedPrograms name a thing and then what to do with it.
	nestedPrograms = "gh aws gcloud az"
	// openEnded programs and subcommands run, delete or send whatever follows.
	openEnded = "awk gawk mawk nawk sed gsed dd kill pkill su runuser script curl wget nc ncat netcat socat trap alias " +
		"psql mysql mariadb sqlite3 run exec x dlx eval shell tool api rm rmi delete destroy"
	// groups are subcommands that mean little without the next word.
	groups = "compose container image volume system stash remote worktree mod pip"
)

// Prefix returns the leading words, shell-quoted, that make a sensible standing
// grant, such as "go test". It is empty if there are none.
func (c *Command) Prefix() string {
	length := c.prefixLength()
	if length == 0 || length > len(c.Words) || !c.Words[0].fixed() ||
		slices.ContainsFunc(c.Words[1:length], func(word *Word) bool { return !isSubcommand(word.Text) }) {
		return ""
	}
	return quoteWords(c.Words[:length])
}

func (c *Command) prefixLength() int {
	second := ""
	if len(c.Words) > 1 {
		second = c.Words[1].Text
	}
	role := c.program.role
	switch {
	case c.is("npm pnpm yarn") && second == "run":
		return 3
	case c.is(openEnded):
		return 0
	case c.is(wholePrograms) || c.sub == nil && (role == reads || role == filters):
		return 1
	case role != uses && role != filters || listed(openEnded, second):
		return 0
	case c.is(nestedPrograms) || listed(groups, second):
		if len(c.Words) > 2 && listed(openEnded, c.Words[2].Text) {
			return 0
		}
		return 3
	}
	return 2
}

// isSubcommand reports whether text looks like test or build:dev, not like an option or a file.
func isSubcommand(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789:_-"
	return text != "" && unicode.IsLower(rune(text[0])) && strings.Trim(text, allowed) == ""
}

// HasPrefix reports whether the command starts with words quoted as Prefix quotes them.
func (c *Command) HasPrefix(prefix string) bool {
	for _, word := range c.Words {
		rest, found := strings.CutPrefix(prefix+" ", Quote(word.Text)+" ")
		if !found || !word.fixed() {
			return false
		}
		if rest == "" {
			return true
		}
		prefix = rest[:len(rest)-1]
	}
	return false
}

// String gives the command as a pattern that allows it.
func (c *Command) String() string { return quoteWords(c.Words) }

func quoteWords(words []*Word) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word.Glob
		if word.Glob == "" {
			quoted[i] = Quote(word.Text)
		}
	}
	return strings.Join(quoted, " ")
}

// Quote writes text as one word of shell.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil { // a NUL, which makes the line Unclear anyway
		return strconv.Quote(text)
	}
	return quoted
}

// maxShown is how many characters of a command or path a message repeats.
const maxShown = 100

// Show puts text from a command into a message: in backquotes, short, and with no control characters.
func Show(text string) string {
	if runes := []rune(text); len(runes) > maxShown {
		text = string(runes[:maxShown]) + "..."
	}
	if strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsPrint(char) }) {
		return strconv.Quote(text)
	}
	return "`" + text + "`"
}
