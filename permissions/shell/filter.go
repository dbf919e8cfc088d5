package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// filter describes a program that can work on its standard input alone. A filter may run with no
// sandbox, so its options are those known to be harmless with both GNU's and BSD's version.
type filter struct {
	names string
	// These hold the letters of the options that take nothing, a number, and any text.
	flags, counts, valued string
	// long lists options that are one word, with or without =VALUE.
	long string
	// operands is how many operands are no files. With -e there are none.
	operands int
	// permutes marks a program that takes options after an operand too.
	permutes bool
}

const digits = "0123456789"

var stdinFilters = []filter{
	{names: "head tail", flags: "q", counts: "nc", long: "--lines= --bytes="},
	{
		names:  "grep egrep fgrep",
		flags:  "EFGPabchHinoqsvwx",
		counts: "ABCm",
		valued: "e",
		long: "--color= --line-buffered --ignore-case --invert-match --count --only-matching --line-number " +
			"--extended-regexp --fixed-strings --max-count= --context= --after-context= --before-context=",
		operands: 1,
		permutes: true,
	},
	{names: "rg", flags: "FNPSacinoqsvwx", counts: "ABCm", valued: "e", long: "--color=", operands: 1, permutes: true},
	{names: "wc", flags: "clmwL", long: "--lines --words --bytes --chars"},
	{names: "sort", flags: "bdfghMnrsuV", valued: "kt", long: "--unique --reverse --numeric-sort"},
	{names: "uniq", flags: "cdiu", long: "--count"},
	{names: "cut", flags: "s", valued: "bcdf"},
	{names: "tr", flags: "cCds", operands: 2},
	{names: "cat", flags: "AbenstvET"},
	{names: "nl tac rev"},
	{names: "column", flags: "t", valued: "s"},
	{names: "fold", flags: "s", counts: "w"},
	{names: "sed", flags: "Enr", valued: "e", operands: 1},
	{names: "awk", valued: "F", operands: 1},
	{names: "jq", flags: "CMRSacjrs", long: "--raw-output --compact-output --slurp --sort-keys", operands: 1},
}

// printsFields matches the awk programs that only pick columns. Others have too many ways to open a file.
var printsFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *\{ *print(?:[ ,]|\$\d+|\$NF)*;? *\} *$`)
})

// onlyFilters reports whether the command reads nothing but its standard input, and only prints.
func (c *Command) onlyFilters() bool {
	index := slices.IndexFunc(stdinFilters, func(f filter) bool { return c.is(f.names) })
	// With its input from /dev/null, rg searches the folder instead.
	if index < 0 || c.redirected {
		return false
	}
	if !c.onlyReads() || slices.ContainsFunc(c.Words, func(word *Word) bool { return !word.fixed() }) {
		return false
	}
	for _, script := range c.scripts() {
		switch {
		case c.is("sed") && !plainSed().MatchString(script.Text),
			c.is("awk") && !printsFields().MatchString(script.Text),
			c.is("jq") && strings.Contains(script.Text, "modulemeta"):
			return false
		}
	}
	return stdinFilters[index].accepts(c)
}

// accepts reports whether every argument is a harmless option, its value, or an operand that is no file.
func (f filter) accepts(c *Command) bool {
	operands := 0
	for args := c.Words[1:]; len(args) > 0; {
		length := 1
		if text := args[0].Text; len(text) < 2 || text[0] != '-' || operands > 0 && !f.permutes {
			operands++
		} else {
			length = f.optionLength(args)
		}
		if length == 0 {
			return false
		}
		args = args[length:]
	}
	return operands == 0 || operands <= f.operands && !c.has("-e")
}

// optionLength counts the words of the options at the start of args: two with a separate
// value, and none if they are not known to be harmless.
func (f filter) optionLength(args []*Word) int {
	text := args[0].Text
	long, _, attached := strings.Cut(text, "=")
	if attached {
		long += "="
	}
	rest := strings.TrimLeft(text[1:], f.flags)
	if listed(f.long, long) || rest == "" || f.counts != "" && strings.Trim(text[1:], digits) == "" {
		return 1
	}
	letter, value, length := rest[:1], rest[1:], 1
	if value == "" && len(args) > 1 {
		value, length = args[1].Text, 2
	}
	isNumber := strings.Trim(value, digits+"+-") == ""
	if strings.Contains(f.valued, letter) || strings.Contains(f.counts, letter) && isNumber {
		return length
	}
	return 0
}
