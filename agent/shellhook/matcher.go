package shellhook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"agentrc/internal/suggest"
)

// matcher picks hook inputs by a name, such as the tool's. The zero value picks all.
type matcher struct {
	names   []string
	pattern *regexp.Regexp
}

// matches takes every name that the thing goes by.
func (m matcher) matches(names []string) bool {
	if m.pattern != nil {
		return slices.ContainsFunc(names, m.pattern.MatchString)
	}
	listed := func(name string) bool { return slices.Contains(m.names, name) }
	return len(m.names) == 0 || slices.ContainsFunc(names, listed)
}

func (p *parser) matcher(e event, m member) (matcher, error) {
	var text string
	// Claude Code ignores the matcher of an event that has nothing to match.
	err := decode(m, &text, `a string, such as "Edit|Write"`)
	if err != nil || text == "*" || e == stop || e == userPromptSubmit {
		return matcher{}, err
	}
	isSeparator := func(char rune) bool { return char == '|' || char == ',' || char == ' ' }
	isPlain := func(char rune) bool {
		return unicode.IsLetter(char) || unicode.IsDigit(char) || char == '_' || char == '-' || isSeparator(char)
	}
	if strings.TrimFunc(text, isPlain) == "" {
		names := strings.FieldsFunc(text, isSeparator)
		if e.isAboutTool() {
			p.noteMisspellings(m.at, names)
		}
		return matcher{names: names}, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return matcher{}, fmt.Errorf("%s: the matcher is not a regular expression in RE2, "+
			"which has no lookahead: %w", m.at, err)
	}
	tool, _, isRule := strings.Cut(text, "(")
	if isRule && slices.Contains(claudeToolNames(), tool) && !pattern.MatchString(tool) {
		p.note(m.at, `a matcher sees only the tool's name, so %q does not match %s; put that rule in the hook's "if"`,
			text, tool)
	}
	return matcher{pattern: pattern}, nil
}

// noteMisspellings points out names such as "bash". They are no error, since a Lua tool may have any name.
func (p *parser) noteMisspellings(at string, names []string) {
	for _, name := range names {
		// A longer name, such as BashOutput, is another of Claude Code's tools.
		nearest, found := suggest.Nearest(name, claudeToolNames())
		if found && len(name) <= len(nearest)+1 && len(toolNamed(name).claude) == 0 && !slices.Contains(names, nearest) {
			p.note(at, "no built-in tool is named %q; did you mean %q?", name, nearest)
		}
	}
}
