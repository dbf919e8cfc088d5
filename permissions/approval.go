package permissions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentrc/permissions/shell"
)

// specificity is how specifically the user has allowed one word of a command.
type specificity int

const (
	byWildcard specificity = iota // or by a prefix grant
	spelledOut                    // a rule has this very word, and wildcards too
	exactly                       // a rule or a grant has this very command
)

// approval is what the rules and grants say of a line.
type approval struct {
	// free means that a command needs no rule, as in auto mode.
	free bool
	// exempting means that only the rules and grants that allow leaving the sandbox count.
	exempting bool
	// otherDir is the line's folder, unless that is the launch folder, for which rules are written.
	otherDir string
	// cd is the line's first command, if that only enters a folder of the workspace for the others.
	cd        *shell.Command
	wholeLine bool
	commands  map[*shell.Command]bool
	words     map[*shell.Word]specificity
	// reason and source tell of the first rule or grant that matched.
	reason, source string
}

// with returns a copy of a, extended by more rules and grants.
func (a approval) with(line *shell.Line, rules []compiled[*shell.Pattern], grants []Grant) approval {
	commands, words := map[*shell.Command]bool{}, map[*shell.Word]specificity{}
	maps.Copy(commands, a.commands)
	maps.Copy(words, a.words)
	a.commands, a.words = commands, words
	for _, outer := range line.Simple {
		for c := outer; c != nil; c = c.Wrapped {
			a.applyRules(line, c, rules)
		}
	}
	sole := a.soleCommand(line)
	for _, grant := range grants {
		switch {
		case a.isExact(grant, line):
			a.wholeLine = true
			a.reason, a.source = "you allowed exactly this command", ""
		case grant.Kind == GrantPrefix && !a.exempting && sole != nil && sole.HasPrefix(grant.Value):
			a.commands[sole] = true
			a.reason = cmp.Or(a.reason, "you allowed "+grant.String())
		}
	}
	return a
}

// needingRules returns the line's commands, less a leading cd.
func (a approval) needingRules(line *shell.Line) []*shell.Command {
	if a.cd != nil {
		return line.Simple[1:]
	}
	return line.Simple
}

// soleCommand returns the one command that needs a rule, or nil if the line is more than that.
func (a approval) soleCommand(line *shell.Line) *shell.Command {
	if commands := a.needingRules(line); len(commands) == 1 {
		return commands[0]
	}
	return nil
}

func (a approval) exactGrant(text string) Grant {
	if a.exempting {
		return Grant{GrantUnsandboxed, inFolder(a.otherDir, text)}
	}
	return Grant{GrantCommand, inFolder(a.otherDir, text)}
}

// isExact reports whether the grant is of this very line, with or without its trailing filters.
func (a approval) isExact(grant Grant, line *shell.Line) bool {
	grants := func(text string) bool { return grant == a.exactGrant(text) }
	return grants(line.Text) || slices.ContainsFunc(line.Stems, grants)
}

// counts reports whether a rule has a say about a command in this place of this line.
func (a approval) counts(rule compiled[*shell.Pattern], line *shell.Line, c *shell.Command) bool {
	// In another folder the same words run other code, so only a rule that is wide already holds there.
	anyFolder := !rule.Unsandboxed && !rule.matcher.Exact()
	switch {
	case a.exempting && !rule.Unsandboxed, a.otherDir != "" && !anyFolder:
		return false
	case a.cd == nil || c == a.cd:
		return rule.Chains || len(line.Simple) == 1
	case anyFolder:
		return rule.Chains || a.soleCommand(line) != nil
	default:
		return rule.Chains && a.commands[a.cd]
	}
}

func (a *approval) applyRules(line *shell.Line, c *shell.Command, rules []compiled[*shell.Pattern]) {
	if !c.Known() {
		return
	}
	for _, rule := range rules {
		if !a.counts(rule, line, c) {
			continue
		}
		spelled, matches := rule.matcher.Allows(c)
		if !matches {
			continue
		}
		a.commands[c] = true
		if a.reason == "" {
			a.reason, a.source = fmt.Sprintf("matches allow_commands %q", rule.Pattern), rule.Source
		}
		level := spelledOut
		if rule.matcher.Exact() {
			level = exactly
		}
		for _, word := range spelled {
			a.words[word] = max(a.words[word], level)
		}
	}
}

// unapproved returns the command, or the one that it wraps, that nothing allows; else nil.
func (a approval) unapproved(c *shell.Command) *shell.Command {
	if !a.commands[c] {
		return c
	}
	// `timeout *` does not allow whatever follows, but `timeout * go test *` names it.
	for c = c.Wrapped; c != nil; c = c.Wrapped {
		if a.words[c.Words[0].Typed()] == byWildcard && !a.commands[c] {
			return c
		}
	}
	return nil
}

// remaining returns the findings that the approval does not lift, and one more if it does not cover the line.
func (a approval) remaining(line *shell.Line, found []finding) []finding {
	open := slices.DeleteFunc(slices.Clone(found), func(f finding) bool {
		return f.liftedBy != byWildcard && (a.wholeLine || a.words[f.word] >= f.liftedBy)
	})
	gap := a.whyNotCovered(line)
	switch {
	case gap == "":
		return open
	case a.exempting:
		return append(open, asking(leavesSandbox))
	default:
		return append(open, routine(gap))
	}
}

// whyNotCovered says why the approval does not cover the line. It is empty if it does.
func (a approval) whyNotCovered(line *shell.Line) string {
	if a.wholeLine || a.free {
		return ""
	}
	if line.Obstacle != "" {
		return "the command has " + line.Obstacle + ", and rules allow only simple commands of literal words"
	}
	for _, outer := range a.needingRules(line) {
		c := a.unapproved(outer)
		switch {
		case c == nil:
		case !c.Known():
			return "no rule names the command in " + shell.Show(outer.String()) + ", whose arguments come from its input"
		case a.soleCommand(line) == nil:
			return "no rule with chains = true allows " + shell.Show(c.String())
		case a.otherDir != "" || a.cd != nil:
			return "no rule allows " + shell.Show(c.String()) + " in that folder"
		default:
			return "no rule allows " + shell.Show(c.String())
		}
	}
	return ""
}
