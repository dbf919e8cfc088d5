package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// title is the command's program and subcommand.
func (c *Command) title() string {
	if c.sub == nil {
		return c.name
	}
	return c.name + " " + c.sub.Text
}

// checkOption notes an option that runs a program or writes a file. For the
// first kind the concern rests on the value, so that a rule must spell out what runs.
func (w *walker) checkOption(c *Command, o option) {
	note := func(word *Word, does string) { w.risky(word, Show(c.title()+" "+o.name)+" "+does) }
	p := c.program
	switch {
	case o.in(p.runs) || o.in(p.runsFlags):
		note(cmp.Or(o.value, o.word), "can run another program")
	case o.in(p.shell) && o.value != nil:
		w.evaluate(c, o.value)
		if c.is("env") { // -S takes the operands as further arguments
			w.scriptIn(o.value, "env "+o.value.Text+" "+join(c.operands))
		}
	case o.in(p.writes) && (o.value == nil || !listed("- /dev/null /dev/stdout /dev/stderr", o.value.Text)):
		note(o.word, "names a file to write")
	case o.in(p.inPlace):
		note(o.word, "rewrites files")
	}
}

// riskyCommands change what later commands run, whatever their arguments.
var riskyCommands = []string{
	"shopt", "enable", "hash", "export", "declare", "typeset", "local", "readonly",
	"read", "mapfile", "readarray", "let",
	"git config", "git difftool", "git mergetool", "git filter-branch", "git send-email", "git instaweb",
	"npm config", "npm set",
}

// checkOperands notes operands that run programs or write files.
func (w *walker) checkOperands(c *Command) {
	if slices.Contains(riskyCommands, c.title()) {
		// A rule that goes on to spell out the first argument means it.
		first := max(1, slices.Index(c.Words, c.sub)+1)
		w.risky(c.Words[min(first, len(c.Words)-1)], Show(c.title())+" can set or run another program")
	}
	for _, word := range c.Words[1:] {
		if why := c.hiddenCode(word.Text); why != "" {
			w.risky(word, why)
		}
	}
	for _, script := range c.scripts() {
		riskySed := c.is("sed gsed") && !plainSed().MatchString(script.Text)
		riskyAwk := c.is("awk gawk mawk nawk") && activeAwk().MatchString(script.Text)
		if riskySed || riskyAwk {
			w.risky(script, "this `"+c.name+"` script may run a program or open a file")
		}
	}
}

// hiddenCode says why an argument that looks like data can run a program, if it can.
func (c *Command) hiddenCode(arg string) string {
	switch c.name {
	case "test", "[", "unset", "wait", "getopts":
		if strings.Contains(arg, "[") && (strings.Contains(arg, "$(") || strings.Contains(arg, "`")) {
			return "bash runs a substitution in an array's index, even in quotes"
		}
	case "make", "gmake":
		if !strings.Contains(arg, "=") {
			return ""
		}
		variable := arg[:strings.IndexAny(arg, ":+?=")]
		if strings.ContainsAny(arg, "$`;|&!") || listed("SHELL .SHELLFLAGS MAKE CC CXX", variable) {
			return "this `make` variable can run another program"
		}
	case "git":
		if strings.HasPrefix(arg, "ext::") {
			return "an ext:: remote runs another program"
		}
	case "go":
		if strings.Contains(arg, "-extld") {
			return "`-extld` runs another program"
		}
	case "sqlite3":
		if listed(".shell .system .output .once .load", strings.SplitN(arg, " ", 2)[0]) {
			return "this `sqlite3` command runs a program or writes a file"
		}
	}
	return ""
}

// scripts returns the patterns or programs that a filter is given on the line.
func (c *Command) scripts() []*Word {
	if c.program.role != filters {
		return nil
	}
	if len(c.operands) > 0 && !c.has(c.program.noPattern) {
		return c.operands[:1]
	}
	return c.values("-e --expression --source")
}

// plainSed matches the scripts that certainly lack sed's e, r and w.
var plainSed = sync.OnceValue(func() *regexp.Regexp {
	// A delimiter inside brackets does not end a regular expression, so none may be there.
	const (
		expression  = `(?:[^D\\\[\n]|\\.|\[\^?(?:[^D\]\[^\n]|\[:\w+:\])+\])*`
		replacement = `(?:[^D\\\n]|\\.)*`
	)
	var commands []string
	for _, delimiter := range []string{"/", `\|`, "#", ",", "@", "!"} {
		substitution := strings.ReplaceAll("[sy]D"+expression+"D"+replacement+"D", "D", delimiter)
		commands = append(commands, substitution+`[gpiImM\d]*`)
	}
	address := `[\d$,~+!\s;{}]|/` + strings.ReplaceAll(expression, "D", "/") + `/I?`
	substitutions := strings.Join(commands, "|")
	return regexp.MustCompile(`^(?:` + address + `|[pPdDqQnNgGhHxlz=]|` + substitutions + `)*(?:[aic].*)?$`)
})

// activeAwk matches the programs that may do more than print what they read.
var activeAwk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)system|getline|ARGV|@\w|print.*[>|]`)
})
