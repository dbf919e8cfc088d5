package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// command records one command, and every command that it would start.
func (w *walker) command(words []*Word) *Command {
	w.depth++
	defer func() { w.depth-- }()
	if len(words) == 0 || !w.spend(len(words)) {
		return nil
	}
	c := &Command{Words: words, name: programName(words[0].Text), dirs: w.dirs, stdin: w.stdin, inBulk: w.inBulk}
	w.line.Commands = append(w.line.Commands, c)
	if !words[0].fixed() {
		w.runsUnknown(words[0], "the name of a command is only known when it runs")
		w.guessCommand(words)
	}
	w.readArguments(c)
	w.checkOperands(c)
	w.checkDestruction(c)
	w.operandPaths(c)
	w.follow(c)
	if c.is("curl wget") {
		w.downloads++
	}
	return c
}

// programName ignores case, as macOS does when it looks a program up.
func programName(typed string) string { return strings.ToLower(path.Base(typed)) }

// readArguments scans the options of the program, then those of its subcommand.
func (w *walker) readArguments(c *Command) {
	c.program = programNamed(c.name, strings.TrimRight(c.name, "0123456789."))
	for key, args := c.name, c.Words[1:]; ; {
		known := len(c.options)
		c.scan(args)
		for _, o := range c.options[known:] {
			w.checkOption(c, o)
		}
		w.optionPaths(c, c.options[known:])
		if c.program.role != hasSubcommands || len(c.operands) == 0 {
			return
		}
		sub := c.operands[0]
		c.program = programNamed(key+" "+sub.Text, key+" *")
		if c.sub == nil {
			c.sub, c.options = sub, nil
		}
		key, args, c.operands = key+" "+sub.Text, c.operands[1:], nil
	}
}

// follow walks what the command would start.
func (w *walker) follow(c *Command) {
	rest := c.operands[min(c.program.skip, len(c.operands)):]
	switch {
	case c.is("cd pushd popd"):
		w.changeDir(c)
		if w.depth > 1 || c.Words[0].Text != c.name {
			w.dirs = w.visited // macOS has a program cd, which succeeds and changes nothing
		}
	case c.is("find"):
		w.followActions(c, findActions)
	case c.is("fd fdfind"):
		w.followActions(c, fdActions)
	case c.is("trap"):
		w.evaluate(c, rest[:min(1, len(rest))]...)
	case c.is("alias"):
		for _, definition := range rest {
			_, body, _ := strings.Cut(definition.Text, "=")
			w.evaluate(c, definition.part(body))
		}
	case c.is("command") && c.has("-v -V"):
	case c.program.role == wraps:
		w.followWrapper(c, rest)
	case c.program.role == launches:
		w.command(rest)
	case c.program.role == evaluates:
		w.evaluate(c, rest...)
	case c.program.role == isShell && c.has("-c --command"):
		w.evaluate(c, rest[:min(1, len(rest))]...)
	case c.program.role == isShell || c.program.role == interprets:
		w.followScript(c)
	}
}

func (w *walker) followWrapper(c *Command, rest []*Word) {
	for len(rest) > 0 && c.is("env sudo") && (rest[0].Text == "-" || strings.Contains(rest[0].Text, "=")) {
		w.risky(rest[0], "`"+c.name+"` sets a variable, which can change what a program runs")
		w.checkAssignment(rest[0], false)
		rest = rest[1:]
	}
	for _, own := range c.Words[:len(c.Words)-len(rest)] {
		if own.Glob != "" {
			w.unclear("a wildcard decides what `" + c.name + "` runs")
		}
	}
	switch {
	case len(rest) == 0:
		if c.is("sudo doas") && c.has("-s -i --shell --login") {
			w.readsScript(c)
		}
	case c.is("xargs"):
		placeholder := "{}"
		if values := c.values("-I -J --replace"); len(values) > 0 {
			placeholder = cmp.Or(values[0].Text, placeholder)
		}
		supplied := &Word{Text: "${_}", unknown: true, downloaded: c.stdin.downloaded, origin: rest[len(rest)-1]}
		c.Wrapped = w.bulk(append(slices.Clip(rest), supplied), placeholder)
	default:
		c.Wrapped = w.command(rest)
	}
}

// followActions walks the commands of find -exec and its like.
func (w *walker) followActions(c *Command, actions string) {
	for rest := c.Words[1:]; ; {
		start := slices.IndexFunc(rest, func(word *Word) bool { return listed(actions, word.Text) })
		if start < 0 {
			return
		}
		rest = rest[start+1:]
		end := 0
		for end < len(rest) && rest[end].Text != ";" && (rest[end].Text != "+" || end == 0 || rest[end-1].Text != "{}") {
			end++
		}
		w.bulk(rest[:end], "{}")
		rest = rest[end:]
	}
}

// bulk records a command in which the placeholder stands for each of many inputs.
func (w *walker) bulk(words []*Word, placeholder string) *Command {
	words = slices.Clone(words)
	for i, word := range words {
		if strings.Contains(word.Text, placeholder) {
			words[i] = word.part(word.Text)
			words[i].unknown = true
		}
	}
	inBulk := w.inBulk
	w.inBulk = true
	defer func() { w.inBulk = inBulk }()
	return w.command(words)
}

// evaluate walks words that the command joins and runs as shell.
func (w *walker) evaluate(c *Command, words ...*Word) {
	for _, word := range words {
		w.risky(word, "`"+c.name+"` runs its argument as a command")
		if !word.fixed() {
			w.runsUnknown(word, "`"+c.name+"` runs text that is only known when it runs")
		}
	}
	if slices.ContainsFunc(words, func(word *Word) bool { return word.unknown }) {
		w.guessScript(words)
	}
	if len(words) > 0 {
		w.scriptIn(words[0], join(words))
	}
}

func (w *walker) scriptIn(word *Word, text string) {
	origin := w.origin
	w.origin = word
	w.script(text)
	w.origin = origin
}

// followScript handles a shell or interpreter that takes its code from a file or from stdin.
func (w *walker) followScript(c *Command) {
	if c.program.role == interprets && (c.has(c.program.runs) || c.has("-m")) {
		if slices.ContainsFunc(c.values(c.program.runs), func(code *Word) bool { return code.downloaded }) {
			w.destructive(c.Words[0], runsDownload, outside)
		}
		return
	}
	switch {
	case len(c.operands) == 0,
		c.program.role == isShell && c.has("-s"),
		listed("- /dev/stdin /dev/fd/0", c.operands[0].Text):
		w.readsScript(c)
	case c.operands[0].downloaded:
		w.destructive(c.Words[0], runsDownload, outside)
	case c.program.role == isShell:
		// A rule about ./deploy.sh is also about bash deploy.sh.
		w.command(c.operands)
	}
}

// readsScript handles a command that runs its standard input as code.
func (w *walker) readsScript(c *Command) {
	if c.stdin.downloaded {
		w.destructive(nil, runsDownload, outside)
	}
	if c.stdin.present && c.program.role != interprets {
		w.unclear("`" + c.name + "` runs whatever its input holds")
		stdin := w.stdin
		w.stdin = input{}
		w.scriptIn(c.Words[0], c.stdin.text)
		w.stdin = stdin
	}
}

func (w *walker) runsUnknown(word *Word, why string) {
	w.unclear(why)
	if word.downloaded {
		w.destructive(word, runsDownload, outside)
	}
}
