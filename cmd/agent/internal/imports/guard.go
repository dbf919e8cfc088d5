package imports

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/hook"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/permissions/shell"
)

// Guard enforces the imported rules that the policy has no list for, such as a pipeline or a rule with exceptions.
type Guard struct{ checks []check }

type check struct {
	rule Rule
	Target
	// matches and excepts compile at their first use. excepts may be nil.
	matches, excepts func() (*regexp.Regexp, error)
}

var subjectKinds = []string{"command", "read", "write", "outside", "tool", "host", "argument"}

func (g *Guard) add(rule Rule, target Target) error {
	if !slices.Contains(subjectKinds, target.On) || target.Expression == "" {
		return fmt.Errorf("its importer gave no expression for a %s", target.On)
	}
	compile := func(expression string) func() (*regexp.Regexp, error) {
		flags := "(?s)"
		if target.On == "read" || target.On == "write" {
			flags = "(?is)" // as the policy's rules for paths
		}
		return sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(flags + "^(?:" + expression + ")$") })
	}
	c := check{rule: rule, Target: target, matches: compile(target.Expression)}
	if target.Unless != "" {
		c.excepts = compile(target.Unless)
	}
	g.checks = append(g.checks, c)
	return nil
}

// Rules lists what it enforces, each as a verdict and the rule as written.
func (g *Guard) Rules() (rules []Rule) {
	for _, c := range g.checks {
		if len(rules) == 0 || rules[len(rules)-1].Source != c.rule.Source || rules[len(rules)-1].Written != c.rule.Written {
			rules = append(rules, c.rule)
		}
	}
	return rules
}

// Hooks gives the hook that does its work, unless it has none to do. dir is where the agent's commands start.
func (g *Guard) Hooks(dirs paths.Dirs, dir func() string) []hook.Hook {
	if len(g.checks) == 0 {
		return nil
	}
	run := func(_ context.Context, input hook.Input) (hook.Result, error) {
		return g.judge(describe(dirs, dir(), input))
	}
	return []hook.Hook{{Event: hook.BeforeToolUse, Source: "import", BuiltIn: true, Run: run}}
}

func (g *Guard) judge(call call) (result hook.Result, _ error) {
	for _, c := range g.checks {
		caught, err := c.catches(call.subjects(c.Target))
		if err != nil {
			return result, fmt.Errorf("%s: %w", c.rule.Source, err)
		}
		unclear := c.On == "command" && call.line.Unclear != ""
		if !caught && !unclear {
			continue
		}
		match := fmt.Sprintf("the %s rule %q of %s", c.rule.Verdict, c.rule.Written, c.rule.Source)
		match = permissions.Rule{Reason: c.rule.Reason}.WithReason(match)
		switch {
		case caught && c.rule.Verdict == "deny":
			return hook.Result{Deny: true, Reason: "matches " + match}, nil
		case caught:
			result = hook.Result{Confirm: true, Reason: "matches " + match}
		case !result.Confirm:
			result = hook.Result{Confirm: true, Reason: "what the command runs cannot be checked against " + match}
		}
	}
	return result, nil
}

func (c check) catches(subjects []string) (bool, error) {
	for _, subject := range subjects {
		matches, err := c.matches()
		if err != nil {
			return false, err
		}
		if !matches.MatchString(subject) {
			continue
		}
		if c.excepts == nil {
			return true, nil
		}
		if excepts, err := c.excepts(); err != nil || !excepts.MatchString(subject) {
			return true, err
		}
	}
	return false, nil
}

// call is a tool call as the checks see it.
type call struct {
	hook.Input
	workspace string
	// line is empty unless the call runs a command.
	line *shell.Line
}

func describe(dirs paths.Dirs, dir string, input hook.Input) call {
	c := call{Input: input, workspace: dirs.Workspace, line: &shell.Line{}}
	if input.Effects.Dir != "" {
		dir = input.Effects.Dir
	}
	// The policy denies a line that is too long or deep to parse.
	if line, err := shell.Parse(input.Effects.Command, dir, dirs.Home); err == nil && input.Effects.Command != "" {
		c.line = line
	}
	return c
}

// subjects lists the texts that a target's expression is matched against.
func (c call) subjects(target Target) []string {
	if target.Tool != "" && target.Tool != c.Call.Name {
		return nil
	}
	switch target.On {
	case "command":
		return c.commands(target.Unless == "")
	case "tool":
		return []string{c.Call.Name}
	case "host":
		host, _, err := net.SplitHostPort(c.Effects.Host)
		if err != nil {
			return strings.Fields(c.Effects.Host)
		}
		return []string{host}
	case "argument":
		return c.argument(target.Argument)
	default:
		return c.paths(target)
	}
}

// commands gives the words of each command. With pipelines, it adds the line as typed and with plain spacing.
func (c call) commands(pipelines bool) (texts []string) {
	for _, command := range c.line.Commands {
		words := make([]string, len(command.Words))
		for i, word := range command.Words {
			words[i] = word.Text
		}
		texts = append(texts, strings.Join(words, " "))
	}
	if !pipelines || c.line.Text == "" {
		return texts
	}
	parts := strings.NewReplacer("&&", "\n", "||", "\n", ";", "\n", "|", " | ").Replace(c.line.Text)
	for part := range strings.Lines(parts) {
		texts = append(texts, strings.Join(strings.Fields(part), " "))
	}
	return append(texts, strings.TrimSpace(c.line.Text))
}

// argument gives the empty text for one that is left out.
func (c call) argument(name string) []string {
	var args map[string]json.RawMessage
	if json.Unmarshal([]byte(c.Call.Args), &args) != nil {
		return nil
	}
	value := string(args[name])
	_ = json.Unmarshal(args[name], &value) // any other value stays as written
	return []string{strings.TrimSpace(value)}
}

// paths gives each path as it was named, and with its links resolved.
func (c call) paths(target Target) (found []string) {
	var named []string
	if target.On != "write" {
		named = append(named, c.Effects.Reads...)
	}
	if target.On != "read" || !target.ToolsOnly {
		named = append(named, c.Effects.Writes...)
	}
	for _, path := range c.line.Paths {
		if !target.ToolsOnly && (target.On != "write" || path.Access.Changes()) {
			named = append(named, filepath.Clean(paths.Under(path.Dir, path.Word.Text)))
		}
	}
	for _, path := range named {
		resolved := paths.Resolve(path)
		if !paths.Within("/dev", path) && (target.On != "outside" || !paths.Within(c.workspace, resolved)) {
			found = append(found, path, resolved)
		}
	}
	return found
}
