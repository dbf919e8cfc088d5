package backtest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agentrc/permissions"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

// maxLine is the longest command worth a rule, in bytes.
const maxLine = 200

// rule is an approve_tools for tool, or else an allow_commands.
type rule struct {
	tool     string
	commands []pattern
	chains   bool
}

// pattern is one command of a line. exact is empty once it has to cover several.
type pattern struct {
	exact, prefix string
}

func (p pattern) String() string { return cmp.Or(p.exact, p.prefix+" *") }

// ruleFor returns the narrowest rule that does what the grant would, if one is fit to propose.
func ruleFor(grant permissions.Grant, env *tools.Env) (r rule, fit bool) {
	// Lua 5.1 lacks Go's escapes for what cannot be printed.
	text := grant.Value
	if len(text) > maxLine || soundsDestructive(text) || env.Launcher.Secrets.Mask(text) != text ||
		strings.ContainsFunc(text, func(char rune) bool { return !strconv.IsPrint(char) }) {
		return r, false
	}
	// allow_dir, the rule for a folder, would open it to edits as well.
	if grant.Kind != permissions.GrantCommand {
		return rule{tool: text}, grant.Kind == permissions.GrantTool
	}
	line, err := shell.Parse(text, env.Dir, env.Home)
	if err != nil || len(line.Simple) == 0 || len(line.Concerns) > 0 ||
		slices.ContainsFunc(line.Paths, func(path shell.Path) bool { return path.Access >= shell.Remove }) {
		return r, false
	}
	compiler := shell.Compiler{Home: env.Home}
	for _, command := range line.Simple {
		// What is a glob to the shell would be a wildcard to the rule.
		if compiled, err := compiler.Compile(command.String()); err != nil || !compiled.Exact() {
			return r, false
		}
		r.commands = append(r.commands, pattern{command.String(), command.Prefix()})
	}
	r.chains = len(line.Simple) > 1
	return r, true
}

// soundsDestructive goes by the words, for the many programs and tools that the policy knows nothing of.
func soundsDestructive(text string) bool {
	words := strings.Fields("delete destroy doas drop erase kill killall pkill prune purge " +
		"remove rm rmdir rmi shred sudo truncate uninstall unlink wipe")
	var spaced strings.Builder
	previous := ' '
	for _, char := range text {
		if unicode.IsUpper(char) && unicode.IsLower(previous) { // deleteFile
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(char))
		previous = char
	}
	used := strings.FieldsFunc(spaced.String(), func(char rune) bool { return !unicode.IsLetter(char) })
	return slices.ContainsFunc(used, func(word string) bool { return slices.Contains(words, word) })
}

// mergeKey is the same for the rules that can be merged: if wide, those whose commands begin alike.
func (r rule) mergeKey(wide bool) string {
	parts := []string{r.tool, strconv.FormatBool(r.chains)}
	for _, p := range r.commands {
		if wide && p.prefix != "" {
			p.exact = ""
		}
		parts = append(parts, p.String())
	}
	return strings.Join(parts, "\n")
}

// widen makes r cover another with the same mergeKey, with a wildcard only where they differ.
func (r rule) widen(other rule) {
	for i, p := range other.commands {
		if r.commands[i].exact != p.exact {
			r.commands[i].exact = ""
		}
	}
}

// namesIn lists the tool, or each of the commands, that a grant is for.
func namesIn(grant permissions.Grant, env *tools.Env) []string {
	names := []string{grant.Value}
	if line, err := shell.Parse(grant.Value, env.Dir, env.Home); err == nil {
		for _, command := range line.Commands {
			names = append(names, command.String())
		}
	}
	return names
}

// mayCover rules out, without asking the gate, a tool or command that has nothing to do with r.
func (r rule) mayCover(name string) bool {
	startsName := func(p pattern) bool { return strings.HasPrefix(name, cmp.Or(p.exact, p.prefix)) }
	return name == r.tool || slices.ContainsFunc(r.commands, startsName)
}

func (r rule) patterns() []string {
	var patterns []string
	for _, p := range r.commands {
		if !slices.Contains(patterns, p.String()) {
			patterns = append(patterns, p.String())
		}
	}
	return patterns
}

func (r rule) rules() (rules permissions.Rules) {
	if r.tool != "" {
		rules.ApproveTools = []permissions.Rule{{Pattern: r.tool}}
	}
	for _, text := range r.patterns() {
		rules.AllowCommands = append(rules.AllowCommands, permissions.Rule{Pattern: text, Chains: r.chains})
	}
	return rules
}

func (r rule) lua() string {
	if r.tool != "" {
		return "approve_tools { " + strconv.Quote(r.tool) + " }"
	}
	var items []string
	for _, text := range r.patterns() {
		items = append(items, strconv.Quote(text))
	}
	if r.chains {
		items = append(items, "chains = true")
	}
	return "allow_commands { " + strings.Join(items, ", ") + " }"
}
