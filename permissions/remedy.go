package permissions

import (
	"slices"
	"strconv"
	"strings"

	"agentrc/permissions/shell"
)

// maxRemedy is the longest rule worth suggesting, in bytes.
const maxRemedy = 400

// commandRemedy tries flags alone, then prefix rules, then exact rules, and
// returns the first that would really allow the line.
func (e *evaluation) commandRemedy(line *shell.Line, found []finding, approved approval) string {
	if flags := remedyFor(approved.remaining(line, found)); flags != "" {
		return flags
	}
	var wide, exact []string
	for _, c := range line.Simple {
		exact = append(exact, c.String())
		if approved.unapproved(c) == nil {
			continue
		}
		if prefix := c.Prefix(); prefix != "" && c != approved.cd {
			wide = append(wide, prefix+" *")
		} else {
			wide = append(wide, c.String())
		}
	}
	type suggestion struct {
		patterns []string
		chains   bool
	}
	chained := len(line.Simple) > 1
	suggestions := []suggestion{{wide, chained}, {exact, chained}}
	if approved.cd != nil {
		lessCd := slices.DeleteFunc(slices.Clone(wide), func(pattern string) bool { return pattern == approved.cd.String() })
		suggestions = slices.Insert(suggestions, 0, suggestion{lessCd, approved.soleCommand(line) == nil})
	}
	for _, s := range suggestions {
		rules, text := suggestRules(e.dirs.Home, s.patterns, Rule{Chains: s.chains, Unsandboxed: approved.exempting})
		if len(rules) == 0 {
			continue
		}
		left := approved.with(line, rules, nil).remaining(line, found)
		if remedy := remedyFor(append([]finding{{Decision: Decision{Remedy: text}}}, left...)); remedy != "" {
			return remedy
		}
	}
	return ""
}

// suggestRules compiles patterns with the options of rule, and writes them as Lua.
// It returns no rules if they are not fit to suggest.
func suggestRules(home string, patterns []string, rule Rule) (rules []compiled[*shell.Pattern], lua string) {
	compiler := shell.Compiler{Home: home}
	var items []string
	for _, pattern := range patterns {
		item := strconv.Quote(pattern)
		if slices.Contains(items, item) {
			continue
		}
		items = append(items, item)
		matcher, err := compiler.Compile(pattern)
		if err != nil || len(strings.Join(items, "")) > maxRemedy {
			return nil, ""
		}
		rule.Pattern = pattern
		rules = append(rules, compiled[*shell.Pattern]{rule, matcher})
	}
	if rule.Chains {
		items = append(items, "chains = true")
	}
	if rule.Unsandboxed {
		items = append(items, "sandbox = false")
	}
	return rules, "allow_commands { " + strings.Join(items, ", ") + " }"
}
